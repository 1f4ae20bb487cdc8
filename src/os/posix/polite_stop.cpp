#include "os/process.hpp"
#include "os/process_tree.hpp"

namespace palms::os {

void ask_to_end(const std::vector<ProcessId>& processes, std::string_view signal) {
  for (const auto id : processes) {
    send_signal(id, signal);
    send_signal(id, "SIGCONT");  // a suspended process would not act on it
  }
}

Result<> check_stop_signal(std::string_view /*name*/) {
  return {};
}

}  // namespace palms::os

#include "store/lost_output.hpp"

#include "os/file.hpp"
#include "output/digest.hpp"
#include "store/log_writer.hpp"

namespace palms::store {

void recover_output(const std::string& run_folder, const task::OutputPolicy& policy,
                    task::Record& record) {
  record.log.path = log_path(run_folder);
  const auto file = os::File::open(record.log.path, os::File::Mode::Read);
  if (!file) return;
  output::Digest digest({static_cast<std::size_t>(policy.max_bytes),
                         static_cast<std::size_t>(policy.summary_last_n_lines)});
  std::string buffer(std::size_t{64} << 10, '\0');
  while (const auto count = file->read(buffer).value_or(0)) {
    digest.feed(std::string_view(buffer).substr(0, count));
    record.log.bytes += count;
  }
  digest.finish();
  record.log.lines = digest.lines();
  record.output = digest.condense(true);
}

}  // namespace palms::store

#include "store/log_writer.hpp"

#include <utility>

#include "os/path.hpp"

namespace palms::store {

std::string log_path(const std::string& run_folder) {
  return os::join(run_folder, "output.log");
}

LogWriter::LogWriter(std::string run_folder, std::uint64_t max_bytes) : max_bytes_(max_bytes) {
  auto file = os::File::open(log_path(run_folder), os::File::Mode::Overwrite);
  if (file)
    file_ = std::move(*file);
  else
    fault_ = file.error().message;
}

void LogWriter::append(std::string_view bytes) {
  bytes_ += bytes.size();
  if (!fault_.empty()) return;
  bytes = bytes.substr(0, max_bytes_ - kept_);
  if (const auto written = file_.write(bytes); written)
    kept_ += bytes.size();
  else
    fault_ = written.error().message;
}

void LogWriter::finish() {
  file_.close();
}
std::uint64_t LogWriter::bytes() const {
  return bytes_;
}
std::uint64_t LogWriter::dropped_bytes() const {
  return bytes_ - kept_;
}
const std::string& LogWriter::fault() const {
  return fault_;
}

}  // namespace palms::store

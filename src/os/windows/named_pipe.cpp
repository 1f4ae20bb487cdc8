#include "os/named_pipe.hpp"

namespace palms::os {

// Those of Windows are no files, and a shell cannot open one for reading and writing.
bool has_named_pipes() {
  return false;
}

Result<File> make_named_pipe(const std::string& /*path*/) {
  return fail(Errc::Unsupported, "Windows has no named pipes in its file system");
}

Result<File> open_named_pipe(const std::string& path, PipeEnd /*end*/) {
  return make_named_pipe(path);
}

bool becomes_readable(const File& /*pipe*/, Millis /*limit*/) {
  return false;
}

bool closes_without_writing(const File& /*pipe*/, Millis /*limit*/) {
  return false;
}

}  // namespace palms::os

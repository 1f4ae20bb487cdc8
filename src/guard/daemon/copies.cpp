#include "guard/daemon/copies.hpp"

#include "guard/workspace/user_file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::guard::daemon {
namespace {

constexpr std::uint64_t most_copied_bytes = std::uint64_t{256} << 20;

std::uint64_t disk_bytes_for(std::uint64_t size) {
  constexpr std::uint64_t block = 4096;
  return ((size / block) + 1) * block;
}

}  // namespace

std::string Copies::path_of(std::uint64_t number) const {
  return os::join(folder_, std::to_string(number));
}

Result<std::uint64_t> Copies::keep(std::string_view bytes) {
  const auto number = ++last_number_;
  const auto kept = (disk_bytes_ += disk_bytes_for(bytes.size())) <= most_copied_bytes
                        ? os::write_file(path_of(number), bytes)
                        : fail(Errc::NoSpace, "the budget for copies is used up");
  if (!kept) drop(number, bytes.size());
  return kept.map([&] { return number; });
}

Result<std::string> Copies::read(std::uint64_t number) const {
  return os::read_file(path_of(number), max_version_bytes);
}

void Copies::drop(std::uint64_t number, std::uint64_t size) {
  (void)os::remove_file(path_of(number));
  disk_bytes_ -= disk_bytes_for(size);
}

}  // namespace palms::guard::daemon

// macOS counts a process's writes to files, and forgets them when it ends. What stays is its
// processor time, so a process that has ended counts as having written more than any file holds.
#include <libproc.h>
#include <sys/resource.h>

#include "os/process_tree.hpp"

namespace palms::os {

std::optional<std::int64_t> ProcessTree::bytes_written(std::uint64_t /*output_bytes*/) const {
  constexpr std::int64_t bytes_per_tick = std::int64_t{1} << 12;
  constexpr std::int64_t most_ticks_per_microsecond = 1000;
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  const auto microseconds = ((ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) * 1'000'000) +
                            ended.ru_utime.tv_usec + ended.ru_stime.tv_usec;
  auto sum = static_cast<std::uint64_t>(microseconds) * most_ticks_per_microsecond * bytes_per_tick;
  for (const auto& member : members()) {
    rusage_info_v4 usage{};
    if (proc_pid_rusage(static_cast<int>(member.id.pid), RUSAGE_INFO_V4,
                        reinterpret_cast<rusage_info_t*>(&usage)) != 0) {
      return std::nullopt;
    }
    sum += usage.ri_logical_writes +
           ((usage.ri_child_user_time + usage.ri_child_system_time) * bytes_per_tick);
  }
  return static_cast<std::int64_t>(sum);
}

}  // namespace palms::os

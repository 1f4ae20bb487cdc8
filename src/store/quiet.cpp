#include "store/quiet.hpp"

#include <array>
#include <string>

#include "os/detach.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/process.hpp"

namespace palms::store {
namespace {

using Slot = std::uint32_t;

constexpr std::size_t most_keepers_sought = 128;  // each costs a system call

std::string marks_path(const Home& home) {
  return os::join(home.state, "quiet");
}

std::uint64_t slot_offset(std::int64_t seq) {
  return static_cast<std::uint64_t>(seq) * sizeof(Slot);
}

bool write_slot(const os::File& marks, std::int64_t seq, Slot slot) {
  return marks.write_at(slot_offset(seq), {reinterpret_cast<const char*>(&slot), sizeof slot})
      .has_value();
}

}  // namespace

os::File open_quiet_marks(const Home& home) {
  const auto path = marks_path(home);
  if (!os::exists(path)) return {};  // the folder may yet turn out to be a newer version's
  return os::File::open(path, os::File::Mode::Update).value_or(os::File());
}

void renew_quiet_marks(const Home& home) {
  (void)os::remove_file(marks_path(home));
  (void)os::write_file(marks_path(home), "");
}

void QuietMark::set(std::int64_t seq) {
  if (marks_ && write_slot(marks_, seq, static_cast<Slot>(os::own_process().id.pid))) seq_ = seq;
}

void QuietMark::clear() {
  if (seq_ != 0) write_slot(marks_, std::exchange(seq_, 0), 0);
  marks_.close();
}

void drop_quiet(const Home& home, std::vector<std::int64_t>& seqs) {
  const auto marks = os::File::open(marks_path(home), os::File::Mode::Read);
  if (!marks) return;
  std::vector<std::int64_t> others;
  std::array<Slot, 1024> slots{};
  std::int64_t first = -std::ssize(slots);  // the run whose slot is slots[0]
  const auto sought_from =
      seqs.size() > most_keepers_sought ? *(seqs.end() - most_keepers_sought) : 0;
  for (const auto seq : seqs) {
    if (seq - first >= std::ssize(slots)) {
      first = seq;
      slots.fill(0);
      (void)marks->read_at(slot_offset(first),
                           {reinterpret_cast<char*>(slots.data()), sizeof slots});
    }
    const auto keeper = slots.at(static_cast<std::size_t>(seq - first));
    if (keeper == 0 || (seq >= sought_from && !os::may_be_detached(keeper))) others.push_back(seq);
  }
  seqs = std::move(others);
}

}  // namespace palms::store

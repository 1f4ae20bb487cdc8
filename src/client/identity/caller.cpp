#include "client/identity/caller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "client/identity/conversation.hpp"
#include "os/system.hpp"

namespace palms::client {
namespace {

// The tag keeps a later process with the same pid from getting this one's notices.
std::string named_after(std::string_view kind, os::ProcessId id) {
  return fmt::format("{}-{}-{}", one_line(kind, 32), id.pid, hash_of(process_key(id)).substr(0, 4));
}

}  // namespace

std::string identify_caller(const std::string& sent_id,
                            const std::function<store::State*()>& state) {
  if (auto chosen = os::variable("PALMS_CALLER"); !chosen.empty()) return chosen;
  if (!sent_id.empty()) return sent_id;
  const auto self = os::own_process();
  const auto ancestors = os::ancestors_of(self);
  if (auto* opened = state()) {
    if (auto recorded = recorded_caller(*opened, self, ancestors); !recorded.empty())
      return recorded;
  }
  for (const auto* name : {"CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_SESSION_ID"}) {
    if (auto id = os::variable(name); !id.empty()) return id;
  }
  if (self.has_terminal) {
    if (const auto leader = os::find_process(self.session))
      return named_after("terminal", leader->id);
  }
  const auto parent = std::ranges::find_if_not(ancestors, os::is_shell);
  if (parent != ancestors.end()) return named_after(parent->name, parent->id);
  return named_after("process", ancestors.empty() ? self.id : ancestors.back().id);
}

std::string process_key(os::ProcessId id) {
  return fmt::format("{} {} {}", id.pid, id.started, hash_of(os::pid_scope()).substr(0, 12));
}

std::optional<os::ProcessId> process_with_key(std::string_view key) {
  std::int64_t pid = 0;
  std::from_chars(key.data(), key.data() + key.size(), pid);
  const auto process = os::find_process(pid);
  if (!process || process_key(process->id) != key) return std::nullopt;
  return process->id;
}

bool key_is_running(std::string_view key) {
  return process_with_key(key).has_value();
}

}  // namespace palms::client

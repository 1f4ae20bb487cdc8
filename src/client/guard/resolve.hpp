// Settles what the write guard holds open for a run. Each file is changed whole or left alone, and
// the version that a change replaces is kept.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "client/reply.hpp"

namespace palms::client {

// In the order of their names.
enum class ResolveAction { Diff, Merge, KeepEdit, KeepTask, Apply, Discard };
constexpr std::string_view resolve_actions = "diff|merge|keep-edit|keep-task|apply|discard";
Result<ResolveAction> resolve_action_named(std::string_view name);

struct ResolvedFile {
  std::string path;    // from the workspace
  std::string result;  // what became of it, or why it was left alone
  bool settled = false;
};

struct Resolution {
  Reply reply;  // with the run's record as it stands afterwards
  std::vector<ResolvedFile> files;
  std::string diff;

  const task::Record& record() const { return reply.runs.at(0); }
};

// `paths` are files or folders, from the caller's folder or from the workspace. None means all.
Result<Resolution> resolve(Session& session, const std::string& id, ResolveAction action,
                           const std::vector<std::string>& paths);

// The record, with `files` (unsettled ones first) and `diff` cut to about `max_bytes` together.
Json to_json(const Resolution& resolution, std::size_t max_bytes);

}  // namespace palms::client

#include "client/project/project.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "client/start/launch.hpp"
#include "client/start/run.hpp"
#include "client/wait/run_waiter.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"

namespace palms::client {
namespace {

using Names = std::set<std::string>;

// An earlier task may be the one that makes the folder.
Result<> check_folder(const task::Contract& contract) {
  if (os::exists(contract.cwd) || !contract.after.empty() || !contract.host.empty()) return {};
  return fail(Errc::BadInput, fmt::format("task {}: the folder {} (cwd) does not exist",
                                          contract.task_id, one_line(contract.cwd, 300)));
}

Result<Names> known_names(const project::Tasks& tasks, const std::vector<std::string>& names) {
  for (const auto& name : names) {
    if (project::find_task(tasks, name) == nullptr)
      return fail(Errc::NotFound, project::no_such_task(tasks, name));
  }
  return Names(names.begin(), names.end());
}

// What has to be done about a task.
struct Plan {
  const project::Task* task = nullptr;
  std::optional<Run> live;
  bool outdated = false;  // by its own definition, or by that of a server that it works on

  // A run that has ended may still have processes.
  bool starts() const { return !live || outdated || !live->folder().is_live(); }
};

using Plans = std::map<std::string, Plan>;

Plans survey(Session& session, const project::Tasks& tasks) {
  Plans plans;
  for (const auto& task : tasks) {
    Plan plan{.task = &task};
    auto run = find_run(session, task.name(), session.workspace());
    if (run && run->folder().has_processes()) {
      plan.outdated = store::contract_hash(task.contract, run->row.run_id) != run->row.hash;
      plan.live = std::move(*run);
    }
    // A server connects again to one that was replaced. What a job did there is gone.
    for (const auto& name : task.contract.after) {
      const auto& needed = plans.at(name);
      plan.outdated |= needed.outdated && !(task.is_server() && needed.task->is_server());
    }
    plans.emplace(task.name(), std::move(plan));
  }
  return plans;
}

// In the order of starting. A job that a live task needed is not run again for it.
std::vector<Plan> plan_up(Session& session, const project::Tasks& tasks, Names wanted) {
  const auto plans = survey(session, tasks);
  std::vector<Plan> chosen;
  for (const auto& task : tasks | std::views::reverse) {
    if (!wanted.contains(task.name())) continue;
    const auto& plan = *chosen.insert(chosen.begin(), plans.at(task.name()));
    for (const auto& name : task.contract.after) {
      if (plan.starts() || plans.at(name).task->is_server()) wanted.insert(name);
    }
  }
  return chosen;
}

// Whether a server that the run was started after now has another port.
bool has_outdated_port(Session& session, const Run& run) {
  const auto manifest = run.folder().manifest();
  return manifest && std::ranges::any_of(manifest->after, [&](const std::string& run_id) {
           const auto then = store::RunFolder(run.home, run_id).manifest();
           if (!then || then->port == 0) return false;
           const auto latest = find_run(session, then->task_id, session.workspace());
           return latest && latest->folder().manifest().value_or(*then).port != then->port;
         });
}

std::string names_of(const Reply& reply, bool (*chosen)(const task::Record&)) {
  std::vector<std::string> names;
  for (const auto& record : reply.runs) {
    if (chosen(record))
      names.push_back(fmt::format("{} ({})", record.task_id, name_of(record.status)));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

Result<project::Tasks> load_tasks(Session& session) {
  const auto& folder = session.workspace();
  const bool has_toml = os::exists(os::join(folder, "palms.toml"));
  const auto path = os::join(folder, has_toml ? "palms.toml" : "Procfile");
  const auto info = os::info_of(path);
  if (!info)
    return fail(Errc::NotFound,
                fmt::format("{} has no palms.toml and no Procfile, so it has no tasks",
                            one_line(folder, 300)));
  if (info->kind != os::FileInfo::Kind::File)
    return fail(Errc::BadInput, one_line(path, 300) + " is not a plain file");
  auto tasks = os::read_file(path, project::max_task_file_bytes)
                   .and_then(has_toml ? project::parse_task_file : project::parse_procfile);
  if (!tasks)
    return fail(Errc::BadInput, fmt::format("{}: {}", one_line(path, 300), tasks.error().message));
  for (auto& task : *tasks) {
    if (!task.contract.host.empty()) continue;
    auto& cwd = task.contract.cwd;
    cwd = cwd.empty() ? folder : os::join(folder, cwd);
    cwd = os::real_path(cwd).value_or(cwd);
  }
  return tasks;
}

Result<Reply> up(Session& session, const std::vector<std::string>& names, WaitOptions options) {
  const auto tasks = load_tasks(session);
  PALMS_TRY(tasks);
  auto wanted = known_names(*tasks, names);
  PALMS_TRY(wanted);
  for (const auto& task : *tasks) {
    if (names.empty() && task.is_server()) wanted->insert(task.name());
  }
  if (wanted->empty())
    return fail(Errc::BadInput,
                "no task is a server, so name those to run; `palms tasks` lists them");
  const auto plans = plan_up(session, *tasks, std::move(*wanted));
  for (const auto& plan : plans) PALMS_TRY(check_folder(plan.task->contract));

  options.until = WaitOptions::Until::Up;
  options.until_notice = false;
  RunWaiter waiter(session, options, false);
  std::vector<std::string> started;
  std::vector<bool> joined;
  for (const auto& plan : plans) {
    const auto& contract = plan.task->contract;
    const auto& live = plan.live;
    const bool replaces = live && (plan.starts() || has_outdated_port(session, *live));
    auto launched =
        launch(session, contract,
               {.workspace = session.workspace(), .outdated = replaces ? live->row.run_id : ""});
    if (!launched) {
      return fail(launched.error().code,
                  fmt::format("task {}: {}{}{}", contract.task_id, launched.error().message,
                              started.empty() ? "" : ". These were started and run on: ",
                              fmt::join(started, ", ")));
    }
    started.push_back(contract.task_id);
    joined.push_back(launched->joined);
    waiter.add(std::move(launched->link), !launched->joined, contract.ready.any());
  }
  auto reply = waiter.await();
  for (std::size_t i = 0; reply && i < reply->runs.size(); ++i) {
    if (joined[i]) remark_on_joining(reply->runs[i]);
  }
  return reply;
}

bool is_up(const task::Record& record) {
  if (!record.until_stopped) return record.ended() && task::exit_code_for(record) == 0;
  if (record.unreachable) return false;  // its status is only the last that is known
  // One that is yet to be ready has a call to wait for that.
  const bool has_just_crashed = !record.attempts.empty() && !record.attached;
  return record.status == task::Status::Ready ||
         (record.status == task::Status::Running && record.next.empty() && !has_just_crashed);
}

std::string shortfall_of(const Reply& reply) {
  const auto failed = names_of(reply, [](const task::Record& record) { return !is_up(record); });
  if (failed.empty()) return {};
  const auto live = names_of(reply, [](const task::Record& record) { return !record.ended(); });
  return fmt::format("Not up: {}. Still live: {}.", failed, live.empty() ? "none" : live);
}

Result<Reply> down(Session& session, const std::vector<std::string>& names,
                   const StopOptions& options) {
  const auto tasks = load_tasks(session);
  PALMS_TRY(tasks);
  const auto wanted = known_names(*tasks, names);
  PALMS_TRY(wanted);
  std::map<std::string, std::size_t> depths;
  std::map<std::size_t, std::vector<Run>, std::greater<>> waves;
  for (const auto& task : *tasks) {
    auto& depth = depths[task.name()];
    for (const auto& name : task.contract.after) depth = std::max(depth, depths[name] + 1);
    if (!names.empty() && !wanted->contains(task.name())) continue;
    auto run = find_run(session, task.name(), session.workspace());
    if (!run && run.error().code != Errc::NotFound) return fail(run.error());
    if (run && run->folder().has_processes()) waves[depth].push_back(std::move(*run));
  }
  Reply all;
  std::optional<Error> trouble;
  for (const auto& [depth, runs] : waves) {
    const auto reply = stop_runs(session, runs, options);
    if (!reply) {
      trouble = reply.error();
      continue;
    }
    all.runs.insert(all.runs.end(), reply->runs.begin(), reply->runs.end());
    all.receipts.insert(all.receipts.end(), reply->receipts.begin(), reply->receipts.end());
  }
  if (trouble) return fail(*trouble);
  return all;
}

Result<std::vector<TaskState>> task_states(Session& session) {
  auto tasks = load_tasks(session);
  PALMS_TRY(tasks);
  std::vector<TaskState> states;
  for (auto& task : *tasks) {
    const auto secrets = store::secrets_of(task.contract);
    task.contract = store::masked(std::move(task.contract), secrets).contract;
    auto& state = states.emplace_back(TaskState{std::move(task)});
    const auto run = find_run(session, state.task.name(), session.workspace());
    if (!run && run.error().code != Errc::NotFound) return fail(run.error());
    if (!run) continue;
    const auto folder = run->folder();
    const auto outcome = folder.look().outcome;
    state.latest = outcome ? *outcome : folder.live_record();
  }
  return states;
}

Json to_json(const TaskState& state) {
  const auto& [task, latest] = state;
  Json json{{"task_id", task.name()}};
  if (!task.description.empty()) json["description"] = one_line(task.description, 200);
  json["command"] = one_line(task::command_line(task.contract), 200);
  if (!task.contract.after.empty()) json["after"] = task.contract.after;
  if (task.is_server()) json["until_stopped"] = true;
  if (!latest) return json;
  json["run_id"] = latest->run_id;
  json["state"] = name_of(task::state_of(latest->status));
  json["status"] = name_of(latest->status);
  if (latest->port != 0) json["port"] = latest->port;
  return json;
}

}  // namespace palms::client

#include "task/contract.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config_edit/json_reader.hpp"
#include "output/pattern.hpp"
#include "task/field_io.hpp"
#include "task/ready_url.hpp"
#include "task/slurm_options.hpp"
#include "task/values.hpp"

namespace palms::task {
namespace {

// Agent clients add these to a tool's arguments by themselves.
constexpr std::array<std::string_view, 1> client_fields{"wait_for_previous"};

constexpr std::size_t most_prerequisites = 256;

constexpr std::array<std::string_view, 8> stop_signals{"SIGTERM", "SIGINT",  "SIGHUP",  "SIGQUIT",
                                                       "SIGKILL", "SIGUSR1", "SIGUSR2", "SIGWINCH"};

tl::unexpected<Error> refuse(std::string_view field, std::string_view problem) {
  return fail(Errc::BadInput, fmt::format("{} {}", field, problem));
}

// A misplaced or misspelt field is compared by its last part, and offered with its whole path.
tl::unexpected<Error> refuse_unknown(std::string_view group, const std::string& key) {
  std::vector<std::string_view> names;
  std::vector<std::string_view> paths;
  const auto offer = [&](std::string_view name, std::string_view path, bool preferred) {
    names.insert(preferred ? names.begin() : names.end(), name);
    paths.insert(preferred ? paths.begin() : paths.end(), path);
  };
  for (const auto& field : contract_fields()) {
    offer(field.name(), field.path, field.group() == group);
    if (!field.group().empty()) offer(field.group(), field.group(), false);
  }
  const auto word = lower_ascii(key.substr(key.rfind('.') + 1));
  const auto* guessed = field_guessed_as(word);
  const auto name = nearest(word, names);
  const auto unknown =
      fmt::format("unknown field \"{}{}{}\"", group, group.empty() ? "" : ".", one_line(key, 80));
  if (guessed == nullptr && !is_slip_for(word, name) && !name.starts_with(word + "_"))
    return fail(Errc::BadInput, unknown + "; no known field has a name like it");
  const auto path =
      guessed != nullptr ? guessed->path : paths[std::ranges::find(names, name) - names.begin()];
  const auto dot = path.find('.');
  const bool elsewhere = dot != std::string_view::npos && path.substr(0, dot) != group;
  return fail(
      Errc::BadInput,
      fmt::format("{}; the nearest known one is \"{}\"{}", unknown, path,
                  elsewhere ? fmt::format(", inside the object \"{}\"", path.substr(0, dot)) : ""));
}

// `[ "x" ]` is JSON and also a shell test; nobody who sends JSON writes a lone item so.
bool is_argv(const Json& value) {
  if (!value.is_string()) return true;
  const auto list = read_list(value);
  if (list.size() != 1) return true;
  return list[0] != value && !value.get_ref<const std::string&>().starts_with("[ ");
}

Result<> read_member(const Field& field, const Json& value, Contract& contract) {
  if (field.path == "command" && !is_argv(value)) {
    auto script = read_text(value);
    if (!script) return refuse(field.path, script.error().message);
    if (!contract.script.empty()) return refuse("command", "and script are both given; keep one");
    contract.script = std::move(*script);
    return {};
  }
  if (field.path == "script" && !contract.script.empty()) {
    return refuse("command", "and script are both given; keep one");
  }
  const auto read = read_field(field, value, contract);
  if (!read) return refuse(field.path, read.error().message);
  if (field.type == FieldType::Pattern) {
    const auto pattern = output::Pattern::compile(*std::get<std::string*>(field.slot(contract)));
    if (!pattern) {
      return refuse(field.path,
                    fmt::format("is not a valid RE2 pattern: {}", pattern.error().message));
    }
  }
  return {};
}

Result<> read_group(std::string_view group, const Json& object, Contract& contract) {
  const auto fields = contract_fields();
  for (const auto& entry : object.get_ref<const Json::object_t&>()) {
    const auto& key = entry.first;
    const auto& value = entry.second;
    if (std::ranges::find(client_fields, key) != client_fields.end()) continue;
    const auto field = std::ranges::find_if(fields, [&](const Field& candidate) {
      return candidate.group() == group && candidate.name() == key;
    });
    const bool is_group = group.empty() && !key.empty() &&
                          std::ranges::find(fields, key, &Field::group) != fields.end();
    if (field == fields.end() && !is_group) return refuse_unknown(group, key);
    if (value.is_null() || (value.is_string() && value.get_ref<const std::string&>().empty())) {
      continue;
    }
    if (is_group) {
      const auto inner =
          key == "retry" && value.is_number() ? Json{{"max", value}} : read_object(value);
      if (!inner) return refuse(key, inner.error().message);
      PALMS_TRY(read_group(key, *inner, contract));
    } else {
      PALMS_TRY(read_member(*field, value, contract));
    }
  }
  return {};
}

Result<> normalise_stop_signal(std::string& name) {
  const auto given = lower_ascii(name);
  for (const auto known : stop_signals) {
    if (given == lower_ascii(known) || given == lower_ascii(known.substr(3))) {
      name = known;
      return {};
    }
  }
  return refuse("stop_signal", fmt::format("must be one of {}, not \"{}\"",
                                           fmt::join(stop_signals, ", "), one_line(name, 40)));
}

Result<> check_ports(Contract& contract) {
  if (!contract.port.empty() && lower_ascii(contract.port) == "auto") {
    contract.port = "auto";
  } else if (!contract.port.empty()) {
    const auto number = read_number(contract.port, 1, 65535);
    if (!number)
      return refuse("port", fmt::format(R"(must be "auto" or a number from 1 to 65535, not "{}")",
                                        one_line(contract.port, 40)));
    contract.port = std::to_string(*number);
  }
  if (contract.ready.url.empty()) return {};
  const auto url = parse_ready_url(contract.ready.url, contract.port.empty() ? 0 : 1);
  return url ? Result<>() : refuse("ready.url", url.error().message);
}

void imply_readiness(Contract& contract) {
  contract.ready.on_given_port = !contract.port.empty() && !contract.ready.any();
}

Result<> check_host(Contract& contract) {
  const auto& host = contract.host;
  if (host.empty()) return {};
  // An ssh config may put the name into a shell command, as `%h` in a ProxyCommand.
  if (host.starts_with('-') || printable(host) != host ||
      host.find_first_of(" \"'`$\\;&|<>(){}") != std::string::npos) {
    return refuse("host", fmt::format("must be an ssh destination such as user@name, not \"{}\"; "
                                      "options belong in your ssh config",
                                      one_line(host, 80)));
  }
  auto& guard = contract.guard;
  const std::pair<bool, std::string_view> local_only[] = {
      {guard.mode == GuardMode::Stage, "guard.mode \"stage\""},
      {guard.writes && !guard.writes->empty(), "guard.writes"},
      {guard.on_edit != OnEdit::Block, "guard.on_edit"},
      {guard.apply != Apply::Ack, "guard.apply"},
      {!guard.share.empty(), "guard.share"}};
  for (const auto& [given, name] : local_only) {
    if (given)
      return refuse(name, "cannot be used with host: the write guard covers this machine only");
  }
  guard = {.mode = GuardMode::Off};
  return {};
}

// Rules that span fields.
Result<> check_whole(Contract& contract) {
  const bool has_script = !trim(contract.script).empty();
  if (contract.command.empty() && !has_script) {
    return refuse("command", "or script is required: say what to run");
  }
  if (!contract.command.empty()) {
    if (has_script) return refuse("command", "and script are both given; keep one");
    if (contract.command[0].empty()) return refuse("command", "starts with an empty program name");
    contract.script.clear();
  }
  if (contract.replace && contract.task_id.empty()) {
    return refuse("replace", "needs a task_id: the name of the run to replace");
  }
  if (contract.exit_criteria.success_exit_codes.empty()) {
    return refuse("exit_criteria.success_exit_codes",
                  "is empty, so nothing could succeed; list a code");
  }
  if (!contract.shell.empty() && !contract.command.empty() && !contract.login) {
    return refuse("shell", "has no effect on command, which runs with no shell; use script");
  }
  if (contract.queue_slots != 1 && contract.queue.empty()) {
    return refuse("queue_slots", "needs a queue: the name that the slots belong to");
  }
  if (contract.after.size() > most_prerequisites) {
    return refuse("after",
                  fmt::format("names over {} runs; wait for them in groups", most_prerequisites));
  }
  PALMS_TRY(check_host(contract));
  contract.slurm = contract.slurm || !contract.sbatch_args.empty();
  if (contract.slurm) PALMS_TRY(check_slurm(contract));
  PALMS_TRY(check_ports(contract));
  imply_readiness(contract);
  if (contract.ready.any() || !contract.exit_criteria.stop_pattern.empty()) {
    contract.exit_criteria.until_stopped = true;
  }
  return normalise_stop_signal(contract.stop_signal);
}

}  // namespace

Result<Contract> parse_contract(const Json& request) {
  const auto object = read_object(request);
  if (!object) return refuse("the contract", object.error().message);
  Contract contract;
  PALMS_TRY(read_group({}, *object, contract));
  PALMS_TRY(check_whole(contract));
  return contract;
}

Result<Json> parse_contract_file(std::string_view bytes) {
  const auto text = decode_text(bytes);
  if (!text) return fail(text.error());
  if (trim(*text).empty()) return fail(Errc::BadInput, "the contract is empty; give a JSON object");
  return parse_json(config_edit::as_strict_json(*text), max_request_bytes, RepeatedKeys::Refuse);
}

Json to_json(const Contract& contract) {
  const Contract defaults;
  auto object = Json::object();
  for (const auto& field : contract_fields()) {
    auto value = field_value(field, contract);
    if (value == field_value(field, defaults)) continue;
    auto& group = field.group().empty() ? object : object[std::string(field.group())];
    group[std::string(field.name())] = std::move(value);
  }
  return object;
}

Contract stored_contract(const Json& stored) {
  Contract contract;
  for (const auto& field : contract_fields()) {
    const auto& group = field.group().empty() ? stored : member(stored, field.group());
    const auto& value = member(group, field.name());
    if (!value.is_null()) (void)read_field(field, value, contract);
  }
  imply_readiness(contract);
  return contract;
}

std::vector<shell::SimpleCommand> commands_of(const Contract& contract) {
  return contract.command.empty() ? shell::simple_commands(contract.script)
                                  : shell::commands_in(contract.command);
}

std::int64_t Contract::fixed_port() const {
  return std::strtol(port.c_str(), nullptr, 10);
}

std::string command_line(const Contract& contract) {
  return contract.command.empty() ? contract.script : shell_join(contract.command);
}

}  // namespace palms::task

#include "store/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/system.hpp"
#include "output/ascii.hpp"
#include "output/masker.hpp"
#include "output/secret_rules.hpp"
#include "shell/unwrap.hpp"

namespace palms::store {
namespace {

using Variables = std::map<std::string, std::string>;

constexpr std::size_t max_variables_file_bytes = std::size_t{256} << 10;
constexpr std::size_t max_variables_files = 32;
constexpr std::size_t most_stored_input_bytes = 4096;
constexpr std::string_view hashed_mark = "[masked ";

// What follows the "=" in a .env file or a shell script. A quoted value may take several lines.
std::string assigned_value(std::string_view text) {
  text.remove_prefix(output::leading(text, output::is_blank).size());
  if (text.empty() || !output::is_one_of(text[0], "\"'`")) {
    text = text.substr(0, text.find('\n'));
    return std::string(trim(text.substr(0, text.find(" #"))));
  }
  std::string value;
  for (std::size_t at = 1; at < text.size() && text[at] != text[0]; ++at) {
    const bool escape = text[0] == '"' && text[at] == '\\' && at + 1 < text.size() &&
                        output::is_one_of(text[at + 1], "n\"\\$");
    if (escape) ++at;
    value += escape && text[at] == 'n' ? '\n' : text[at];
  }
  return value;
}

Variables variables_in_file(const std::string& path) {
  // Some password managers make .env a named pipe, which can be read only once.
  const auto info = os::info_of(path);
  if (!info || info->kind != os::FileInfo::Kind::File) return {};
  const auto bytes = os::read_file(path, max_variables_file_bytes).value_or("");
  const auto text = decode_text(bytes).value_or(bytes);
  Variables variables;
  for (auto line : split(text, '\n')) {
    line = trim(line);
    if (line.starts_with("export ")) line = trim(line.substr(7));
    const auto name = output::leading(
        line, [](char byte) { return output::is_alphanumeric(byte) || byte == '_'; });
    const auto rest = trim(line.substr(name.size()));
    if (name.empty() || !rest.starts_with('=')) continue;
    auto value = assigned_value({rest.data() + 1, text.data() + text.size()});
    if (!value.starts_with("${") && !value.starts_with("$("))
      variables[std::string(name)] = std::move(value);
  }
  return variables;
}

std::set<std::string> variables_files(const std::string& cwd,
                                      std::span<const shell::SimpleCommand> commands,
                                      const os::Environment& environment) {
  std::set<std::string> files;
  std::string folder = cwd;
  const auto path_of = [&](const std::string& word) {
    const auto home = environment.find("HOME");
    for (const std::string_view start : {"~/", "$HOME/", "${HOME}/"}) {
      if (word.starts_with(start) && home != environment.end())
        return os::join(home->second, word.substr(start.size()));
    }
    return os::join(folder, word);
  };
  const auto add = [&](const std::string& word) {
    if (files.size() < max_variables_files) files.insert(path_of(word));
  };
  // Many programs load these by themselves.
  const auto add_usual = [&] { std::ranges::for_each(std::array{".env", ".env.local"}, add); };
  add_usual();
  for (const auto& command : commands) {
    const auto& words = command.words;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto word = words[i].substr(words[i].starts_with("--") ? words[i].find('=') + 1 : 0);
      if (i == 1 && words[0] == "cd") {
        folder = path_of(word);
        add_usual();
      } else if (shell::is_listed(words[i - 1], i == 1 ? "source ." : "--env-file") ||
                 shell::program_in(word).starts_with(".env") || word.ends_with(".env")) {
        add(word);
      }
    }
  }
  return files;
}

// The part of argument `i` that a program takes as a password; else empty.
std::string_view secret_in_argument(std::span<const std::string> words, std::size_t i) {
  const std::string_view word = words[i];
  const std::string& before = words[i - 1];
  const auto program = shell::program_in(words[0]);
  if (word.starts_with('$') || word.empty()) return {};
  if (word.starts_with("-p") && (program.starts_with("mysql") || program.starts_with("mariadb")))
    return word.substr(2).starts_with('$') ? "" : word.substr(2);
  if (word.starts_with('-') || output::is_setting(word)) return {};
  if (program == "curl" && (before == "-u" || before == "--user") && output::holds(word, ":"))
    return output::holds(word, ":$") ? "" : word.substr(word.find(':') + 1);
  const bool named = before.starts_with("--") && !output::holds(before, "=") &&
                     output::kind_of_name(before) >= output::NameKind::Token;
  const bool lettered = (before == "-p" && (program == "sshpass" ? i == 2 : words[1] == "login")) ||
                        (before == "-a" && program == "redis-cli");
  return named || lettered ? word : "";
}

void replace_all(std::string& text, std::string_view old_part, std::string_view new_part) {
  for (auto at = text.find(old_part); at != std::string::npos;
       at = text.find(old_part, at + new_part.size())) {
    text.replace(at, old_part.size(), new_part);
  }
}

// Its place gives a password away even where it is an ordinary word.
void mask_arguments(task::Contract& contract) {
  const auto masked_word = [](const std::string& word, std::string_view secret) {
    return word.substr(0, word.size() - secret.size()).append(output::mask_mark);
  };
  for (const auto& command : shell::unwrapped(task::commands_of(contract))) {
    const auto& words = command.words;
    for (std::size_t i = 1; i < words.size(); ++i) {
      const auto secret = secret_in_argument(words, i);
      if (secret.empty()) continue;
      const auto shown = masked_word(words[i], secret);
      const auto mask_script = [&](std::string& script) {
        for (const auto* gap : {" ", " '", " \""})
          replace_all(script, words[i - 1] + gap + words[i], words[i - 1] + gap + shown);
      };
      mask_script(contract.script);
      for (std::size_t at = 1; at < contract.command.size(); ++at) {
        auto& word = contract.command[at];
        if (word == words[i] && contract.command[at - 1] == words[i - 1]) word = shown;
        mask_script(word);
      }
    }
  }
}

}  // namespace

std::vector<std::string> secrets_of(const task::Contract& contract,
                                    std::vector<std::string> known) {
  auto secrets = std::move(known);
  const auto add = [&](const Variables& variables) {
    std::ranges::move(output::secrets_in(variables), std::back_inserter(secrets));
  };
  const auto add_text = [&](const std::string& text) { add({{"", text}}); };
  const auto inherited = os::environment();
  add({inherited.begin(), inherited.end()});
  Variables added;
  for (const auto& [name, value] : contract.env) added[name] = value.value_or("");
  add(added);

  for (const auto* text : {&contract.script, &contract.ready.command, &contract.stop_command})
    add_text(*text);
  std::ranges::for_each(contract.command, add_text);
  std::ranges::for_each(contract.sbatch_args, add_text);
  const auto outer = task::commands_of(contract);
  for (const auto& command : outer) {
    if (command.words.size() == 2 && command.words[0] == "eval") add_text(command.words[1]);
  }
  const auto commands = shell::unwrapped(outer);
  for (const auto& command : commands) {
    for (std::size_t i = 1; i < command.words.size(); ++i) {
      const auto secret = secret_in_argument(command.words, i);
      if (output::is_distinctive(secret)) secrets.emplace_back(secret);
    }
  }
  if (!contract.cwd.empty() && contract.host.empty()) {
    for (const auto& file : variables_files(contract.cwd, commands, inherited))
      add(variables_in_file(file));
  }
  std::ranges::sort(secrets);
  secrets.erase(std::unique(secrets.begin(), secrets.end()), secrets.end());
  return secrets;
}

MaskedContract masked(task::Contract contract, const std::vector<std::string>& secrets) {
  const task::Contract given = contract;
  std::vector<std::string> fields;
  const auto mask_field = [&](const std::string& name, std::string& text) {
    if (text.empty()) return;
    if (const auto before = std::exchange(text, output::mask(text, secrets)); before != text)
      fields.push_back(name);
  };
  mask_arguments(contract);
  for (auto& word : contract.command) word = output::mask(word, secrets);
  contract.script = output::mask(contract.script, secrets);
  if (contract.command != given.command) fields.emplace_back("command");
  if (contract.script != given.script) fields.emplace_back("script");
  for (auto& word : contract.sbatch_args) word = output::mask(word, secrets);
  if (contract.sbatch_args != given.sbatch_args) fields.emplace_back("sbatch_args");
  for (auto& [name, value] : contract.env) {
    if (!value) continue;
    *value = output::holds_secret(name, *value) ? std::string(output::mask_mark)
                                                : output::mask(*value, secrets);
    if (value != given.env.at(name)) fields.push_back("env." + name);
  }
  mask_field("stdin", contract.stdin_text);
  contract.stdin_text = clip(contract.stdin_text, most_stored_input_bytes);
  mask_field("ready.pattern", contract.ready.pattern);
  mask_field("ready.command", contract.ready.command);
  mask_field("notify.pattern", contract.notify.pattern);
  mask_field("stop_command", contract.stop_command);
  mask_field("exit_criteria.success_pattern", contract.exit_criteria.success_pattern);
  mask_field("exit_criteria.failure_pattern", contract.exit_criteria.failure_pattern);
  mask_field("exit_criteria.stop_pattern", contract.exit_criteria.stop_pattern);
  if (auto& globs = contract.guard.writes) {
    for (auto& glob : *globs) {
      for (const auto& secret : secrets)
        replace_all(glob, secret,
                    fmt::format("{}{} {}]", hashed_mark, secret.size(), hash_of(secret)));
    }
    if (globs != given.guard.writes) fields.emplace_back("guard.writes");
  }
  return {std::move(contract), std::move(fields)};
}

std::string claim_for_path(std::string glob, std::string_view path) {
  for (auto at = glob.find(hashed_mark); at != std::string::npos;
       at = glob.find(hashed_mark, at + 1)) {
    const auto mark = glob.substr(at, glob.find(']', at) - at);
    std::size_t size = 0;
    std::from_chars(mark.data() + hashed_mark.size(), mark.data() + mark.size(), size);
    for (std::size_t start = 0; size > 0 && size <= path.size() - start; ++start) {
      if (!mark.ends_with(hash_of(path.substr(start, size)))) continue;
      glob.replace(at, mark.size() + 1, path.substr(start, size));
      break;
    }
  }
  return glob;
}

bool could_be_masked_as(std::string_view text, std::string_view masked) {
  for (bool first = true;; first = false) {
    const auto mark = masked.find(output::mask_mark);
    if (mark == std::string_view::npos) return first ? text == masked : text.ends_with(masked);
    const auto at = text.find(masked.substr(0, mark));
    if (at == std::string_view::npos || (first && at != 0)) return false;
    text.remove_prefix(at + mark);
    masked.remove_prefix(mark + output::mask_mark.size());
  }
}

}  // namespace palms::store

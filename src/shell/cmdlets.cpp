#include "shell/cmdlets.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/text.hpp"
#include "shell/script.hpp"

namespace palms::shell {
namespace {

struct Cmdlet {
  std::string_view names;       // with its aliases
  std::string_view positional;  // the parameters that need no name, in their order
  std::string_view posix;
};

constexpr Cmdlet known_cmdlets[] = {
    {"set-content add-content ac clear-content clc out-file tee-object tee export-csv new-item ni",
     "path", "tee"},
    {"copy-item copy cpi cp", "path destination", "cp"},
    {"move-item move mi mv", "path destination", "mv"},
    {"rename-item ren rni", "path newname", "mv"},
    {"remove-item del erase ri rm", "path", "rm"},
    {"get-content gc type cat", "path", "cat"},
    {"set-location chdir sl cd", "path", "cd"},
    {"push-location pushd", "path", "pushd"},
    {"pop-location popd", "path", "popd"},
    {"stop-process spps kill", "id", "stop-process"},
    {"get-process gps ps", "name", "get-process"},
    {"get-nettcpconnection", "localaddress localport", "lsof"}};

constexpr std::string_view valued_parameters =
    "path literalpath filepath destination newname name processname id itemtype type localport";
constexpr std::string_view switch_parameters =
    "force recurse append nonewline noclobber passthru whatif confirm verbose debug raw wait "
    "asbytestream notypeinformation container includeusername";

// A parameter's name may be cut short.
std::string_view parameter_in(std::string_view list, std::string_view start) {
  for (const auto name : split(list, ' ')) {
    if (name.starts_with(start)) return name;
  }
  return {};
}

using Parameters = std::map<std::string, Items, std::less<>>;

Parameters bind_parameters(const Cmdlet& cmdlet, std::span<const Items> arguments) {
  Parameters bound;
  std::vector<Items> unnamed;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto& word = arguments[at].front();
    if (word.size() < 2 || word.front() != '-') {
      unnamed.push_back(arguments[at]);
      continue;
    }
    const auto colon = std::min(word.find(':'), word.size());
    const auto given = lower_ascii(word.substr(1, colon - 1));
    const auto flag = parameter_in(switch_parameters, given);
    std::string name(flag.empty() ? parameter_in(valued_parameters, given) : flag);
    if (is_listed(name, "literalpath filepath")) name = "path";
    if (name == "processname") name = "name";
    if (name == "type") name = "itemtype";
    auto& value = bound[name];
    if (colon + 1 < word.size()) {
      value = arguments[at];
      value.front().erase(0, colon + 1);
    } else if (flag.empty() && at + 1 < arguments.size()) {
      value = arguments[++at];
    }
  }
  auto next = unnamed.begin();
  for (const auto name : split(cmdlet.positional, ' ')) {
    if (next != unnamed.end() && !bound.contains(name)) bound[std::string(name)] = *next++;
  }
  return bound;
}

// The operands of the POSIX command for a cmdlet that works on files.
Items paths_among(std::string_view posix, Parameters bound) {
  auto paths = std::move(bound["path"]);
  const auto& kind = bound["itemtype"];
  if (!kind.empty() && !lower_ascii(kind.front()).starts_with('f')) return {};
  if (const auto& name = bound["name"]; posix == "tee" && !name.empty())
    paths = {(paths.empty() ? "." : paths.front()) + "/" + name.front()};
  if (paths.empty()) return {};  // they come through a pipe
  if (const auto& name = bound["newname"]; !name.empty()) {
    const auto& old = paths.front();
    paths.push_back(old.substr(0, old.size() - program_in(old).size()) + name.front());
  } else if (is_listed(posix, "cp mv")) {
    paths.push_back(bound["destination"].empty() ? "." : bound["destination"].front());
  }
  for (auto& path : paths) path = posix_path_for(std::move(path));
  return paths;
}

}  // namespace

std::string posix_path_for(std::string path) {
  std::ranges::replace(path, '\\', '/');
  const auto first = lower_ascii(path.substr(0, path.find('/')));
  if (is_listed(first, "$home $env:userprofile")) path.replace(0, first.size(), "~");
  if (first == "$pwd") path.replace(0, first.size(), ".");
  return path;
}

std::vector<std::string> posix_words_for(std::span<const Items> command) {
  const auto name = lower_ascii(command.front().front());
  const auto* cmdlet = std::ranges::find_if(
      known_cmdlets, [&](const Cmdlet& known) { return is_listed(name, known.names); });
  std::vector<std::string> words;
  if (cmdlet == std::end(known_cmdlets)) {
    for (const auto& items : command) words.insert(words.end(), items.begin(), items.end());
    return words;
  }
  auto bound = bind_parameters(*cmdlet, command.subspan(1));
  if (bound.contains("whatif")) return {};
  words.emplace_back(cmdlet->posix);
  if (cmdlet->posix.ends_with("-process")) {
    for (const auto& id : bound["id"]) words.insert(words.end(), {"-id", id});
    for (const auto& each : bound["name"]) words.insert(words.end(), {"-name", each});
  } else if (cmdlet->posix == "lsof") {
    for (const auto& port : bound["localport"]) words.push_back("-i:" + port);
  } else {
    const auto paths = paths_among(cmdlet->posix, std::move(bound));
    words.insert(words.end(), paths.begin(), paths.end());
  }
  return words;
}

}  // namespace palms::shell

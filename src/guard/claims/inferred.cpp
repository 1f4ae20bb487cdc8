#include "guard/claims/inferred.hpp"

#include <algorithm>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string_view>

#include "base/text.hpp"
#include "guard/claims/glob.hpp"
#include "guard/claims/shell_paths.hpp"
#include "guard/workspace/paths.hpp"
#include "os/file.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "shell/unwrap.hpp"
#include "textdiff/diff.hpp"

namespace palms::guard {
namespace {

constexpr std::size_t most_script_bytes = std::size_t{256} << 10;
constexpr std::size_t most_scripts = 8;
constexpr std::size_t most_lookups = 20000;
constexpr std::size_t most_wildcard_words = 50;
constexpr std::size_t longest_name = 1024;

constexpr std::string_view shell_programs = "sh bash dash zsh ksh ash source .";

struct Interpreter {
  std::string_view names;
  std::string_view inline_letters;  // options after which no operand is a script
  std::string_view valued_options;
};

constexpr Interpreter interpreters[] = {
    {shell_programs, "cs", "-o -O -eo -euo -euxo -exo"},
    {"python pypy py", "c", "-W -X"},
    {"node nodejs tsx ts-node", "ep", "-r --require --import --loader"},
    {"perl ruby lua rscript julia", "eE", "-I"},
    {"php", "r", "-d"},
    {"deno bun pwsh powershell fish tclsh", "", ""}};

// The words that name the program which a command runs, and the script which that one reads.
std::vector<std::string> script_words(std::span<const std::string> words) {
  const auto launcher = shell::bare_program_name(words.front());
  const bool has_verb = words.size() > 2 && shell::is_listed(words[1], "run exec") &&
                        shell::is_listed(launcher, "uv poetry pipenv pdm bundle pnpm go deno bun");
  if (has_verb) {
    auto found = script_words(words.subspan(2));
    found.push_back(words[2]);
    return found;
  }
  if (launcher == "npx" && words.size() > 1 && words[1] != "npx")
    return script_words(words.subspan(1));
  std::vector<std::string> found;
  if (words.front().find('/') != std::string::npos) found.push_back(words.front());
  const auto program =
      launcher == "." ? launcher : launcher.substr(0, launcher.find_last_not_of("0123456789.") + 1);
  const auto* interpreter = std::ranges::find_if(
      interpreters, [&](const auto& known) { return shell::is_listed(program, known.names); });
  for (std::size_t at = 1; interpreter != std::end(interpreters) && at < words.size(); ++at) {
    const auto& word = words[at];
    if (word == "-m" && at + 1 < words.size()) {
      auto module = words[at + 1];
      std::ranges::replace(module, '.', '/');
      found.insert(found.end(), {module + ".py", module + "/__main__.py"});
      break;
    }
    if (!word.starts_with('-')) {
      found.push_back(word);
      break;
    }
    if (shell::is_listed(word, interpreter->valued_options)) {
      ++at;
    } else if (shell::is_listed(word, "- --eval --print") ||
               (!word.starts_with("--") &&
                interpreter->inline_letters.find(word.back()) != std::string_view::npos)) {
      break;
    }
  }
  return found;
}

// What could be a file's name in any language: bare words, and what stands between quotes.
std::set<std::string_view> names_in_text(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n\"'`()<>[]{},;:=|&\\";
  std::set<std::string_view> names;
  for (std::size_t at = 0; at < text.size();) {
    const auto end = std::min(text.find_first_of(separators, at), text.size());
    names.insert(text.substr(at, end - at));
    if (end < text.size() && (text[end] == '"' || text[end] == '\'')) {
      const auto rest = text.substr(end + 1, longest_name);
      names.insert(rest.substr(0, rest.find(text[end])));
    }
    at = end + 1;
  }
  return names;
}

class NameFinder {
 public:
  void read_contract(const task::Contract& contract) {
    std::set<std::string> folders{contract.cwd};
    read_commands(task::commands_of(contract), contract.cwd, folders);
    read_text(contract.script, folders);
    for (const auto& word : contract.command) read_text(word, folders);
    // Whole as well, since those after `sh -c SCRIPT` belong to none of the script's commands.
    for (const auto& word : contract.command | std::views::drop(1))
      add_path(os::join(contract.cwd, word));
    read_text(contract.stdin_text, folders);
    // After the command, whose own names must not be crowded out. Reading one may add more.
    for (std::size_t next = 0; next < scripts_.size();) read_script(Script(scripts_[next++]));
  }

  std::vector<std::string> files_in(const std::string& workspace) const {
    std::vector<std::string> files;
    for (const auto& file : files_) {
      if (is_inside(os::comparable(workspace), os::comparable(file)) &&
          std::ranges::count(scripts_, file, &Script::path) == 0) {
        files.push_back(file);
      }
    }
    return files;
  }

 private:
  struct Script {
    std::string path;
    std::string folder;  // where it runs
    bool by_shell = false;
  };

  std::optional<std::string> file_at(const std::string& path) {
    if (++lookups_ > most_lookups) return std::nullopt;
    const auto info = os::info_of(path);
    if (!info || info->kind != os::FileInfo::Kind::File) return std::nullopt;
    return os::real_path(path).value_or(path);
  }

  void add_path(const std::string& path) {
    if (auto file = file_at(path)) files_.insert(std::move(*file));
  }

  void add_word(const std::string& folder, const std::string& word) {
    if (word.size() > longest_name || lookups_ >= most_lookups) return;
    // A star alone is as often a product or the last arm of a `case`.
    if (has_wildcard(word) && (word == "*" || ++wildcard_words_ > most_wildcard_words)) return;
    for (const auto& path : paths_of_word(folder, word)) add_path(path);
  }

  void add_scripts(const std::string& folder, const std::vector<std::string>& words) {
    const bool by_shell = shell::is_listed(shell::bare_program_name(words.front()), shell_programs);
    for (const auto& word :
         script_words(std::span(words).first(std::min(words.size(), longest_name)))) {
      if (scripts_.size() >= most_scripts) return;
      const auto paths = paths_of_word(folder, word);
      const auto file = paths.empty() ? std::nullopt : file_at(paths.front());
      if (file && std::ranges::count(scripts_, *file, &Script::path) == 0)
        scripts_.push_back({*file, folder, by_shell});
    }
  }

  void read_commands(const std::vector<shell::SimpleCommand>& commands, const std::string& start,
                     std::set<std::string>& folders) {
    ShellFolder shell(start);
    for (const auto& command : shell::unwrapped(commands)) {
      if (lookups_ >= most_lookups) return;
      const auto folder = shell.visit(command);
      if (folders.size() < most_scripts) folders.insert(folder);
      for (const auto& word : command.redirected_to) add_word(folder, word);
      if (command.words.empty()) continue;
      add_scripts(folder, command.words);
      for (const auto& word : std::span(command.words).subspan(1)) add_word(folder, word);
      if (!os::is_absolute(command.words.front())) programs_.insert(command.words.front());
    }
  }

  void read_text(std::string_view text, const std::set<std::string>& folders) {
    for (auto name : names_in_text(text.substr(0, most_script_bytes))) {
      if (name.empty() || name.size() > longest_name || programs_.contains(name)) continue;
      if (name.find('\0') != std::string_view::npos) continue;
      if (os::is_absolute(name)) add_path(std::string(name));
      // What follows a computed folder, as in "$ROOT/a.py" or `${root}/a.py`.
      if (name.starts_with('$') || name.starts_with('/')) name.remove_prefix(name.find('/') + 1);
      for (const auto& folder : folders) add_path(os::join(folder, name));
    }
  }

  void read_script(const Script& script) {
    std::string bytes(most_script_bytes, '\0');
    const auto file = os::File::open(script.path, os::File::Mode::Read);
    bytes.resize(file ? file->read(bytes).value_or(0) : 0);
    const auto text = decode_text(bytes).value_or(bytes);
    if (textdiff::is_binary(text)) return;
    std::set<std::string> folders{script.folder, os::parent_of(script.path)};
    const auto first_line = trim(std::string_view(text).substr(0, text.find('\n')));
    if (script.by_shell || script.path.ends_with(".sh") ||
        (first_line.starts_with("#!") && first_line.find("sh") != std::string_view::npos)) {
      read_commands(shell::simple_commands(text), script.folder, folders);
    }
    read_text(text, folders);
  }

  std::set<std::string> files_;
  std::vector<Script> scripts_;
  std::set<std::string, std::less<>> programs_;  // `make` does not name a file called make
  std::size_t lookups_ = 0;
  std::size_t wildcard_words_ = 0;
};

}  // namespace

std::vector<std::string> files_named_by(const task::Contract& contract,
                                        const std::string& workspace) {
  NameFinder finder;
  finder.read_contract(contract);
  return finder.files_in(workspace);
}

}  // namespace palms::guard

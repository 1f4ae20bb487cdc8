#include "guard/claims/shell_writes.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "guard/claims/shell_paths.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "shell/unwrap.hpp"

namespace palms::guard {
namespace {

// A command's words, sorted as getopt would.
struct Invocation {
  std::map<std::string, std::string> options;  // by name, without dashes
  std::vector<std::string> operands;

  bool has(std::string_view names) const {
    return std::ranges::any_of(
        options, [&](const auto& option) { return shell::is_listed(option.first, names); });
  }
};

// `valued` options take the rest of their word or the next word, and `glued` ones only the rest.
Invocation invocation_of(std::span<const std::string> words, std::string_view valued,
                         std::string_view glued = {}) {
  Invocation call;
  bool options_ended = false;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const auto& word = words[at];
    const auto add = [&](const std::string& name, std::string value) {
      if (value.empty() && shell::is_listed(name, valued) && at + 1 < words.size())
        value = words[++at];
      call.options[name] = std::move(value);
    };
    if (options_ended || word.size() < 2 || word.front() != '-') {
      if (!word.empty()) call.operands.push_back(word);
    } else if (word == "--") {
      options_ended = true;
    } else if (word.starts_with("--")) {
      const auto end = std::min(word.find('='), word.size());
      add(word.substr(2, end - 2), word.substr(std::min(end + 1, word.size())));
    } else {
      for (std::size_t letter = 1; letter < word.size(); ++letter) {
        const auto name = word.substr(letter, 1);
        const bool takes_rest = shell::is_listed(name, valued) || shell::is_listed(name, glued);
        add(name, takes_rest ? word.substr(letter + 1) : "");
        if (takes_rest) break;
      }
    }
  }
  return call;
}

bool is_a_folder(const Result<os::FileInfo>& info) {
  return info && info->kind == os::FileInfo::Kind::Folder;
}

class WriteFinder {
 public:
  void read(const shell::SimpleCommand& command, const std::string& folder) {
    folder_ = folder;
    add_words(command.redirected_to);
    if (command.words.empty()) return;
    const auto& words = command.words;
    const auto program = shell::bare_program_name(words.front());
    if (program == "tee") {
      add_words(invocation_of(words, "").operands);
    } else if (shell::is_listed(program, "sed gsed")) {
      read_editor(invocation_of(words, "e f l expression file", "i I"), "e f expression file");
    } else if (program == "perl") {
      read_editor(invocation_of(words, "e E", "i M m F x"), "e E");
    } else if (shell::is_listed(program, "cp mv")) {
      read_transfer(invocation_of(words, "t S target-directory suffix"), program == "mv");
    }
  }

  // After read().
  void read_removals(std::span<const std::string> words) {
    if (words.size() > 1 && shell::bare_program_name(words[0]) == "git") words = words.subspan(1);
    const auto program = words.empty() ? "" : shell::bare_program_name(words[0]);
    if (program == "rm") add_words(invocation_of(words, "").operands);
    if (program == "mv") read_transfer(invocation_of(words, ""), true);
  }

  bool is_full() const { return looked_at_ >= most_paths_of_a_word; }
  std::vector<std::string> take() { return std::move(found_); }

 private:
  std::vector<std::string> expand(std::span<const std::string> words) const {
    std::vector<std::string> paths;
    for (const auto& word : words) {
      if (paths.size() >= most_paths_of_a_word) break;
      for (auto& path : paths_of_word(folder_, word)) paths.push_back(std::move(path));
    }
    return paths;
  }

  void add(const std::string& path) {
    if (is_full()) return;
    ++looked_at_;
    const auto info = os::info_of(path);
    if (!info || info->kind == os::FileInfo::Kind::File) found_.push_back(path);
  }

  void add_words(std::span<const std::string> words) {
    for (const auto& path : expand(words)) add(path);
  }

  void read_editor(const Invocation& call, std::string_view script_options) {
    if (!call.has("i in-place") || call.operands.empty()) return;
    add_words(std::span(call.operands).subspan(call.has(script_options) ? 0 : 1));
  }

  void read_transfer(Invocation call, bool moves) {
    auto destination = call.options["t"] + call.options["target-directory"];
    if (destination.empty() && call.operands.size() >= 2) {
      destination = call.operands.back();
      call.operands.pop_back();
    }
    if (destination.empty()) return;
    const auto targets = paths_of_word(folder_, destination);
    const auto target = targets.empty() ? std::string() : targets.back();
    const bool into = is_a_folder(os::info_of(target)) && !call.has("T no-target-directory");
    if (!into && !target.empty()) add(target);  // whatever the source is
    for (auto source : expand(call.operands)) {
      while (source.size() > 1 && source.ends_with('/')) source.pop_back();
      add_transfer(source, into ? os::join(target, os::file_name_of(source)) : target, moves);
    }
  }

  // `to` is empty when it is not known.
  void add_transfer(const std::string& from, const std::string& to, bool moves) {
    if (!to.empty()) add(to);
    if (moves) add(from);
    if ((to.empty() && !moves) || !is_a_folder(os::link_info_of(from))) return;
    for (const auto& name : os::names_in(from).value_or(std::vector<std::string>())) {
      if (is_full()) return;
      add_transfer(os::join(from, name), to.empty() ? to : os::join(to, name), moves);
    }
  }

  std::string folder_;
  std::vector<std::string> found_;
  std::size_t looked_at_ = 0;
};

}  // namespace

std::vector<std::string> files_written_by(std::string_view script, const std::string& folder,
                                          Removals removals) {
  ShellFolder shell(folder);
  WriteFinder finder;
  for (const auto& command : shell::unwrapped(shell::simple_commands(script))) {
    if (finder.is_full()) break;
    finder.read(command, shell.visit(command));
    if (removals == Removals::Included) finder.read_removals(command.words);
  }
  auto files = finder.take();
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

}  // namespace palms::guard

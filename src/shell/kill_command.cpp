#include "shell/kill_command.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "shell/unwrap.hpp"

namespace palms::shell {
namespace {

using Words = std::span<const std::string>;
using Kind = KillTarget::Kind;

// Linux cuts a process's name to this length.
constexpr std::size_t longest_process_name = 15;

bool sends_a_signal(std::string_view program, std::span<const std::string> arguments) {
  // To pkill, -s names a session, and -l and -L list no signals.
  const bool is_pkill = program == "pkill";
  const std::string_view signal_options = is_pkill ? "--signal" : "-s -n --signal";
  for (std::size_t i = 0; i < arguments.size() && arguments[i] != "--"; ++i) {
    const auto& word = arguments[i];
    if (is_listed(word, "-0 --signal=0 --list --table --help --version /?")) return false;
    if (!is_pkill && is_listed(word, "-s0 -l -L")) return false;
    if (is_listed(word, signal_options) && i + 1 < arguments.size() && arguments[i + 1] == "0")
      return false;
  }
  return true;
}

bool is_digits(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_computed(std::string_view word) {
  const auto dollar = word.find('$');  // at the end of a pattern it is an anchor
  return word == "{}" ||
         (dollar != std::string_view::npos && dollar + 1 < word.size() && word[dollar + 1] != '|');
}

// "-9", "-TERM" or "-SIGterm" without its dash, as Kills::signals has it. Empty for anything else.
std::string signal_in(std::string_view word) {
  if (is_digits(word)) return std::string(word);
  std::string name;
  for (const unsigned char letter : word) name += static_cast<char>(std::toupper(letter));
  if (name.starts_with("SIG")) name.erase(0, 3);
  return is_listed(name,
                   "HUP INT QUIT ABRT KILL USR1 USR2 SEGV PIPE ALRM TERM CHLD CONT STOP TSTP URG "
                   "WINCH INFO")
             ? "SIG" + name
             : "";
}

std::string exact_name_pattern(std::string_view name, std::size_t longest = longest_process_name) {
  std::string pattern = "^";
  const auto program = bare_program_name(name);
  for (const char letter : program.substr(0, longest)) {
    pattern += letter == '*' ? ".*"
               : std::isalnum(static_cast<unsigned char>(letter)) != 0
                   ? std::string{letter}
                   : std::string{'[', letter, ']'};
  }
  return "(?i)" + pattern + (program.size() < longest ? R"((\.exe)?$)" : "");
}

// A command's arguments, as getopt would sort them.
struct Options {
  std::string signal;
  std::map<std::string, std::string> given;  // by their letter or long name
  std::vector<std::string> operands;

  Options(Words words, std::string_view valued) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      if (word.size() < 2 || word[0] != '-') {
        operands.emplace_back(word);
      } else if (signal.empty() && !signal_in(word.substr(1)).empty()) {
        signal = signal_in(word.substr(1));
      } else if (const auto name = take(word, valued); !name.empty() && i + 1 < words.size()) {
        given[name] = words[++i];
      }
    }
  }

  bool has(std::string_view names) const { return find(names) != nullptr; }

  const std::string* find(std::string_view names) const {
    const auto found = std::ranges::find_if(
        given, [&](const auto& entry) { return is_listed(entry.first, names); });
    return found == given.end() ? nullptr : &found->second;
  }

 private:
  // Returns the name of an option whose value is the next word.
  std::string take(std::string_view word, std::string_view valued) {
    if (word.starts_with("--")) {
      const auto equals = word.find('=');
      const std::string name(word.substr(2, equals - 2));
      given[name] = equals == std::string_view::npos ? "" : word.substr(equals + 1);
      return equals == std::string_view::npos && is_listed(name, valued) ? name : "";
    }
    for (std::size_t at = 1; at < word.size(); ++at) {
      const std::string name(word.substr(at, 1));
      given[name] = word.substr(at + 1);
      if (is_listed(name, valued)) return at + 1 == word.size() ? name : "";
    }
    return {};
  }
};

class KillReader {
 public:
  Kills read(std::string_view script) {
    const auto commands = simple_commands(script);
    for (const auto& command : commands) {
      for (const auto& inner : unwrapped({command})) read_command(inner.words);
      for (const auto& path : command.read_from)
        sources_.push_back({Kind::PidFile, path, folders_});
    }
    if (!computes_pids_) return std::move(kills_);
    const bool own_jobs = lists_jobs_ || script.find("$!") != std::string_view::npos;
    kills_.unknown = kills_.unknown || (sources_.empty() && !own_jobs);
    kills_.targets.insert(kills_.targets.end(), sources_.begin(), sources_.end());
    return std::move(kills_);
  }

 private:
  void read_command(Words words) {
    if (words.empty()) return;
    const auto program = bare_program_name(words.front());
    const auto arguments = words.subspan(1);
    const bool kills = is_listed(program, "kill pkill killall taskkill stop-process") ||
                       (program == "fuser" && Options(arguments, "n").has("k kill"));
    if (kills && sends_a_signal(program, arguments)) {
      if (kills_.signals.empty()) kills_.come_first = !did_other_work_;
      kills_.signals.push_back(read_kill(program, arguments));
    } else if (!read_search(program, arguments)) {
      did_other_work_ = true;
    }
  }

  // Returns its signal.
  std::string read_kill(std::string_view program, Words arguments) {
    std::string signal;
    if (program == "kill") {
      signal = read_plain_kill(arguments);
    } else if (program == "pkill") {
      signal = read_pattern(arguments, kills_.targets);
    } else if (program == "killall") {
      const Options options(arguments, "s signal u user o y n");
      for (const auto& name : options.operands)
        add(kills_.targets, Kind::Name,
            options.has("r regexp") || is_computed(name) ? name : exact_name_pattern(name),
            is_computed(name));
      signal = options.has("s signal") ? signal_in(*options.find("s signal")) : options.signal;
    } else if (program == "fuser") {
      const Options options(arguments, "n");
      read_ports(options.operands, kills_.targets);
      return options.signal.empty() ? "SIGKILL" : options.signal;
    } else {
      return read_windows_kill(program, arguments);
    }
    return signal.empty() ? "SIGTERM" : signal;
  }

  std::string read_plain_kill(Words arguments) {
    std::string signal;
    bool named_any = false;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const auto& word = arguments[i];
      if (is_listed(word, "-s -n --signal") && i + 1 < arguments.size()) {
        signal = signal_in(arguments[++i]);
      } else if (i == 0 && word.starts_with('-') && word != "--") {
        signal = signal_in(word.substr(1));
      } else if (word != "--") {
        named_any = true;
        if (word.starts_with('%') || is_listed(word, "$$ $! 0 $BASHPID")) continue;
        kills_.unknown = kills_.unknown || word == "-1";  // every process
        const bool group = word.starts_with('-');
        add(kills_.targets, group ? Kind::Group : Kind::Pid, word.substr(group ? 1 : 0),
            !is_digits(word.substr(group ? 1 : 0)));
      }
    }
    computes_pids_ = computes_pids_ || !named_any;  // xargs adds them
    return signal;
  }

  std::string read_windows_kill(std::string_view program, Words arguments) {
    const auto has = [&](std::string_view options) {
      return std::ranges::any_of(
          arguments, [&](const auto& word) { return is_listed(lower_ascii(word), options); });
    };
    if (!has("/s //s -s") && !read_windows_targets(arguments, kills_.targets))  // /s: another host
      computes_pids_ = true;
    return program == "taskkill" && has("/f //f -f") ? "TASKKILL" : "SIGKILL";
  }

  // Of taskkill, Stop-Process and Get-Process. Returns whether they name any process.
  bool read_windows_targets(Words arguments, std::vector<KillTarget>& targets) {
    std::vector<std::pair<bool, std::string>> named;  // by id or not
    for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
      auto option = lower_ascii(arguments[i]);
      std::string_view values = arguments[i + 1];
      if (is_listed(option, "/fi //fi -fi")) {
        const auto filter = split(values, ' ');
        if (filter.size() != 3 || lower_ascii(filter[1]) != "eq") return false;
        option = lower_ascii(filter[0]);
        values = filter[2];
        if (!is_listed(option, "pid imagename")) return false;  // it picks in some other way
      }
      const bool by_id = is_listed(option, "/pid //pid -pid -id pid");
      if (!by_id && !is_listed(option, "/im //im -im -name -processname imagename")) continue;
      for (const auto value : split(values, ',')) named.emplace_back(by_id, value);
    }
    for (const auto& [by_id, value] : named) {
      add(targets, by_id ? Kind::Pid : Kind::Name,
          by_id ? value : exact_name_pattern(value, std::string::npos),
          by_id ? !is_digits(value) : is_computed(value));
    }
    return !named.empty();
  }

  // pkill and pgrep. Returns the signal.
  std::string read_pattern(Words arguments, std::vector<KillTarget>& targets) {
    const Options options(
        arguments,
        "F pidfile P parent g pgroup s session u euid U uid G group t terminal d delimiter signal");
    // It picks among the matches, or turns them round.
    const bool narrowed = options.has("n newest o oldest v inverse");
    if (const auto* path = options.find("F pidfile")) {
      targets.push_back({Kind::PidFile, *path, folders_});
    } else if (!options.operands.empty() && !narrowed) {
      const auto& pattern = options.operands.front();
      const auto whole = options.has("x exact") ? "^(?:" + pattern + ")$" : pattern;
      add(targets, options.has("f full") ? Kind::CommandLine : Kind::Name,
          (options.has("i ignore-case") ? "(?i)" : "") + whole, is_computed(pattern));
    } else if (const auto* parent = options.find("P parent"); parent != nullptr && !narrowed) {
      if (*parent != "$$") add(targets, Kind::Parent, *parent, is_computed(*parent));
    } else if (const auto* set = options.find("g pgroup s session"); set != nullptr && !narrowed) {
      add(targets, options.has("g pgroup") ? Kind::Group : Kind::Session, *set, is_computed(*set));
    } else {
      kills_.unknown = true;
    }
    return options.has("signal") ? signal_in(*options.find("signal")) : options.signal;
  }

  // From ":3000", "tcp:3000", "-ti:3000" and "3000/tcp".
  static void read_ports(Words words, std::vector<KillTarget>& targets) {
    for (const std::string_view word : words) {
      if (word.find(':') == std::string_view::npos && !word.ends_with("/tcp")) continue;
      for (const auto port : split(word.substr(word.rfind(':') + 1), ',')) {
        const auto number = port.substr(0, port.find('/'));
        if (is_digits(number) || is_computed(number))
          targets.push_back({Kind::Port, std::string(number)});
      }
    }
  }

  // A command that finds pids, or that takes no time. Returns whether it is one.
  bool read_search(std::string_view program, Words arguments) {
    const bool after_ps = std::exchange(after_ps_, program == "ps");
    const Options options(arguments, "n c");
    if (program == "pgrep") {
      read_pattern(arguments, sources_);
    } else if (program == "get-process") {
      read_windows_targets(arguments, sources_);
    } else if (program == "pidof") {
      for (const auto& name : options.operands)
        sources_.push_back({Kind::Name, exact_name_pattern(name)});
    } else if (is_listed(program, "lsof fuser findstr select-string")) {
      read_ports(arguments, sources_);
    } else if (is_listed(program, "cat head tail")) {
      for (const auto& path : options.operands) sources_.push_back({Kind::PidFile, path, folders_});
    } else if (after_ps && is_listed(program, "grep egrep")) {
      const Options grep(arguments, "");
      after_ps_ = grep.has("v");
      if (!after_ps_ && !grep.operands.empty())
        sources_.push_back(
            {Kind::CommandLine, (grep.has("i") ? "(?i)" : "") + grep.operands.front()});
    } else if (program == "cd") {
      folders_.push_back(options.operands.empty() ? "~" : options.operands.front());
    } else if (program == "jobs") {
      lists_jobs_ = true;
    } else {
      return is_listed(program, "ps grep awk cut tr for read echo");
    }
    return true;
  }

  void add(std::vector<KillTarget>& targets, Kind kind, std::string text, bool computed) {
    if (!computed) return targets.push_back({kind, std::move(text)});
    if (&targets == &kills_.targets) computes_pids_ = true;
  }

  Kills kills_;
  std::vector<KillTarget> sources_;  // where a computed pid may come from
  std::vector<std::string> folders_;
  bool computes_pids_ = false;
  bool lists_jobs_ = false;
  bool after_ps_ = false;
  bool did_other_work_ = false;
};

}  // namespace

Kills kills_in(std::string_view script) {
  return KillReader().read(script);
}

bool runs_kill(std::string_view script) {
  return !kills_in(script).signals.empty();
}

}  // namespace palms::shell

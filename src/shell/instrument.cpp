#include "shell/instrument.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "shell/probes.hpp"
#include "shell/programs.hpp"
#include "shell/script.hpp"

namespace palms::shell {
namespace {

using Form = Command::Form;

std::size_t offset_in(std::string_view whole, std::string_view part) {
  return static_cast<std::size_t>(part.data() - whole.data());
}

// Where a command stands.
struct Place {
  bool handled = false;     // the script deals with its failure
  bool asks = false;        // "&&" follows it
  bool repeated = false;    // in a loop
  bool piped = false;       // inside a stage that writes into a pipe
  bool redirected = false;  // its output is not the script's
  bool in_function = false;
};

class Instrumenter {
 public:
  Instrumenter(std::string_view script, Dialect dialect, const List& tree)
      : script_(script), dialect_(dialect), tree_(tree) {
    for_each_command(tree, [this](const Command& command) { survey(command); });
    count_hidden_uses();
  }

  // It traces its own commands or text in a way that the probes cannot hide from.
  bool would_notice() const {
    return notices_ || mentions("BASH_XTRACEFD") || mentions("EXECUTION_STRING") ||
           (reads_codes_ && traps_errors_);
  }

  Instrumented run() {
    add_list(tree_, {});
    add_functions();
    if (steps_.empty()) return {std::string(script_)};
    // One "&&" list stays one, so that the shell still becomes its last command.
    const bool one_list = tree_.size() == 1 && !tree_[0].background;
    insertions_.insert(insertions_.begin(), {start_of(tree_[0].pipelines[0].text),
                                             calls_.load() + (one_list ? " && " : "; ")});
    std::map<std::size_t, std::string> by_place;
    for (const auto& [at, text] : insertions_) by_place[at] += text;
    Instrumented result{.steps = std::move(steps_), .copies_output = copies_};
    std::size_t done = 0;
    for (const auto& [at, text] : by_place) {
      result.script.append(script_.substr(done, at - done)).append(text);
      done = at;
    }
    result.script.append(script_.substr(done));
    return result;
  }

 private:
  struct Insertion {
    std::size_t at;
    std::string text;
  };

  // A function's body gets probes only when every call of it is a step whose failure counts.
  struct Function {
    std::vector<const Command*> definitions;
    std::size_t uses = 0;  // that are not yet known to be such steps
    std::vector<std::pair<std::size_t, std::size_t>> calls;  // by step and stage
    Place place{.in_function = true};
    std::optional<bool> works;
    bool done = false;
  };

  bool mentions(std::string_view text) const { return script_.find(text) != script_.npos; }

  void survey(const Command& command) {
    if (command.form == Form::Definition)
      functions_[command.words[0].value].definitions.push_back(&command);
    const auto name = name_of(command);
    if (name.empty()) return;
    ++functions_[std::string(name)].uses;
    if (name == "exec" && command.redirects_output) redirects_itself_ = true;
    for (const auto& word : command.words) {
      const auto& value = word.value;
      const auto has_option = [&](char letter) {
        return value.starts_with('-') && value.find(letter) != std::string::npos;
      };
      if (is_listed(name, "set setopt")) {
        exits_on_error_ |= has_option('e') || is_listed(value, "errexit err_exit");
        notices_ |= has_option('v') || value == "verbose" ||
                    (calls_.avoids_groups() && (has_option('x') || value == "xtrace"));
        shares_functions_ |= has_option('a') || value == "allexport";
      } else if (name == "trap") {
        traps_errors_ |= is_listed(value, "ERR ZERR");
        notices_ |=
            is_listed(value, "DEBUG RETURN") || (value == "EXIT" && mentions("BASH_COMMAND"));
      }
      shares_functions_ |= is_listed(name, "declare typeset export") && has_option('f');
      if (is_listed(name, "trap eval type which functions") && &word != command.words.data())
        for (const auto& inner : simple_commands(value)) {
          if (!inner.words.empty()) ++functions_[inner.words[0]].uses;
        }
    }
  }

  // The tree leaves out some places where a command can stand, such as backquotes.
  void count_hidden_uses() {
    const auto defined = [](const auto& entry) { return !entry.second.definitions.empty(); };
    if (std::ranges::none_of(functions_, defined)) return;
    std::map<std::string, std::size_t> counts;
    for (const auto& command : simple_commands(script_)) {
      if (!command.words.empty()) ++counts[command.words[0]];
    }
    for (auto& [name, function] : functions_) {
      const auto headings = std::ranges::count_if(
          function.definitions,
          [&](const Command* definition) { return definition->text.starts_with(name); });
      function.uses = std::max(function.uses + headings, counts[name]) - headings;
    }
  }

  Function* function_called(const Command& command) {
    const auto found = functions_.find(name_of(command));
    return found == functions_.end() || found->second.definitions.empty() ? nullptr
                                                                          : &found->second;
  }

  // Whether it starts a program that is work.
  bool has_work(Function& function) {
    if (function.works) return *function.works;
    function.works = false;  // for a call of itself
    bool found = false;
    for_each_command(function.definitions.back()->bodies[0], [&](const Command& command) {
      if (command.form != Form::Simple) return;
      auto* called = function_called(command);
      const auto traits = traits_of(command);
      found |= called != nullptr ? has_work(*called)
                                 : traits.stage.role == Role::Work && !traits.builtin;
    });
    function.works = found;
    return found;
  }

  Traits traits_in_script(const Command& command) {
    if (auto* function = function_called(command)) {
      const auto& definition = *function->definitions.back();
      const bool works = has_work(*function);
      return {.stage = {.command = traits_of(command).stage.command,
                        .role = works ? Role::Work : Role::Setup,
                        .answer = ends_in_question(definition) ? 1 : 0},
              .builtin = !works};
    }
    if (command.bodies.empty()) return traits_of(command);
    return {.stage = {.command = std::string(command.text),
                      .role = Role::Setup,
                      .answer = ends_in_question(command) ? 1 : 0}};
  }

  void add_list(const List& list, Place place) {
    for (const auto& item : list) {
      if (!item.background) add_and_or(item, place);
    }
  }

  void add_and_or(const AndOr& item, Place outer) {
    const auto& lines = item.pipelines;
    std::size_t handled_before = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (lines[i].after_or && !gives_up(lines[i].stages.back())) handled_before = i;
    }
    std::vector<std::size_t> firsts;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      firsts.push_back(steps_.size());
      auto place = outer;
      place.handled |= i < handled_before || lines[i].negated;
      place.asks = i + 1 < lines.size();
      add_pipeline(item, lines[i], place);
    }
    for (std::size_t i = 1; i < lines.size(); ++i) {
      for (auto step = firsts[i - 1]; step < firsts[i]; ++step)
        steps_[step].dependents.emplace_back(firsts[i], steps_.size());
    }
  }

  void add_pipeline(const AndOr& item, const Pipeline& line, Place place) {
    const auto& stages = line.stages;
    if (stages[0].form == Form::Definition) return;
    std::vector<Traits> traits;
    traits.reserve(stages.size());
    for (const auto& command : stages) traits.push_back(traits_in_script(command));
    const auto opening = insertions_.size();
    insertions_.push_back({start_of(line.text), ""});
    for (const auto& command : stages) add_inner_steps(command, place_of(command, line, place));

    const bool is_last = &item == &tree_.back() && &line == &item.pipelines.back();
    const bool watched = is_worth_watching(item, line, traits, place);
    for (const auto& command : stages) note_call(item, line, command, place, watched);
    if (!watched) return;
    const auto number = steps_.size();
    steps_.push_back(step_for(line, traits, place));
    const bool alone = stages.size() == 1 && stages[0].form == Form::Simple && !line.timed;
    const bool never_returns = alone && is_listed(name_of(stages[0]), "exit exec return");
    if (alone && is_last && !reads_codes_) {
      // Nothing may follow it: the shell becomes this command, and a crash of it is then seen.
      const auto* joint = item.pipelines.size() == 1 ? "; " : line.after_or ? " || " : " && ";
      insertions_[opening].text = calls_.began(number, joint);
      return;
    }
    const bool may_end_shell =
        never_returns || (exits_on_error_ && !place.handled && !reads_codes_);
    // A group would make zsh forget the codes of the stages.
    const bool grouped = item.pipelines.size() > 1;
    insertions_[opening].text =
        (grouped ? "{ " : "") + (may_end_shell ? calls_.began(number, "; ") : "");
    const auto copy_at = add_pipe_helpers(line, traits, place, number);
    auto closing = "; " + calls_.ended(number);
    if (reads_codes_ && stages.size() > 1)
      closing += "; " + calls_.repeat_codes(stages.size(), copy_at);
    insertions_.push_back({end_of(line.text), closing + (grouped ? "; }" : "")});
  }

  std::size_t start_of(std::string_view part) const { return offset_in(script_, part); }
  std::size_t end_of(std::string_view part) const { return start_of(part) + part.size(); }

  static Place place_of(const Command& command, const Pipeline& line, Place place) {
    const bool writes_to_pipe = &command != &line.stages.back();
    place.piped |= writes_to_pipe;
    place.redirected |= writes_to_pipe || command.redirects_output;
    place.repeated |= command.form == Form::Loop;
    return place;
  }

  void add_inner_steps(const Command& command, Place place) {
    auto tested = place;
    tested.handled = true;
    for (const auto& condition : command.conditions) add_list(condition, tested);
    for (const auto& body : command.bodies) add_list(body, place);
  }

  bool is_worth_watching(const AndOr& item, const Pipeline& line, const std::vector<Traits>& traits,
                         Place place) const {
    if (line.negated) return false;
    if (calls_.avoids_groups() && item.pipelines.size() > 1 && reads_last_argument(line.text))
      return false;
    if (traits.size() > 1)
      return !reads_codes_ || dialect_ != Dialect::Zsh || item.pipelines.size() == 1;
    const auto& command = line.stages[0];
    const auto& stage = traits[0].stage;
    if (accepts(command)) return !place.handled && (!place.repeated || name_of(command) == "exit");
    // In zsh these leave the codes of the pipeline before them in place.
    if (reads_codes_ && dialect_ == Dialect::Zsh && command.words.empty()) return false;
    // The steps inside a compound command speak for it, unless it has a shell of its own to end.
    if (!command.bodies.empty())
      return command.form == Form::Subshell && !place.handled && !reads_codes_;
    if (stage.role == Role::Silent || (traits[0].builtin && place.repeated)) return false;
    if (traits[0].builtin && stage.role == Role::Work &&
        (place.handled || (place.asks && stage.answer != 0)))
      return false;
    if (place.handled) return stage.role == Role::Work && name_of(command) != "false";
    return tree_.size() > 1 || tree_[0].pipelines.size() > 1 || &item != tree_.data();
  }

  static Step step_for(const Pipeline& line, const std::vector<Traits>& traits, Place place) {
    Step step{.handled = place.handled,
              .piped = place.piped,
              .in_function = place.in_function,
              .accepts = line.stages.size() == 1 && accepts(line.stages[0])};
    for (const auto& each : traits) step.stages.push_back(each.stage);
    // By itself, as in `diff a b; echo done`, a question is a check that can fail.
    const bool checks =
        traits.size() == 1 && !place.asks && !place.piped && line.stages[0].bodies.empty();
    if (checks &&
        (traits[0].stage.role == Role::Report || is_listed(name_of(line.stages[0]), "[ test") ||
         line.stages[0].form == Form::Test))
      step.stages[0].answer = 0;
    return step;
  }

  void note_call(const AndOr& item, const Pipeline& line, const Command& command, Place outer,
                 bool watched) {
    auto* function = function_called(command);
    if (function == nullptr) return;
    const auto place = place_of(command, line, outer);
    const bool follows_pipe = std::any_of(
        item.pipelines.data(), &line, [](const auto& other) { return other.stages.size() > 1; });
    if (place.handled || follows_pipe) return;
    --function->uses;
    function->place.repeated |= place.repeated;
    function->place.piped |= place.piped;
    function->place.redirected |= place.redirected;
    if (watched) function->calls.emplace_back(steps_.size(), &command - line.stages.data());
  }

  // A function can be done once all its callers are.
  void add_functions() {
    for (bool progress = !shares_functions_; std::exchange(progress, false);) {
      for (auto& [name, function] : functions_) {
        if (function.uses > 0 || std::exchange(function.done, true)) continue;
        for (const auto* definition : function.definitions) {
          const auto& line = definition->bodies[0][0].pipelines[0];
          add_inner_steps(line.stages[0], place_of(line.stages[0], line, function.place));
        }
        for (const auto& [step, stage] : function.calls) {
          steps_[step].calls_function = true;
          steps_[step].stages[stage].role = Role::Setup;
        }
        progress = true;
      }
    }
  }

  // The stage before which the work's output is to be copied, if a closing tail holds it back. It
  // is never before a filter that rewrites lines, which may be there to hide something.
  std::optional<std::size_t> place_of_copy(const Pipeline& line, const std::vector<Traits>& traits,
                                           Place place) const {
    if (place.redirected || redirects_itself_) return std::nullopt;
    auto at = traits.size();
    bool has_tail = false;
    for (; at > 1 && !line.stages[at - 1].redirects_output; --at) {
      const auto& filter = traits[at - 1];
      if (!filter.selects && (has_tail || name_of(line.stages[at - 1]) != "head")) break;
      has_tail |= filter.is_tail;
    }
    const auto is_work = [](const Traits& each) { return each.stage.role >= Role::Setup; };
    if (!has_tail || std::ranges::none_of(std::span(traits).first(at), is_work))
      return std::nullopt;
    return at;
  }

  std::optional<std::size_t> add_pipe_helpers(const Pipeline& line,
                                              const std::vector<Traits>& traits, Place place,
                                              std::size_t number) {
    const auto copy_at = place_of_copy(line, traits, place);
    bool work_writes = false;
    for (std::size_t i = 0; i < traits.size(); ++i) {
      const auto text = line.stages[i].text;
      if (copy_at == i) insertions_.push_back({start_of(text), probe::Calls::copy() + " | "});
      if (traits[i].quits_early && work_writes && !place.handled) {
        // Only zsh runs a last stage in the script's own shell, where `set -e` must see it fail.
        const bool in_this_shell = dialect_ == Dialect::Zsh && i + 1 == traits.size();
        insertions_.push_back({start_of(text), "{ "});
        insertions_.push_back({end_of(text), fmt::format("{}{}; }}", in_this_shell ? "; " : " && ",
                                                         calls_.drain(number, i))});
      }
      work_writes =
          !traits[i].stage.reads_all && (work_writes || traits[i].stage.role >= Role::Setup);
    }
    steps_[number].copy_before = copy_at;
    copies_ |= copy_at.has_value();
    return copy_at;
  }

  std::string_view script_;
  Dialect dialect_;
  const List& tree_;
  std::map<std::string, Function, std::less<>> functions_;
  bool reads_codes_ = mentions(dialect_ == Dialect::Zsh ? "pipestatus" : "PIPESTATUS");
  probe::Calls calls_{dialect_, reads_last_argument(script_)};
  bool exits_on_error_ = false;
  bool traps_errors_ = false;
  bool redirects_itself_ = false;
  bool shares_functions_ = false;  // their text may reach a shell that has no probes
  bool notices_ = false;
  bool copies_ = false;
  std::vector<Step> steps_;
  std::vector<Insertion> insertions_;
};

}  // namespace

std::optional<Instrumented> instrument(std::string_view script, Dialect dialect) {
  const auto tree = parse(script, dialect);
  if (!tree) return std::nullopt;
  Instrumenter instrumenter(script, dialect, *tree);
  if (instrumenter.would_notice()) return std::nullopt;
  return instrumenter.run();
}

std::optional<Instrumented> instrument_wrapped(std::string_view wrapper, Dialect dialect) {
  const auto tree = parse(wrapper, dialect);
  if (!tree || tree->empty() || tree->back().pipelines.size() < 2 ||
      !tree->back().pipelines.back().text.starts_with("pwd -P >"))
    return instrument(wrapper, dialect);
  const auto& eval = tree->back().pipelines.rbegin()[1].stages.back();
  if (name_of(eval) != "eval" || eval.words.size() < 2) return std::nullopt;
  const auto words = std::span(eval.words).subspan(1);
  if (std::ranges::any_of(words, &Word::expands)) return std::nullopt;
  std::string command;
  for (const auto& word : words) command.append(command.empty() ? "" : " ").append(word.value);
  auto result = instrument(command, dialect);
  if (!result) return std::nullopt;
  const auto last = words.back().text;
  result->script = fmt::format("{}{}{}", wrapper.substr(0, offset_in(wrapper, words[0].text)),
                               shell_quote(result->script),
                               wrapper.substr(offset_in(wrapper, last) + last.size()));
  return result;
}

}  // namespace palms::shell

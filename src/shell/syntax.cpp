#include "shell/syntax.hpp"

#include <algorithm>
#include <utility>

#include "shell/script.hpp"
#include "shell/word_reader.hpp"

namespace palms::shell {
namespace {

constexpr int most_commands = 50'000;

class Parser final : WordReader {
 public:
  using WordReader::WordReader;

  List script() {
    auto all = list();
    require(text_.empty());
    return all;
  }

 private:
  bool at_end_of_list() {
    skip_lines();
    return text_.empty() || text_.starts_with(')') || text_.starts_with(";;") ||
           text_.starts_with(";&") || is_listed(next_word(), "then elif else fi do done esac }");
  }

  List list() override {
    require(++depth_ <= deepest_nesting);
    List all;
    while (!at_end_of_list()) {
      auto& item = all.emplace_back(and_or());
      if (text_.starts_with(";;") || text_.starts_with(";&")) break;
      require(!text_.starts_with("&!"));
      item.background = skip("&");
      if (!item.background && !skip(";") && !text_.starts_with('\n')) break;
    }
    --depth_;
    return all;
  }

  List list_through(std::string_view keyword) {
    auto all = list();
    require(!all.empty() && accept(keyword));
    return all;
  }

  AndOr and_or() {
    AndOr item;
    for (bool after_or = false;; skip_lines()) {
      item.pipelines.emplace_back(pipeline()).after_or = after_or;
      after_or = skip("||");
      if (!after_or && !skip("&&")) return item;
    }
  }

  Pipeline pipeline() {
    Pipeline line;
    const char* start = text_.data();
    line.timed = accept("time");
    if (line.timed) accept("-p");
    line.negated = accept("!");
    for (;; skip_lines()) {
      line.stages.push_back(command());
      line.text = {start, end_};
      skip_blanks();
      if (text_.starts_with("||") || !(skip("|&") || skip("|"))) return line;
    }
  }

  Command command() {
    require(++depth_ <= deepest_nesting && ++commands_ <= most_commands);
    skip_blanks();
    const char* start = text_.data();
    Command read;
    if (compound(read)) {
      while (redirection(read)) {
      }
    } else {
      simple(read);
    }
    read.text = {start, end_};
    --depth_;
    return read;
  }

  bool compound(Command& read) {
    using enum Command::Form;
    if (text_.starts_with("((")) {
      read.form = Arithmetic;
      arithmetic();
    } else if (skip("(")) {
      read.form = Subshell;
      require(!read.bodies.emplace_back(list()).empty());
      close_parenthesis();
    } else if (accept("{")) {
      read.form = Group;
      read.bodies.push_back(list_through("}"));
    } else if (accept("[[")) {
      read.form = Test;
      test();
    } else if (accept("if")) {
      read.form = Branch;
      branches(read);
    } else if (accept("case")) {
      read.form = Branch;
      cases(read);
    } else if (accept("while") || accept("until")) {
      read.form = Loop;
      read.conditions.push_back(list_through("do"));
      read.bodies.push_back(list_through("done"));
    } else if (accept("for") || accept("select")) {
      read.form = Loop;
      loop_head();
      read.bodies.push_back(list_through("done"));
    } else if (accept("function")) {
      read.words.push_back(word());
      definition(read);
    }
    return read.form != Simple;
  }

  void arithmetic() {
    Word ignored;
    take();
    balanced(ignored);
    close_parenthesis();
  }

  void test() {
    for (skip_lines(); !accept("]]"); skip_lines()) at_word() ? void(word()) : void(take());
  }

  void branches(Command& read) {
    do {
      read.conditions.push_back(list_through("then"));
      require(!read.bodies.emplace_back(list()).empty());
    } while (accept("elif"));
    if (accept("else")) require(!read.bodies.emplace_back(list()).empty());
    require(accept("fi"));
  }

  void cases(Command& read) {
    word();
    skip_lines();
    require(accept("in"));
    for (skip_lines(); !accept("esac"); skip_lines()) {
      skip("(");
      do {
        word();
        skip_blanks();
      } while (skip("|"));
      close_parenthesis();
      read.bodies.push_back(list());
      require(skip(";;&") || skip(";;") || skip(";&") || next_word() == "esac");
    }
  }

  void loop_head() {
    skip_blanks();
    if (text_.starts_with("((")) arithmetic();
    while (at_word() && next_word() != "do") word();
    skip(";");
    skip_lines();
    require(accept("do"));
  }

  void definition(Command& read) {
    read.form = Command::Form::Definition;
    skip_blanks();
    if (skip("(")) {
      skip_blanks();
      close_parenthesis();
    }
    skip_lines();
    auto body = command();
    require(body.form != Command::Form::Simple);
    auto& line = read.bodies.emplace_back().emplace_back().pipelines.emplace_back();
    line.text = body.text;
    line.stages.push_back(std::move(body));
  }

  void simple(Command& read) {
    const char* start = text_.data();
    while (true) {
      if (redirection(read)) continue;
      if (!at_word()) break;
      auto next = word();
      const bool first = read.words.empty();
      const bool assignment = first && assigns(next.text);
      if (first && !assignment) check_name(next.text);
      // zsh closes a group at any such word.
      require(dialect_ != Dialect::Zsh || !next.text.ends_with('}') ||
              next.text.find('{') != std::string_view::npos);
      (assignment ? read.assignments : read.words).push_back(std::move(next));
    }
    require(end_ > start);
    if (read.words.size() == 1 && read.assignments.empty() && text_.starts_with('('))
      definition(read);
  }

  // An alias can stand for any piece of syntax.
  static void check_name(std::string_view name) {
    require(
        !is_listed(name, "then elif else fi do done esac in } ]] ! alias coproc foreach repeat") &&
        !name.starts_with('{') &&
        (name == "[" || std::ranges::count(name, '[') == std::ranges::count(name, ']')));
  }

  int commands_ = 0;
};

}  // namespace

std::optional<List> parse(std::string_view script, Dialect dialect) {
  try {
    return Parser(script, dialect).script();
  } catch (const NotUnderstood&) {
    return std::nullopt;
  }
}

void for_each_command(const List& list, const std::function<void(const Command&)>& visit) {
  for (const auto& item : list) {
    for (const auto& line : item.pipelines) {
      for (const auto& command : line.stages) {
        visit(command);
        for (const auto& inner : command.conditions) for_each_command(inner, visit);
        for (const auto& inner : command.bodies) for_each_command(inner, visit);
        for (const auto& word : command.assignments) for_each_command(word.substituted, visit);
        for (const auto& word : command.words) for_each_command(word.substituted, visit);
      }
    }
  }
}

}  // namespace palms::shell

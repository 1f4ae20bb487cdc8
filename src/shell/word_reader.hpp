// The lower half of the parser in syntax.cpp: blanks, words, redirections and here-documents.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "shell/syntax.hpp"

namespace palms::shell {

// Never leaves parse().
struct NotUnderstood : std::exception {};

class WordReader {
 public:
  WordReader(std::string_view script, Dialect dialect);
  virtual ~WordReader() = default;

 protected:
  static constexpr int deepest_nesting = 100;

  static void require(bool understood);
  static bool assigns(std::string_view word);

  // Reads commands up to whatever closes them. A word can hold some.
  virtual List list() = 0;

  char take();
  bool skip(std::string_view letters);
  std::string_view since(const char* start) const;
  void skip_blanks();
  void skip_lines();
  std::string_view next_word();
  bool accept(std::string_view keyword);
  void close_parenthesis();
  bool at_word();
  Word word();
  void balanced(Word& word);
  bool redirection(Command& command);

  std::string_view text_;  // what is left
  const char* end_;        // of the last word or closing sign
  Dialect dialect_;
  int depth_ = 0;

 private:
  struct HereDocument {
    std::string delimiter;
    bool strips_tabs;
    bool quoted;
  };

  std::string_view take_through(char end);
  void skip_body(const HereDocument& document);
  bool at_process_substitution() const;
  bool takes_parentheses(std::string_view before) const;
  void unquoted_part(Word& word);
  void quoted_part(Word& word);
  bool expansion(Word& word, bool in_quotes);
  void parameter_part(Word& word, bool in_quotes);
  void substitution(Word& word);

  bool has_glob_groups_;
  std::vector<HereDocument> pending_;  // their bodies start on the next line
};

}  // namespace palms::shell

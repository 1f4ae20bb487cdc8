#include "cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "cli/layout.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t verb_indent = 12;
constexpr std::size_t flag_indent = 30;

class HelpPage {
 public:
  explicit HelpPage(const Style& style)
      : style_(style), columns_(std::clamp<std::size_t>(style.columns.value_or(80), 50, 100)) {}

  void heading(std::string_view title) {
    text_ += fmt::format("{}{}\n", text_.empty() ? "" : "\n", style_.paint(Tone::Strong, title));
  }

  void paragraphs(std::string_view prose) {
    for (const auto paragraph : split(prose, '\n')) {
      if (!text_.empty()) text_ += '\n';
      for (const auto& part : wrap(paragraph, columns_)) text_ += part + "\n";
    }
  }

  void line(std::string_view content) { text_ += fmt::format("  {}\n", content); }

  // A term that is too long for its column has a line of its own.
  void entry(std::string_view term, std::string_view meaning, std::size_t indent) {
    auto lead = fmt::format("  {}", term);
    if (width_of(lead) + 2 > indent) {
      line(term);
      lead.clear();
    }
    for (const auto& part : wrap(meaning, columns_ - indent)) {
      text_ += pad(lead, indent) + part + "\n";
      lead.clear();
    }
  }

  void examples(const std::vector<Example>& all) {
    if (!all.empty()) heading("Examples");
    for (const auto& example : all) {
      line(style_.paint(Tone::Faint, fmt::format("# {}", example.purpose)));
      line(example.command);
    }
  }

  const std::string& text() const { return text_; }

 private:
  Style style_;
  std::size_t columns_;
  std::string text_;
};

std::string term_of(const Flag& flag) {
  const auto letter = flag.letter == 0 ? "" : fmt::format("-{}, ", flag.letter);
  return fmt::format("{}--{}{}{}", letter, flag.name, flag.value.empty() ? "" : " ", flag.value);
}

}  // namespace

std::string overview_help(const Style& style) {
  HelpPage page(style);
  page.paragraphs("PALMS runs a command under a contract and reports, once, how it really ended.");
  page.heading("Usage");
  page.line("palms COMMAND [flags]");
  page.line("palms --version");
  page.heading("Commands");
  for (const auto& verb : all_verbs()) page.entry(verb.name, verb.summary, verb_indent);
  page.examples({{"palms run --max-duration 10m -- cargo build", "Build, with a deadline"},
                 {"palms start --task-id tests -- npm test", "Start now and ask later"},
                 {"palms wait tests --json", "Get the completion event"}});
  page.paragraphs(
      "`palms COMMAND --help` lists a command's flags. With --json, stdout has one JSON object a "
      "line and nothing else. Exit code 125 means bad input or a fault of PALMS.");
  return page.text();
}

std::string verb_help(const Verb& verb, const Style& style) {
  const auto syntax = syntax_of(verb);
  HelpPage page(style);
  page.heading("Usage");
  for (const auto usage : syntax.usage) {
    page.line(trim(fmt::format("palms {} {}", verb.name, usage)));
  }
  page.paragraphs(syntax.description);
  std::vector<std::string_view> sections;
  for (const auto& flag : syntax.flags) {
    if (std::ranges::count(sections, flag.section) == 0) sections.push_back(flag.section);
  }
  for (const auto section : sections) {
    page.heading(section);
    for (const auto& flag : syntax.flags) {
      if (flag.section != section || flag.help.empty()) continue;
      page.entry(term_of(flag), flag.help, flag_indent);
    }
  }
  page.examples(syntax.examples);
  return page.text();
}

}  // namespace palms::cli

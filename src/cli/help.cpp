#include "cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "cli/layout.hpp"

namespace palms::cli {
namespace {

constexpr std::size_t verb_indent = 12;
constexpr std::size_t flag_indent = 30;

// Each heading of the overview, by the verb that comes first under it.
constexpr std::pair<std::string_view, std::string_view> verb_headings[] = {
    {"run", "Run commands"},
    {"list", "Look at runs"},
    {"up", "Run a project"},
    {"setup", "Connect agents"},
    {"resolve", "Protect edits from runs"},
    {"clean", "Free disk space"}};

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

void add_most_used(HelpPage& page, const Syntax& syntax) {
  if (!syntax.most_used.empty()) page.heading("Most used");
  for (const auto name : syntax.most_used) {
    for (const auto& flag : syntax.flags) {
      if (flag.name == name) page.entry(term_of(flag), flag.help, flag_indent);
    }
  }
}

// Sections are in the order of their first flags, but the general one is last.
void add_other_flags(HelpPage& page, const Syntax& syntax) {
  auto flags = syntax.flags;
  std::erase_if(flags, [&](const Flag& flag) {
    return flag.help.empty() || std::ranges::count(syntax.most_used, flag.name) > 0;
  });
  const auto general = Flag{}.section;
  std::vector<std::string_view> sections{general};
  for (const auto& flag : flags) {
    if (std::ranges::count(sections, flag.section) == 0)
      sections.insert(sections.end() - 1, flag.section);
  }
  for (const auto section : sections) {
    page.heading(section);
    for (const auto& flag : flags) {
      if (flag.section == section) page.entry(term_of(flag), flag.help, flag_indent);
    }
  }
}

}  // namespace

std::string overview_help(const Style& style) {
  HelpPage page(style);
  page.paragraphs("PALMS runs a long command and tells you, once, how it really ended.");
  page.heading("Usage");
  page.line("palms COMMAND [flags]");
  page.line("palms --version");
  for (const auto& verb : all_verbs()) {
    for (const auto& [first, heading] : verb_headings) {
      if (first == verb.name) page.heading(heading);
    }
    page.entry(verb.name, verb.summary, verb_indent);
  }
  page.examples({{"palms run --max-duration 10m -- cargo build", "Build, with a deadline"},
                 {"palms start --task-id tests -- npm test", "Start now and ask later"},
                 {"palms wait tests --json", "Wait for the result"},
                 {"palms setup", "Connect your coding agents"}});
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
  add_most_used(page, syntax);
  add_other_flags(page, syntax);
  page.examples(syntax.examples);
  return page.text();
}

}  // namespace palms::cli

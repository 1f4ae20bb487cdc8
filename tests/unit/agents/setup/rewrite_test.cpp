// Set-up and removal on generated configs. A failure prints its seed.
#include "agents/setup/rewrite.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace palms::agents::setup {
namespace {

class ConfigMaker {
 public:
  ConfigMaker(unsigned seed, config_edit::Syntax syntax) : random_(seed), syntax_(syntax) {
    newline_ = pick({"\n", "\r\n"});
    step_ = pick({"  ", "    ", "\t", ""});
  }

  std::string config() {
    auto text = pick({"", "", "\xEF\xBB\xBF"});
    if (syntax_ == config_edit::Syntax::Toml) return text + toml();
    if (chance(20)) return text + gap("");
    Parts members = some({R"("theme": "dark")", R"("palms": "\ud83c \" // }")", R"("n": -1.50e3)"});
    if (chance(2)) members.push_back("\"env\": " + group("{}", some({R"("KEY": "é")"}), step_));
    if (chance(2)) {
      members.push_back("\"mcpServers\" : " +
                        group("{}", some({R"("a": {"command": "palms"})", R"("b": {})"}), step_));
    }
    if (chance(2)) members.push_back("\"hooks\":" + group("{}", hook_events(), step_));
    std::shuffle(members.begin(), members.end(), random_);
    return text + gap("") + group("{}", members, "") + gap("");
  }

 private:
  using Parts = std::vector<std::string>;

  bool chance(unsigned one_in) { return random_() % one_in == 0; }

  std::string pick(const Parts& choices) { return choices[random_() % choices.size()]; }

  Parts some(Parts parts) {
    std::erase_if(parts, [&](const std::string&) { return chance(2); });
    return parts;
  }

  std::string gap(const std::string& indent) {
    if (syntax_ != config_edit::Syntax::Json && chance(5)) {
      return pick({" // \"x\", }" + newline_ + indent, "/* ] */", " /*" + newline_ + "*/ "});
    }
    return step_.empty() || chance(8) ? pick({"", " "}) : newline_ + indent;
  }

  std::string group(const std::string& brackets, const Parts& items, const std::string& indent) {
    std::string text(1, brackets[0]);
    for (const auto& item : items) {
      text.append(gap(indent + step_)).append(item);
      if (&item != &items.back() || (syntax_ == config_edit::Syntax::LooseJson && chance(2)))
        text += ",";
    }
    return text + (items.empty() && chance(2) ? "" : gap(indent)) + brackets[1];
  }

  Parts hook_events() {
    auto events = some({"\"Stop\": ", "\"PreToolUse\": ", "\"Notification\": "});
    for (auto& event : events) {
      event += group("[]",
                     some({R"({"hooks": [{"command": "palms hook claude | tee log"}]})",
                           R"({"matcher": "x", "hooks": []})"}),
                     step_ + step_);
    }
    return events;
  }

  std::string toml() {
    auto lines =
        some({"# [mcp_servers.palms]", "model = \"a # b\" # c", "when = 1979-05-27 07:32:00",
              "text = \"\"\"" + newline_ + "[mcp_servers.palms]\\\"\"\"\"\"", "",
              "list = [ { a = ']' }, # ]" + newline_ + " nan, [] ]"});
    lines.push_back(pick({"", "mcp_servers = {}", "mcp_servers = { a = { command = 'x' } } # y",
                          "mcp_servers.a.command = 'x'", "[mcp_servers]",
                          "[ \"mcp_servers\" . a ]" + newline_ + step_ + "command = 'x'",
                          "[mcp_servers]" + newline_ + "a = { command = 'x' }"}));
    for (const auto& line : some({"", "[projects.\"/a]=b\"]", "[[runs]]", "k = 1", "# end"})) {
      lines.push_back(line);
    }
    std::string text;
    for (const auto& line : lines)
      text += line + (&line != &lines.back() || chance(2) ? newline_ : "");
    return text;
  }

  std::mt19937 random_;
  config_edit::Syntax syntax_;
  std::string newline_;
  std::string step_;
};

ConfigFile file_of(config_edit::Syntax syntax) {
  const bool is_toml = syntax == config_edit::Syntax::Toml;
  return {
      .path = "config",
      .syntax = syntax,
      .server = ServerForm{.section = is_toml ? "mcp_servers" : "mcpServers", .timeout = "timeout"},
      .hooks_of = is_toml ? "" : "claude",
      .prefix = !is_toml};
}

std::string text_or_error(const Result<Rewrite>& rewrite) {
  return rewrite ? rewrite->text : "error: " + rewrite.error().message;
}

// Without a backup, removal cannot know the empty objects and the spacing that were there before.
std::string words_and_comments(std::string text) {
  for (const std::string key :
       {"\"env\"", "\"mcpServers\"", "\"hooks\"", "\"Stop\"", "\"PreToolUse\""}) {
    for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at)) {
      text.erase(at, key.size());
    }
  }
  std::erase_if(
      text, [](char c) { return std::string_view(" \t\r\n{}[]:,").find(c) != std::string::npos; });
  return text;
}

class GeneratedConfigs : public ::testing::TestWithParam<config_edit::Syntax> {};

TEST_P(GeneratedConfigs, SetUpIsIdempotentAndRemovalGivesTheOriginalBytes) {
  const auto file = file_of(GetParam());
  const std::string first = "/opt/it's \"$a\" é/palms";
  const std::string second = "/usr/bin/palms";
  for (unsigned seed = 0; seed < 50 && !HasFailure(); ++seed) {
    const auto original = ConfigMaker(seed, GetParam()).config();
    SCOPED_TRACE(::testing::Message() << "seed " << seed << "\n" << original);
    const auto installed = text_or_error(with_palms(file, original, first));
    ASSERT_NE(installed.find("PALMS_CALL_LIMIT_MS"), std::string::npos) << installed;
    EXPECT_EQ(text_or_error(with_palms(file, installed, first)), installed);
    const auto moved = text_or_error(with_palms(file, installed, second));
    EXPECT_EQ(moved, text_or_error(with_palms(file, original, second)));
    EXPECT_EQ(text_or_error(without_palms(file, moved, original)), original);
    EXPECT_EQ(words_and_comments(text_or_error(without_palms(file, moved, {}))),
              words_and_comments(original));
  }
}

INSTANTIATE_TEST_SUITE_P(EverySyntax, GeneratedConfigs,
                         ::testing::Values(config_edit::Syntax::Json,
                                           config_edit::Syntax::JsonWithComments,
                                           config_edit::Syntax::LooseJson,
                                           config_edit::Syntax::Toml));

}  // namespace
}  // namespace palms::agents::setup

#include "cli/arguments.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cli/help.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"

namespace palms::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<Arguments> parse_for(const Verb& verb, const std::vector<std::string>& words) {
  return parse_arguments(verb.name, syntax_of(verb), words);
}

std::string refusal_for(const Verb& verb, const std::vector<std::string>& words) {
  const auto parsed = parse_for(verb, words);
  return parsed ? "accepted" : parsed.error().message;
}

const std::vector<std::string> awkward_words{"",   "[a,b]",  "[]",   "++", "%%",   "{}",  "a,b",
                                             "-x", "--json", "--x=", "-",  "true", " a ", "\xff\n"};

TEST(Parser, KeepsEveryByteOfAValue) {
  for (const auto& word : awkward_words) {
    EXPECT_EQ(parse_for(run_verb(), {"--stdin", word, "--login"})->value("stdin"), word);
    EXPECT_EQ(parse_for(run_verb(), {"--stdin=" + word, "--login"})->value("stdin"), word);
    EXPECT_EQ(parse_for(run_verb(), {"-c", word})->value("script"), word);
    EXPECT_FALSE(parse_for(run_verb(), {"--stdin", word})->json());
  }
}

TEST(Parser, KeepsEveryByteOfTheCommand) {
  auto command = awkward_words;
  command.emplace_back("--");
  std::vector<std::string> words{"--login", "--"};
  words.insert(words.end(), command.begin(), command.end());
  const auto parsed = parse_for(run_verb(), words);
  EXPECT_EQ(parsed->command, command);
  EXPECT_FALSE(parsed->json());
}

TEST(Parser, KeepsEveryByteOfAnOperand) {
  EXPECT_THAT(parse_for(wait_verb(), {"[a,b]", "--any", "true", "++", "", "--", "-x"})->operands,
              ElementsAre("[a,b]", "true", "++", "", "-x"));
}

TEST(Parser, ReadsEachSpellingOfASwitch) {
  const auto login = [](const std::vector<std::string>& words) {
    return parse_for(run_verb(), words)->value("login");
  };
  EXPECT_EQ(login({}), std::nullopt);
  EXPECT_EQ(login({"--login"}), "true");
  EXPECT_EQ(login({"--login", "true"}), "true");
  EXPECT_EQ(login({"--no-login"}), "false");
  EXPECT_EQ(login({"--login=false"}), "false");
  EXPECT_EQ(login({"--login", "false"}), "false");
  EXPECT_EQ(login({"--login", "--no-login"}), "false");
  EXPECT_EQ(login({"--login", "--", "false"}), "true");
  EXPECT_THAT(refusal_for(run_verb(), {"--login=maybe"}), HasSubstr("true or false"));
}

TEST(Parser, NamesWhatIsWrong) {
  EXPECT_THAT(refusal_for(run_verb(), {"--max-duraton=5"}), HasSubstr("is --max-duration."));
  EXPECT_THAT(refusal_for(run_verb(), {"--task_id", "x"}), HasSubstr("is --task-id."));
  EXPECT_THAT(refusal_for(run_verb(), {"--timout"}), HasSubstr("is --timeout."));
  EXPECT_THAT(refusal_for(run_verb(), {"--deadline"}), HasSubstr("is --max-duration."));
  EXPECT_THAT(refusal_for(run_verb(), {"--quiet"}), HasSubstr("unknown flag --quiet. See"));
  EXPECT_THAT(refusal_for(wait_verb(), {"x", "-json"}), HasSubstr("is --json."));
  EXPECT_THAT(refusal_for(run_verb(), {"--cwd"}), HasSubstr("--cwd needs a value"));
  EXPECT_THAT(refusal_for(run_verb(), {"--cwd", "--", "ls"}), HasSubstr("--cwd needs a value"));
  EXPECT_THAT(refusal_for(run_verb(), {"make", "-j4"}), HasSubstr("goes after \"--\""));
  EXPECT_THAT(refusal_for(show_verb(), {}), HasSubstr("needs ID"));
  EXPECT_THAT(refusal_for(show_verb(), {"a", "b"}), HasSubstr("unexpected \"b\""));
}

TEST(Verbs, EveryFlagHasASpellingOfItsOwn) {
  for (const auto& verb : all_verbs()) {
    std::set<std::string> spellings;
    for (const auto& flag : syntax_of(verb).flags) {
      auto names = flag.aliases;
      names.push_back(flag.name);
      if (flag.letter != 0) names.emplace_back(1, flag.letter);
      for (const auto& name : names) {
        EXPECT_TRUE(spellings.insert(name).second) << verb.name << " has two of " << name;
      }
    }
  }
}

TEST(Verbs, HelpOffersJsonOnlyWhereThereIsSome) {
  EXPECT_THAT(verb_help(show_verb(), {}), HasSubstr("--json"));
  EXPECT_THAT(verb_help(attach_verb(), {}), testing::Not(HasSubstr("--json")));
}

TEST(Verbs, HelpOfRunAndStartOpensWithTenFlagsAndListsEachOnce) {
  for (const auto& verb : {run_verb(), start_verb()}) {
    const auto help = verb_help(verb, {});
    const auto first = help.find("Most used\n");
    ASSERT_LT(first, help.find("\n  -"));
    const auto section = help.substr(first, help.find("\n\n", first) - first);
    const auto is_flag = [](std::string_view line) { return line.starts_with("  -"); };
    EXPECT_EQ(std::ranges::count_if(split(section, '\n'), is_flag), 10);
    EXPECT_EQ(std::ranges::count_if(split(help, '\n'), is_flag),
              std::ranges::count_if(syntax_of(verb).flags,
                                    [](const Flag& flag) { return !flag.help.empty(); }));
  }
}

TEST(Verbs, HelpHasNoHeadingOverNothing) {
  EXPECT_THAT(verb_help(restart_verb(), {}), testing::Not(HasSubstr("Output")));
}

TEST(Verbs, HelpHasAnExampleAndFitsEightyColumns) {
  for (const auto& verb : all_verbs()) {
    const auto help = verb_help(verb, {});
    EXPECT_THAT(help, HasSubstr("Examples"));
    for (const auto line : split(help, '\n')) EXPECT_LE(width_of(line), 80U) << line;
  }
}

}  // namespace
}  // namespace palms::cli

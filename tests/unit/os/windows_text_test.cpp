#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <string>
#include <vector>

#include "os/windows_commands.hpp"
#include "os/windows_paths.hpp"

namespace palms::os::windows {
namespace {

using Words = std::vector<std::string>;
using testing::Contains;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

// The documented rules by which the C runtime splits a command line.
Words split_as_runtime(const std::string& line) {
  Words words;
  bool quoted = false;
  bool between = true;
  std::size_t backslashes = 0;
  for (const char letter : line) {
    if (!quoted && (letter == ' ' || letter == '\t')) {
      between = true;
      backslashes = 0;
      continue;
    }
    if (between) words.emplace_back();
    between = false;
    auto& word = words.back();
    if (letter == '"') word.resize(word.size() - backslashes + (backslashes / 2));
    if (letter == '"' && backslashes % 2 == 0) {
      quoted = !quoted;
    } else {
      word += letter;
    }
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return words;
}

Words awkward_words() {
  const auto letter = rc::gen::elementOf(std::string("a\\\\\" \t&|^<>(),;=*'!"));
  return *rc::gen::container<Words>(rc::gen::resize(8, rc::gen::container<std::string>(letter)));
}

TEST(WindowsCommands, EveryArgumentIsReadBack) {
  EXPECT_TRUE(rc::check([] {
    auto words = awkward_words();
    words.insert(words.begin(), "tool.exe");
    RC_ASSERT(split_as_runtime(command_line(words).value()) == words);
  }));
}

TEST(WindowsCommands, ABatchFileGetsNoOperatorOutsideQuotes) {
  EXPECT_TRUE(rc::check([] {
    auto words = awkward_words();
    for (auto& word : words) std::erase(word, '"');
    const auto line = batch_line("C:/a&b/npm.cmd", words).value();
    const auto start = line.find('"') + 1;
    const auto inner = line.substr(start, line.size() - start - 1);
    bool quoted = false;
    for (const char letter : inner) {
      if (letter == '"') quoted = !quoted;
      RC_ASSERT(quoted || std::string("&|^<>(),;=").find(letter) == std::string::npos);
    }
    words.insert(words.begin(), R"(C:\a&b\npm.cmd)");
    RC_ASSERT(split_as_runtime(inner) == words);
  }));
}

TEST(WindowsCommands, RefusesWhatABatchFileCannotTake) {
  for (const auto* word : {"a\"&calc", "%PATH%", "a\nb", "a\rb"}) {
    const auto line = batch_line("C:/npm.cmd", Words{"run", word});
    ASSERT_FALSE(line) << word;
    EXPECT_THAT(line.error().message, HasSubstr("npm.cmd is a batch file"));
  }
  EXPECT_FALSE(batch_line("C:/%TEMP%/npm.cmd", {}));
}

TEST(WindowsCommands, KnowsABatchFileHoweverItIsSpelled) {
  for (const auto* name : {"a.cmd", "A.BAT", "a.Cmd. .", R"(C:\x.exe\a.bat )"})
    EXPECT_TRUE(is_batch_file(name)) << name;
  for (const auto* name : {"a.exe", "cmd", "a.bat/b", ""})
    EXPECT_FALSE(is_batch_file(name)) << name;
}

TEST(WindowsCommands, CountsLimitsInUtf16) {
  EXPECT_TRUE(command_line(Words{"a", std::string(32764, 'x')}));
  EXPECT_FALSE(command_line(Words{"a", std::string(32765, 'x')}));
  std::string accents;
  for (int i = 0; i < 30000; ++i) accents += "é";
  EXPECT_TRUE(command_line(Words{"a", accents}));
  EXPECT_THAT(batch_line("a.cmd", Words{std::string(8200, 'x')}).error().message,
              HasSubstr("8191"));
}

TEST(WindowsCommands, CmdGetsItsScriptAsItStands) {
  EXPECT_THAT(command_line(script_arguments("CMD.EXE", false, "echo \"a b\"\r\n", false)).value(),
              EndsWith(R"(& echo "a b"")"));
  EXPECT_FALSE(command_line(script_arguments("cmd", false, "echo a\necho b", false)));
}

TEST(WindowsCommands, CmdGetsNoQuoteThatItWouldKeep) {
  EXPECT_EQ(command_line(Words{"cmd", "/C", R"(git commit -m "a b")"}).value(),
            R"(cmd /C "git commit -m "a b"")");
  EXPECT_EQ(command_line(Words{"cmd", "/c", "echo", "it's", "*"}).value(), "cmd /c echo it's *");
  EXPECT_EQ(command_line(Words{"cmd", "/c", "find", "/c", "a\"b"}).value(),
            R"(cmd /c find /c "a\"b")");
  EXPECT_EQ(command_line(Words{"find", "/c", "a\"b"}).value(), R"(find /c "a\"b")");
}

TEST(WindowsCommands, ChcpGetsNoneOfTheScriptsInput) {
  EXPECT_THAT(script_arguments("cmd", false, "sort", false).back(), HasSubstr("chcp 65001 <nul"));
}

TEST(WindowsCommands, CmdIsNotStartedOnAShare) {
  for (const auto* folder : {"//host/share/a", R"(\\?\UNC\host\share)"})
    EXPECT_THAT(check_cmd_folder(folder).error().message, HasSubstr("drive letter"));
  for (const auto* folder : {"C:/a", R"(\\?\C:\a)"}) EXPECT_TRUE(check_cmd_folder(folder));
}

TEST(WindowsCommands, PowerShellReadsAProfileAndPromptsOnlyOnRequest) {
  const auto plain = script_arguments("C:/PowerShell/7/pwsh.exe", false, "npm test", false);
  EXPECT_THAT(plain, Contains("-NoProfile"));
  EXPECT_THAT(plain, Contains("-NonInteractive"));
  EXPECT_THAT(plain.back(), HasSubstr("; npm test\n"));
  const auto asked = script_arguments("powershell", true, "Read-Host", true);
  EXPECT_THAT(asked, Not(Contains("-NoProfile")));
  EXPECT_THAT(asked, Not(Contains("-NonInteractive")));
}

TEST(WindowsCommands, OnlyTheOldPowerShellIsRefusedAChain) {
  const auto check = [](const std::string& shell, const std::string& script) {
    return check_powershell_script(shell, script_arguments(shell, false, script, false).back());
  };
  for (const auto* script : {"a && b", "a 'x' ||b", "a # it's\nb && c"}) {
    EXPECT_FALSE(check("C:/v1.0/PowerShell.exe", script)) << script;
    EXPECT_TRUE(check("C:/7/pwsh.exe", script)) << script;
  }
  for (const auto* script : {"cmd /c 'a && b'", R"(a "`" && b")", "a # && b", "a --% && b", "& a",
                             "@'\n' && \n'@", R"x(a "$("&&")")x"})
    EXPECT_TRUE(check("powershell.exe", script)) << script;
}

TEST(WindowsPaths, GitBashWritesADriveAsAFolder) {
  EXPECT_EQ(from_git_bash("/c/a/b"), "C:/a/b");
  EXPECT_EQ(from_git_bash("/d"), "D:/");
  for (const auto* path : {"/tmp/a", "c/a", "//host/a", "/1/a", "/", ""})
    EXPECT_EQ(from_git_bash(path), path);
}

TEST(WindowsCommands, LooksUpOnlyWhatCanBeStarted) {
  EXPECT_EQ(program_names("npm", ".EXE;.JS;.CMD"), (Words{"npm.exe", "npm.cmd"}));
  EXPECT_EQ(program_names("npm.CMD", ".EXE"), Words{"npm.CMD"});
  EXPECT_THAT(program_names("python3.12", ""), Contains("python3.12.exe"));
}

TEST(WindowsCommands, AHookLineKeepsItsWordsText) {
  const Words arguments{"hook", "claude"};
  EXPECT_EQ(hook_line("C:/PROGRA~1/palms.exe", arguments), "C:/PROGRA~1/palms.exe hook claude");
  EXPECT_EQ(hook_line("C:/O'Neil’s $x/palms.exe", arguments),
            R"(C':/O'"'"'Neil'"’"'s $x/palms.exe' hook claude)");
}

TEST(WindowsCommands, TellsExceptionsFromExitCodes) {
  EXPECT_EQ(exception_name(0xC0000005), "STATUS_ACCESS_VIOLATION");
  EXPECT_EQ(exception_name(0xC0000194), "a Windows exception");
  for (const std::uint32_t code : {0U, 3U, 0xFFFFFFFFU, 0x80070005U})
    EXPECT_EQ(exception_name(code), "");
}

TEST(WindowsPaths, AbsoluteNeedsAVolumeAndARoot) {
  for (const auto* path : {"C:/", R"(c:\a)", R"(\\host\share)", R"(\\?\C:\a)"})
    EXPECT_TRUE(is_absolute(path)) << path;
  for (const auto* path : {"", "a", "/a", "C:", "C:a"}) EXPECT_FALSE(is_absolute(path)) << path;
}

TEST(WindowsPaths, Joins) {
  EXPECT_EQ(join(R"(c:\a\)", R"(b\c)"), "C:/a/b/c");
  EXPECT_EQ(join("C:/a", R"(d:\b)"), "D:/b");
  EXPECT_EQ(join("C:/a", "/b"), "C:/b");
  EXPECT_EQ(join("C:/a", "c:b"), "C:/a/b");
  EXPECT_EQ(join("//host/share/a", "/b"), "//host/share/b");
}

TEST(WindowsPaths, ARootIsItsOwnParent) {
  EXPECT_EQ(parent_of(R"(C:\a\b\)"), "C:/a");
  EXPECT_EQ(parent_of("C:/a"), "C:/");
  EXPECT_EQ(parent_of("C:/"), "C:/");
  EXPECT_EQ(parent_of("//host/share/a"), "//host/share/");
  EXPECT_EQ(parent_of("//host/share/"), "//host/share/");
  EXPECT_EQ(parent_of("a"), ".");
  EXPECT_EQ(file_name_of(R"(C:\a/b\c.txt)"), "c.txt");
}

TEST(WindowsPaths, TheLongFormComesBackAsItWent) {
  EXPECT_EQ(extended_path("C:/a/b"), R"(\\?\C:\a\b)");
  EXPECT_EQ(extended_path("//host/share/a"), R"(\\?\UNC\host\share\a)");
  for (const auto* path : {"C:/a/b", "//host/share/a"})
    EXPECT_EQ(plain_path(extended_path(extended_path(path))), path);
}

}  // namespace
}  // namespace palms::os::windows

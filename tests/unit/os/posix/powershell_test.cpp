// What PALMS writes for Windows, run by PowerShell 7. PALMS_PWSH names that program.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/system.hpp"
#include "os/windows_commands.hpp"

namespace palms::os::windows {
namespace {

class RealPowerShell : public testing::Test {
 protected:
  void SetUp() override {
    if (shell_.empty()) GTEST_SKIP() << "there is no PowerShell 7; ./dev test needs micromamba";
    ASSERT_NE(mkdtemp(folder_.data()), nullptr);
  }

  void TearDown() override { (void)remove_tree(folder_); }

  std::string add_program(const std::string& name, const std::string& text) {
    const auto path = folder_ + "/" + name;
    EXPECT_TRUE(write_file(path, text) && set_permissions(path, 0700));
    return path;
  }

  // The output, and then the exit code.
  std::string run(const std::vector<std::string>& arguments) {
    const auto line = "HOME=" + shell_quote(folder_) +
                      "; PATH=$HOME:$PATH POWERSHELL_TELEMETRY_OPTOUT=1 " + shell_join(arguments) +
                      " </dev/null 2>&1; echo $?";
    auto* pipe = popen(line.c_str(), "r");  // NOLINT(bugprone-command-processor)
    std::string printed;
    for (int letter = std::fgetc(pipe); letter != EOF; letter = std::fgetc(pipe))
      printed += static_cast<char>(letter);
    pclose(pipe);
    return printed;
  }

  std::string run_script(const std::string& script) {
    return run(script_arguments(shell_, false, script, false));
  }

  std::string shell_ = variable("PALMS_PWSH");
  std::string folder_ = testing::TempDir() + "palms-pwsh-XXXXXX";
};

// PowerShell has no execution policy on this system, so the script stands in for it.
TEST_F(RealPowerShell, TakesAToolsBatchFileOnlyWhereThePolicyRefusesItsScript) {
  add_program("tool.ps1", "'script'");
  add_program("tool.cmd", "#!/bin/sh\necho batch $1; exit 7");
  add_program("lone.ps1", "'lone'");
  EXPECT_EQ(run_script("tool; function Get-ExecutionPolicy { 'Restricted' }; "
                       "lone; tool.ps1; tool a && echo never"),
            "script\nlone\nscript\nbatch a\n7\n");
}

// As version 5.1 leaves things after `cargo build 2>&1`.
TEST_F(RealPowerShell, RedirectedErrorOutputIsNoFailure) {
  const std::string after = "; Write-Error x -ErrorAction SilentlyContinue -ErrorId ";
  EXPECT_EQ(run_script("sh -c 'exit 0'" + after + "NativeCommandError"), "0\n");
  EXPECT_EQ(run_script("sh -c 'exit 0'" + after + "PathNotFound"), "1\n");
}

TEST_F(RealPowerShell, ReadsAHookLineAsBashDoes) {
  const auto program = add_program("O'Neil $x", "#!/bin/sh\nprintf '%s|' \"$@\"");
  const auto line = hook_line(program, std::vector<std::string>{"hook", "a b"});
  EXPECT_EQ(run({"bash", "-c", line}), "hook|a b|0\n");
  EXPECT_EQ(run({shell_, "-NoProfile", "-Command", line}), "hook|a b|0\n");
}

}  // namespace
}  // namespace palms::os::windows

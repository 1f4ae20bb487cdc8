#include "mcp/wait_limit.hpp"

#include <gtest/gtest.h>

#include <chrono>

namespace palms::mcp {
namespace {

using namespace std::chrono_literals;

TEST(WaitLimit, EndsJustBeforeEachClientsDefaultLimit) {
  EXPECT_EQ(wait_limit_of("codex-mcp-client", true, {}).allow({}), 290s);
  EXPECT_EQ(wait_limit_of("gemini-cli-mcp-client", true, {}).allow({}), 590s);
  EXPECT_EQ(wait_limit_of("stranger", true, {}).allow({}), 50s);
}

TEST(WaitLimit, CountsOnProgressOnlyWithAToken) {
  EXPECT_GT(wait_limit_of("opencode", true, {}).allow({}), 23h);
  EXPECT_EQ(wait_limit_of("opencode", false, {}).allow({}), 50s);
  EXPECT_GT(wait_limit_of("claude-code", true, {}).allow({}), 24h);
  EXPECT_EQ(wait_limit_of("claude-code", false, 24h).allow({}), 30min - 10s);
  EXPECT_TRUE(wait_limit_of("opencode", true, {}).needs_heartbeat);
  EXPECT_FALSE(wait_limit_of("codex-mcp-client", true, {}).needs_heartbeat);
}

TEST(WaitLimit, FollowsAConfiguredLimit) {
  EXPECT_EQ(wait_limit_of("codex-mcp-client", true, 1h).allow({}), 1h - 10s);
  EXPECT_EQ(wait_limit_of("opencode", false, 1h).allow({}), 1h - 10s);
  EXPECT_EQ(wait_limit_of("stranger", false, 4s).allow(1h), 3s);
}

TEST(WaitLimit, LetsACallExceedOnlyAGuess) {
  EXPECT_EQ(wait_limit_of("stranger", false, {}).allow(1h), 1h);
  EXPECT_EQ(wait_limit_of("codex-mcp-client", true, {}).allow(1h), 290s);
  EXPECT_EQ(wait_limit_of("codex-mcp-client", true, {}).allow(0s), 0s);
}

}  // namespace
}  // namespace palms::mcp

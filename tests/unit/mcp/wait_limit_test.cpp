#include "mcp/wait_limit.hpp"

#include <gtest/gtest.h>

#include <chrono>

namespace palms::mcp {
namespace {

using namespace std::chrono_literals;

TEST(Patience, EndsJustBeforeEachClientsDefaultLimit) {
  EXPECT_EQ(patience_of("codex-mcp-client", true, {}).allow({}), 290s);
  EXPECT_EQ(patience_of("gemini-cli-mcp-client", true, {}).allow({}), 590s);
  EXPECT_EQ(patience_of("stranger", true, {}).allow({}), 50s);
}

TEST(Patience, CountsOnProgressOnlyWithAToken) {
  EXPECT_GT(patience_of("opencode", true, {}).allow({}), 23h);
  EXPECT_EQ(patience_of("opencode", false, {}).allow({}), 50s);
  EXPECT_GT(patience_of("claude-code", true, {}).allow({}), 24h);
  EXPECT_EQ(patience_of("claude-code", false, 24h).allow({}), 30min - 10s);
  EXPECT_TRUE(patience_of("opencode", true, {}).needs_beats);
  EXPECT_FALSE(patience_of("codex-mcp-client", true, {}).needs_beats);
}

TEST(Patience, FollowsAConfiguredLimit) {
  EXPECT_EQ(patience_of("codex-mcp-client", true, 1h).allow({}), 1h - 10s);
  EXPECT_EQ(patience_of("opencode", false, 1h).allow({}), 1h - 10s);
  EXPECT_EQ(patience_of("stranger", false, 4s).allow(1h), 3s);
}

TEST(Patience, LetsACallExceedOnlyAGuess) {
  EXPECT_EQ(patience_of("stranger", false, {}).allow(1h), 1h);
  EXPECT_EQ(patience_of("codex-mcp-client", true, {}).allow(1h), 290s);
  EXPECT_EQ(patience_of("codex-mcp-client", true, {}).allow(0s), 0s);
}

}  // namespace
}  // namespace palms::mcp

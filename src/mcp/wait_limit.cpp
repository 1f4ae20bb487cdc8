#include "mcp/wait_limit.hpp"

#include <algorithm>
#include <chrono>

namespace palms::mcp {
namespace {

using namespace std::chrono_literals;

struct KnownClient {
  std::string_view name;
  Millis limit;          // by default, with progress
  Millis silence_limit;  // without progress; zero where progress changes nothing
  bool setting_raises_silence_limit = false;
};

constexpr KnownClient known_clients[] = {
    {"claude-code", 27h, 30min},
    {"codex-mcp-client", 300s, 0s},
    {"gemini-cli-mcp-client", 600s, 0s},
    {"opencode", 24h, 60s, true},
};

// The official SDKs' default.
constexpr Millis usual_limit = 60s;

Millis just_before(Millis limit) {
  return limit - std::min<Millis>(10s, limit / 4);
}

}  // namespace

Millis WaitLimit::allow(std::optional<Millis> asked) const {
  if (!asked) return longest_wait;
  return certain ? std::min(*asked, longest_wait) : *asked;
}

WaitLimit wait_limit_of(std::string_view client_name, bool takes_progress,
                        std::optional<Millis> configured) {
  const auto* client = std::ranges::find(known_clients, client_name, &KnownClient::name);
  if (client == std::end(known_clients)) {
    return {just_before(configured.value_or(usual_limit)), configured.has_value(), true};
  }
  const bool minds_silence = client->silence_limit > 0s;
  auto limit = configured.value_or(client->limit);
  if (minds_silence && !takes_progress && !(configured && client->setting_raises_silence_limit)) {
    limit = std::min(limit, client->silence_limit);
  }
  return {just_before(limit), true, minds_silence};
}

}  // namespace palms::mcp

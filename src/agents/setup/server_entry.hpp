// PALMS's entry among a client's MCP servers. Another server of that name is never touched.
#pragma once

#include <optional>
#include <string>

#include "agents/setup/clients.hpp"
#include "config_edit/document.hpp"
#include "os/system.hpp"

namespace palms::agents::setup {

struct ConfiguredServer {
  std::string program;
  os::Environment environment;
  bool disabled = false;
};

// Empty unless the entry is PALMS's.
std::optional<ConfiguredServer> configured_server(const config_edit::Document& config,
                                                  const ServerForm& form);

// Keeps what the user has added to the entry, and a timeout that PALMS_CALL_LIMIT_MS agrees with.
Result<> put_server(config_edit::Document& config, const ServerForm& form,
                    const std::string& program);
Result<> take_server(config_edit::Document& config, const ServerForm& form);

}  // namespace palms::agents::setup

// What one check of `palms doctor` found.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace palms::agents::doctor {

enum class Health {
  Ok,
  Skipped,  // there is nothing to check
  Warning,  // it works as far as the user has chosen
  Broken,
};

struct Finding {
  std::string check;
  Health health = Health::Ok;
  std::string detail;
  std::string fix;     // present for a warning, and for what is broken
  std::string client;  // empty for PALMS itself
};

using Findings = std::vector<Finding>;

// As in JSON: "ok", "skipped", "warning" or "broken".
std::string_view name_of(Health health);

}  // namespace palms::agents::doctor

// `palms doctor`.
#include <fmt/format.h>

#include <algorithm>

#include "agents/doctor/doctor.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "cli/layout.hpp"
#include "cli/verbs.hpp"

namespace palms::cli {
namespace {

using agents::doctor::Finding;
using agents::doctor::Health;

Syntax doctor_syntax() {
  return {.usage = {"[flags]"},
          .description =
              "Checks each link from an agent client to a running command by using it, and says "
              "how to mend what is broken. It runs no client, changes no config, and adds nothing "
              "to your runs.\n"
              "The exit code is 1 if something is broken. A client that is not installed, or not "
              "set up, is no fault.",
          .examples = {{"palms doctor", "After a set-up or an upgrade"}}};
}

Tone tone_of_health(Health health) {
  switch (health) {
    case Health::Ok: return Tone::Good;
    case Health::Skipped: return Tone::Faint;
    case Health::Warning: return Tone::Warning;
    case Health::Broken: break;
  }
  return Tone::Bad;
}

std::string finding_text(const Finding& finding, const Style& style) {
  constexpr std::size_t health_width = 9;
  constexpr std::size_t subject_width = 18;
  const auto subject = (finding.client.empty() ? "palms" : finding.client) + " " + finding.check;
  auto text =
      style.paint(tone_of_health(finding.health), pad(name_of(finding.health), health_width)) +
      pad(subject, subject_width) + printable(finding.detail) + "\n";
  if (finding.fix.empty()) return text;
  return text + pad("", health_width + subject_width) + "Fix: " + printable(finding.fix) + "\n";
}

std::string finding_json(const Finding& finding) {
  Json object{{"check", finding.check}};
  if (!finding.client.empty()) object["client"] = finding.client;
  object["status"] = name_of(finding.health);
  object["detail"] = finding.detail;
  if (!finding.fix.empty()) object["fix"] = finding.fix;
  return json_line(object);
}

Result<int> perform_doctor(const Arguments& arguments) {
  const auto findings = agents::doctor::run_checks();
  const auto style = output_style();
  for (const auto& finding : findings) {
    PALMS_TRY(print(arguments.json() ? finding_json(finding) : finding_text(finding, style)));
  }
  const auto broken = std::ranges::count(findings, Health::Broken, &Finding::health);
  if (!arguments.json()) {
    const auto subject = count_of(static_cast<std::uint64_t>(broken), "link is", "links are");
    PALMS_TRY(print(fmt::format("\n{} broken.\n", broken == 0 ? "Nothing is" : subject)));
  }
  return broken == 0 ? 0 : 1;
}

}  // namespace

Verb doctor_verb() {
  return {"doctor", "check each link from an agent client to PALMS", doctor_syntax, perform_doctor};
}

}  // namespace palms::cli

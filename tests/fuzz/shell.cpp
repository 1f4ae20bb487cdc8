// Any text is a script that can be split, searched for kills and given probes.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "require.hpp"
#include "shell/instrument.hpp"
#include "shell/kill_command.hpp"
#include "shell/script.hpp"
#include "shell/unwrap.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace palms::shell;
  const std::string_view script(reinterpret_cast<const char*>(data), size);
  (void)unwrapped(simple_commands(script));
  (void)kills_in(script);
  for (const auto dialect : {Dialect::Bash, Dialect::Zsh}) {
    (void)instrument_wrapped(script, dialect);
    const auto probed = instrument(script, dialect);
    require(!probed || parse(script, dialect), "only a script that is understood gets probes");
    require(!probed || !probed->steps.empty() || probed->script == script,
            "a script without steps is unchanged");
  }
  const std::vector<std::string> words{"echo", std::string(script)};
  const auto quoted = simple_commands(palms::shell_join(words));
  require(script.find('\0') != std::string_view::npos ||
              (quoted.size() == 1 && quoted[0].words == words),
          "a quoted word stays one word");
  return 0;
}

#include "remote/bootstrap.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "protocol/host_messages.hpp"

namespace palms::remote {
namespace {

// A link that is cut ends the upload early, and two may upload at once. So the copy gets its name
// only when it is whole and runs.
constexpr std::string_view bootstrap_body = R"sh(
folder="$HOME/.local/share/palms/$name"
fits() { [ "$("$1" "$flag" version 2>/dev/null </dev/null)" = "$version" ]; }
for program in "$folder/palms" palms "$HOME/.local/bin/palms"; do
  if fits "$program"; then exec "$program" "$flag"; fi
done
refuse() {
  rm -f "$folder/part-$$"
  if command -v palms >/dev/null; then
    has="$(palms --version 2>&1 </dev/null), which does not work with this one"
  else
    has="no PALMS"
  fi
  echo "it has $has, and $1; install PALMS ${name%-*} for $(uname -sm) there, on the PATH or in ~/.local/bin" >&2
  exit 1
}
[ "$(uname -sm)" = "$system" ] || refuse "this program is for $system"
mkdir -p "$folder" && touch "$folder/part-$$" || refuse "a copy cannot be written to $folder"
printf %s "$mark"
head -c "$bytes" >"$folder/part-$$"
[ "$(wc -c <"$folder/part-$$")" -eq "$bytes" ] || refuse "a copy did not arrive whole"
chmod 700 "$folder/part-$$"
fits "$folder/part-$$" || refuse "a copy of this program does not run there"
mv -f "$folder/part-$$" "$folder/palms" && exec "$folder/palms" "$flag"
exit 1
)sh";

}  // namespace

std::string bootstrap_script(const OwnProgram& program) {
  return fmt::format("{{\nname={} system={} bytes={} version={} flag={} mark='{}'{}}}\n",
                     shell_quote(program.name), shell_quote(program.system), program.bytes,
                     protocol::relay_version, protocol::relay_flag, upload_mark, bootstrap_body);
}

}  // namespace palms::remote

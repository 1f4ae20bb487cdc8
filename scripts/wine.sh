# ./dev test --wine: the portable and Windows black-box tests, against palms.exe under Wine.

source "$ROOT/scripts/cross.sh"

# wine_round PYTEST ARGUMENTS…: in a Wine of its own, which is gone afterwards.
wine_round() (
  set -eu
  WINEPREFIX=$(mktemp -d)
  export WINEPREFIX WINELOADER=/usr/lib/wine/wine64 WINESERVER=/usr/lib/wine/wineserver64
  export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  unset DISPLAY WAYLAND_DISPLAY
  # The server is found through the prefix, so no other one is ended.
  trap '"$WINESERVER" --kill || true; "$WINESERVER" --wait; rm -rf "$WINEPREFIX"' EXIT
  # Started here, the server and Wine's services hold no test's pipe.
  "$WINESERVER" --persistent </dev/null >/dev/null 2>&1
  HOME=$WINEPREFIX "$WINELOADER" wineboot --init </dev/null >/dev/null 2>&1
  /usr/bin/python3 -m pytest --quiet "$@"
)

test_under_wine() {
  local private=(unshare --map-current-user --keep-caps --net)
  need_packages "${BLACKBOX_PACKAGES[@]}" wine wine64 iproute2
  dev_cross windows
  cd "$ROOT" || return
  export PALMS_BIN=$ROOT/build/windows/palms.exe
  # Wine is slow to start a process, and the stress tests start thousands.
  set -- --numprocesses "$(cores)" -m 'not stress' "$@"
  if "${private[@]}" ip link set lo up 2>/dev/null; then
    "${private[@]}" bash -c "ip link set lo up; $(declare -f wine_round); wine_round \"\$@\"" - "$@"
  else
    say "this machine allows no private network namespace, so Wine shares its network"
    wine_round "$@"
  fi
}

# ./dev clients

# The versions in tests/clients/package.json are exact. No install script is run.
need_clients() {
  local folder=$ROOT/build/clients wanted=$ROOT/tests/clients/package.json
  if ! have node || ! have npm; then need_packages nodejs npm; fi
  cmp -s "$wanted" "$folder/installed.json" && return 0
  say "installing the agent clients in build/clients"
  mkdir -p "$folder"
  cp "$wanted" "$folder/package.json"
  (cd "$folder" && npm install --ignore-scripts --no-package-lock --no-audit --no-fund \
    --loglevel=error >&2 </dev/null) || die "npm could not install the agent clients"
  cp "$wanted" "$folder/installed.json"
}

dev_clients() {
  local as_root_inside=()
  [ "$(uname -sm)" = "Linux x86_64" ] || die "the client tests run only on Linux on x86-64"
  need_packages git iproute2 procps util-linux zsh bubblewrap socat python3-pytest \
    python3-pytest-timeout python3-pytest-xdist
  need_clients
  [ -n "${PALMS_BIN:-}" ] || build_program
  [ "$(id -u)" = 0 ] || as_root_inside=(unshare --map-root-user)
  cd "$ROOT" || return
  # Four at once on any machine: the tests mostly wait.
  "${as_root_inside[@]}" /usr/bin/python3 -m pytest --quiet --numprocesses 4 \
    --override-ini testpaths=tests/clients "$@"
}

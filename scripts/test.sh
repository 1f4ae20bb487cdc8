# ./dev test

BLACKBOX_PACKAGES=(dbus-daemon python3-jeepney
  git openssh-client openssh-server procps tmux python3-jsonschema python3-psutil
  python3-pytest python3-pytest-timeout python3-pytest-xdist python3-xxhash redis-server zsh
  fish tcsh)

POWERSHELL_VERSION=7.6.6

# Without it, the tests of what PALMS writes for PowerShell are skipped.
find_powershell() {
  local home=$CACHE/powershell-$POWERSHELL_VERSION
  if [ ! -x "$home/bin/pwsh" ] && have micromamba; then
    (need_conda_program powershell "$POWERSHELL_VERSION") || true
  fi
  if [ -x "$home/bin/pwsh" ]; then
    export PALMS_PWSH=$home/bin/pwsh DOTNET_ROOT=$home/lib/dotnet
  else
    say "PowerShell 7 comes from conda-forge through micromamba; its tests are skipped"
  fi
}

dev_test() {
  local folder=$ROOT/build targets=()
  if [ "${1:-}" = --wine ]; then
    shift
    source "$ROOT/scripts/wine.sh"
    test_under_wine "$@"
    return
  fi
  need_test_packages "${BLACKBOX_PACKAGES[@]}"
  need_node_modules "$ROOT/tests/sdk"
  if [ "${1:-}" = --sanitize ]; then
    shift
    folder=$ROOT/build/sanitize
    # Optimising under the sanitizers takes longer than it saves in the tests.
    configure "$folder" -DCMAKE_BUILD_TYPE=Debug '-DCMAKE_CXX_FLAGS_DEBUG=-O0 -g1' \
      -DPALMS_SANITIZE=ON
    # Chosen black-box tests do without the unit tests, which take as long again to compile.
    [ $# = 0 ] || targets=(--target palms palms_test_child)
    # Each process costs twenty times as much here, and the stress tests start thousands.
    set -- -m "not stress" "$@"
  else
    configure_release -DPALMS_TESTS=ON
  fi
  compile "$folder" ${targets[@]+"${targets[@]}"}
  cd "$ROOT" || return
  [ ${#targets[@]} != 0 ] || find_powershell
  [ ${#targets[@]} != 0 ] || ctest --test-dir "$folder" --output-on-failure --no-tests=error
  if on_macos; then set -- -m "not linux" "$@"; fi
  PALMS_BIN=$folder/palms "$PYTHON" -m pytest --quiet --numprocesses "$(cores)" "$@"
}

# On macOS, Homebrew's formulae and a virtual environment in build/ stand for Debian's packages.

# Prints nothing for what comes with the system or its command line tools.
formula_for() {
  case $1 in
    cmake | pkgconf | tmux | shellcheck) echo "$1" ;;
    ninja-build) echo ninja ;;
    nodejs) echo node ;;
    libuv1-dev) echo libuv ;;
    libre2-dev) echo re2 ;;
    libsqlite3-dev) echo sqlite ;;
    nlohmann-json3-dev) echo nlohmann-json ;;
    libfmt-dev) echo fmt ;;
    libexpected-dev) echo tl-expected ;;
    libtomlplusplus-dev) echo tomlplusplus ;;
    libutfcpp-dev) echo utf8cpp ;;
    libxxhash-dev) echo xxhash ;;
    libgtest-dev) echo googletest ;;
    python3-pytest) echo python3 ;;
  esac
}

need_macos_packages() {
  local package formula prefix formulae=() modules=()
  have brew || die "on macOS the libraries come from Homebrew. Install it and put brew in PATH"
  prefix=$(brew --prefix)
  for package in "$@"; do
    formula=$(formula_for "$package")
    [ -z "$formula" ] || [ -d "$prefix/opt/$formula" ] || formulae+=("$formula")
    case $package in python3-*) modules+=("${package#python3-}") ;; esac
  done
  if [ ${#formulae[@]} -gt 0 ]; then
    say "installing ${formulae[*]}"
    brew install --quiet "${formulae[@]}" >&2 </dev/null || die "could not install ${formulae[*]}"
  fi
  # Homebrew keeps its SQLite off the usual paths.
  export PKG_CONFIG_PATH=$prefix/opt/sqlite/lib/pkgconfig:$prefix/lib/pkgconfig
  export CMAKE_PREFIX_PATH=$prefix
  [ ${#modules[@]} -gt 0 ] || return 0
  PYTHON=$ROOT/build/python/bin/python3
  [ -x "$PYTHON" ] || "$prefix/bin/python3" -m venv --clear "$ROOT/build/python"
  "$PYTHON" -m pip install --quiet "${modules[@]}" >&2 </dev/null ||
    die "pip could not install ${modules[*]}"
}

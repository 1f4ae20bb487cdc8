# What the commands of ./dev share. Their own messages go to stderr.

BUILD_PACKAGES=(g++ cmake ninja-build pkgconf libuv1-dev libre2-dev libsqlite3-dev zlib1g-dev
  nlohmann-json3-dev libfmt-dev libexpected-dev libtomlplusplus-dev libutfcpp-dev
  libxxhash-dev)
UNIT_TEST_PACKAGES=(libgtest-dev libgmock-dev librapidcheck-dev)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/palms-dev
# Debian's own, which has the packages that are installed here, whichever one is first in PATH.
# shellcheck disable=SC2034 # for test.sh
PYTHON=/usr/bin/python3

say() {
  printf 'dev: %s\n' "$*" >&2
}

die() {
  say "$@"
  exit 125
}

have() {
  command -v "$1" >/dev/null
}

cores() {
  getconf _NPROCESSORS_ONLN
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

on_macos() {
  [ "$(uname -s)" = Darwin ]
}

# need_packages NAME…: installs those of Debian's that are missing, or on macOS what stands for
# them. Elsewhere that is left to the user.
need_packages() {
  if on_macos; then
    need_macos_packages "$@"
    return
  fi
  have dpkg-query || return 0
  local installed package missing=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package};' "$@" 2>/dev/null) ||
    true
  for package in "$@"; do
    [[ ";$installed" == *";installed $package;"* ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || have sudo ||
    die "packages are missing and there is no sudo. As root: apt-get install ${missing[*]}"
  say "installing ${missing[*]}"
  as_root apt-get update -qq >&2 </dev/null || say "going on with the old package lists"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 </dev/null ||
    die "could not install ${missing[*]}"
}

need_build_packages() {
  need_packages "${BUILD_PACKAGES[@]}"
}

# The same, with what the unit tests link, and any others that are named.
need_test_packages() {
  need_packages "${BUILD_PACKAGES[@]}" "${UNIT_TEST_PACKAGES[@]}" "$@"
}

# need_node_modules FOLDER: installs what its lock file names, when that has changed.
need_node_modules() {
  if ! have node || ! have npm; then need_packages nodejs npm; fi
  [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] && return 0
  say "installing the npm packages of ${1#"$ROOT"/}"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2 </dev/null)
}

# need_conda_program NAME VERSION: installs it from conda-forge, once, and sets CONDA_PROGRAM.
need_conda_program() {
  CONDA_PROGRAM=$CACHE/$1-$2/bin/$1
  [ ! -x "$CONDA_PROGRAM" ] || return 0
  have micromamba || die "$1 $2 comes from conda-forge. Install micromamba and put it in PATH"
  say "installing $1 $2 in $CACHE"
  micromamba create --quiet --yes --prefix "$CACHE/$1-$2" --override-channels \
    --channel conda-forge "$1=$2" >&2 </dev/null || die "micromamba could not install $1 $2"
}

# configure FOLDER OPTION…: a unity build with Ninja and g++, which on macOS is Clang. What plain
# CMake, or a checkout in another place, left in FOLDER is configured afresh.
configure() {
  local folder=$1 cache=$1/CMakeCache.txt
  shift
  if ! grep -qsx 'CMAKE_GENERATOR:INTERNAL=Ninja' "$cache" ||
    ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$cache" ||
    ! grep -qsx 'CMAKE_UNITY_BUILD:.*=ON' "$cache"; then
    set -- --fresh -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ "$@"
  fi
  cmake -S "$ROOT" -B "$folder" -G Ninja "$@" >/dev/null </dev/null
}

configure_release() {
  local static=ON
  if on_macos; then static=OFF; fi # it has no static system library
  configure "$ROOT/build" -DCMAKE_BUILD_TYPE=Release "-DPALMS_STATIC=$static" \
    -DPALMS_SANITIZE=OFF "$@"
}

# compile FOLDER [CMAKE OPTION…]: silent when there is nothing to do.
compile() {
  cmake --build "$@" --parallel "$(cores)" </dev/null |
    { grep --line-buffered -vE 'Re-checking globbed|no work to do' || true; } >&2
}

build_program() {
  need_build_packages
  [ -x "$ROOT/build/palms" ] || say "building build/palms; the first time takes a few minutes"
  configure_release -DPALMS_TESTS=OFF || die "CMake could not configure the build"
  compile "$ROOT/build" || die "the build failed"
}

# ./dev cross: the Windows and macOS programs, built on Debian.
#
# Toolchains and libraries are made once, in the user's cache folder, under names that hold their
# versions. A folder there gets its name only when it is complete.

ZIG_VERSION=0.15.2

# cached NAME COMMAND…: unless the cache has NAME, COMMAND fills the folder that is added as its
# last argument. What it prints is shown only if it fails.
cached() {
  local folder=$CACHE/$1
  shift
  [ ! -d "$folder" ] || return 0
  mkdir -p "$CACHE"
  (
    flock 9
    [ ! -d "$folder" ] || exit 0
    say "making $folder, once"
    rm -rf "$folder.draft"
    mkdir "$folder.draft"
    "$@" "$folder.draft" >"$folder.log" 2>&1 </dev/null || {
      tail -n 40 "$folder.log" >&2
      die "could not make $folder; all output is in $folder.log"
    }
    mv "$folder.draft" "$folder"
  ) 9>"$folder.lock" || exit
}

# Debian's own source packages, fetched with a private list so that apt's settings stay as they are.
fetch_sources() (
  cd "$1" && mkdir -p apt/lists/partial apt/none || exit
  local name options=(-o "Dir::Etc::SourceList=$1/apt/list" -o "Dir::Etc::SourceParts=$1/apt/none"
    -o "Dir::State::Lists=$1/apt/lists" -o "Dir::Cache=$1/apt")
  [ -n "$(debian_sources)" ] || as_root apt-get update || exit
  debian_sources >apt/list
  apt-get "${options[@]}" update && (cd apt && apt-get "${options[@]}" source libuv1 sqlite3 re2) ||
    exit
  for name in libuv1 sqlite3 re2; do mv "apt/$name"-*/ "$name" || exit; done
  rm -r apt &&
    (cd sqlite3 && ./configure --disable-tcl && make sqlite3.c) &&
    make -C re2 REBUILD_TABLES=1 re2/perl_groups.cc re2/unicode_casefold.cc re2/unicode_groups.cc
)

debian_sources() {
  # shellcheck disable=SC2016 # apt fills these in
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' 'Label: Debian' | sort -u
}

# build_libraries SOURCES FOLDER, with the options in TOOLCHAIN.
build_libraries() {
  cmake -S "$ROOT/cmake/cross/libraries" -B "$2/work" -G Ninja "${TOOLCHAIN[@]}" "-DSOURCES=$1" &&
    cmake --build "$2/work" --parallel "$(cores)" &&
    cmake --install "$2/work" --prefix "$2" &&
    rm -r "$2/work"
}

# need_toolchain SYSTEM: sets TOOLCHAIN to the CMake options for SYSTEM, and LIBRARIES.
need_toolchain() {
  local versions recipe
  have apt-get || die "the cross builds need Debian"
  need_packages "${BUILD_PACKAGES[@]}" dpkg-dev make tcl unicode-data python3-six
  TOOLCHAIN=(--toolchain "$ROOT/cmake/cross/$1.cmake")
  if [ "$1" = windows ]; then
    need_packages g++-mingw-w64-x86-64-posix
    recipe=mingw-$(x86_64-w64-mingw32-g++-posix -dumpversion)
  else
    need_conda_program zig "$ZIG_VERSION"
    TOOLCHAIN+=("-DPALMS_ZIG=$CONDA_PROGRAM")
    recipe=zig-$ZIG_VERSION
  fi
  versions=$(dpkg-query --show libuv1-dev libsqlite3-dev libre2-dev | checksum)
  recipe=$recipe-$(cat "$ROOT"/cmake/cross/{"$1.cmake",libraries/CMakeLists.txt} | checksum)
  cached "sources-$versions" fetch_sources
  cached "$1-$versions-$recipe" build_libraries "$CACHE/sources-$versions"
  LIBRARIES=$CACHE/$1-$versions-$recipe
  TOOLCHAIN+=("-DPALMS_LIBRARIES=$LIBRARIES")
}

checksum() {
  sha256sum | cut -c 1-8
}

# configure_cross SYSTEM. It uses -O1 because CI builds two of these.
configure_cross() {
  local folder=$ROOT/build/$1 static=OFF flags='-O1 -DNDEBUG'
  need_toolchain "$1"
  [ "$1" != windows ] || static=ON
  [ "$1" != macos ] || flags="$flags -Xclang -O1" # zig turns a plain -O1 into -O2
  grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT" "$folder/CMakeCache.txt" || rm -rf "$folder"
  cmake -S "$ROOT" -B "$folder" -G Ninja --no-warn-unused-cli "${TOOLCHAIN[@]}" \
    -DCMAKE_BUILD_TYPE=Cross "-DCMAKE_CXX_FLAGS_CROSS=$flags" \
    -DPALMS_TESTS=OFF "-DPALMS_STATIC=$static" >/dev/null </dev/null ||
    die "CMake could not configure the $1 build"
}

# tidy_cross SYSTEM: clang-tidy on the files that only SYSTEM builds.
tidy_cross() {
  local folder=$ROOT/build/$1 flags
  local unit=$folder/CMakeFiles/palms_core.dir/Unity/unity_src_os_cxx.cxx
  local tidy=(clang-tidy-22 --quiet "--config-file=$ROOT/.clang-tidy"
    -checks=-bugprone-suspicious-include '--header-filter=/os/(darwin|windows)/')
  configure_cross "$1"
  if [ "$1" = windows ]; then
    "${tidy[@]}" -p "$folder" --extra-arg=-Wno-unknown-warning-option "$unit" \
      "$ROOT/tests/child/system_windows.cpp"
    return
  fi
  # The compile commands say only "zig c++", so zig is asked what it adds.
  read -ra flags < <("$CONDA_PROGRAM" c++ -target aarch64-macos.13.0 -E -v -x c++ /dev/null 2>&1 |
    grep -oE -- ' -(D _LIBC|isystem )[^ ]+' | tr -d '\n' && echo)
  "${tidy[@]}" "$unit" -- --target=arm64-apple-macos13 -nostdinc -std=c++20 "${flags[@]}" \
    -DFMT_HEADER_ONLY "-I$ROOT/src" -isystem "$folder/include" -isystem "$LIBRARIES/include"
}

dev_cross() {
  local system
  [ $# -gt 0 ] || set -- windows macos
  for system in "$@"; do
    case $system in
      windows | macos) ;;
      *) die "there is no cross build \"$system\"; name windows, macos or neither" ;;
    esac
  done
  for system in "$@"; do
    configure_cross "$system"
    compile "$ROOT/build/$system" || die "the $system build failed"
    say "built build/$system"
  done
}

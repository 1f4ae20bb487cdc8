# ./dev package: the packages, in build/dist/. Each gets its name there only when it is complete.
#
# All hold the same tree, of bin/ and share/. Its files have the time of the last commit and belong
# to root, so the same programs give the same bytes.

source "$ROOT/scripts/cross.sh"

PACKAGING=$ROOT/packaging
DIST=$ROOT/build/dist
WORK=$ROOT/build/package
LEVEL=${PALMS_COMPRESSION:-9}
LOCAL_URL=http://localhost:8000
LINUX_RUNTIME=(libc6-dev libstdc++-12-dev)
WINDOWS_RUNTIME=(mingw-w64-x86-64-dev g++-mingw-w64-x86-64-posix)

section() {
  printf '\n======== %s ========\n\n' "$1"
  cat "$2"
}

# copyright RUNTIME…: the licence of PALMS, then those of the build's libraries and of RUNTIME.
copyright() {
  local package
  cat "$ROOT/LICENSE" "$PACKAGING/libraries.txt"
  for package in $(printf '%s\n' "${BUILD_PACKAGES[@]}" | grep -e '-dev$') "$@"; do
    [ -f "/usr/share/doc/$package/copyright" ] ||
      die "/usr/share/doc/$package/copyright is missing; install $package with its documents"
    section "$(dpkg-query --show --showformat='${Package} ${Version}' "$package")" \
      "/usr/share/doc/$package/copyright"
  done
}

# Debian's copyright files only point to the common licences, which other systems lack.
append_common_licences() {
  local paths path
  paths=$(grep -oE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$1" | sort -u)
  for path in $paths; do
    if [ -f "$path" ]; then section "$path" "$path" >>"$1"; fi
  done
}

# make_tree FOLDER RUNTIME…: all but the program.
make_tree() {
  local tree=$1
  shift
  mkdir -p "$tree/bin" "$tree/share/doc/palms"
  cp -R "$WORK/share" "$tree"
  install -m 644 "$ROOT/LICENSE" "$tree/share/doc/palms"
  copyright "$@" >"$tree/share/doc/palms/copyright"
}

# files_of FOLDER…: the files, in a fixed order and with the fixed time. An archive holds no folders,
# so that unpacking it over ~/.local changes neither the mode of one nor a link to one.
files_of() {
  find "$@" -exec touch --date "@$SOURCE_DATE_EPOCH" {} +
  find "$@" -type f | LC_ALL=C sort
}

deliver() {
  mv "$1" "$DIST"
  say "made build/dist/$1"
}

make_tarball() {
  files_of "$1" | tar --create --owner=root:0 --group=root:0 --files-from - | gzip -n "-$LEVEL" >"$2"
  deliver "$2"
}

# make_zip NAME FOLDER…
make_zip() {
  files_of "${@:2}" | TZ=UTC zip -q -X "-$LEVEL" "$1" -@
  deliver "$1"
}

make_deb() {
  local arch sources share=deb/usr/share
  arch=$(dpkg --print-architecture)
  sources=$(dpkg-query --show --showformat='${source:Package} (= ${source:Version}), ' \
    "${LINUX_RUNTIME[@]}")
  mkdir -p deb/DEBIAN
  cp -R "$1" deb/usr
  rm "$share/doc/palms/LICENSE" # the copyright file opens with it
  gzip -n -9 "$share/man/man1/palms.1"
  mv "$share/zsh/site-functions" "$share/zsh/vendor-completions"
  sed -e "s/@VERSION@/$VERSION/; s/@ARCH@/$arch/; s/@SOURCES@/${sources%, }/" \
    -e "s/@SIZE@/$(du -sk --apparent-size deb/usr | cut -f 1)/" "$PACKAGING/control" \
    >deb/DEBIAN/control
  (cd deb && files_of usr | xargs md5sum >DEBIAN/md5sums)
  dpkg-deb --root-owner-group -Zxz "-z$LEVEL" --build deb "palms_${VERSION}_$arch.deb" >/dev/null
  deliver "palms_${VERSION}_$arch.deb"
}

# npm links its command straight to the program, so the package needs no script of any kind.
make_npm_package() {
  local cpu
  case $(uname -m) in
    x86_64) cpu=x64 ;;
    aarch64) cpu=arm64 ;;
    *) die "npm's name for $(uname -m) is not known; add it to scripts/package.sh" ;;
  esac
  cp -R "$1" package
  sed "s/@VERSION@/$VERSION/; s/@ARCH@/$cpu/" "$PACKAGING/package.json.in" >package/package.json
  make_tarball package "palms-$VERSION-npm-linux-$cpu.tgz"
}

package_linux() {
  local tree
  tree=palms-$VERSION-linux-$(uname -m)
  [[ $(readelf --program-headers "$PROGRAM") != *INTERP* ]] ||
    die "$PROGRAM needs shared libraries; package the static program of ./dev build"
  make_tree "$tree" "${LINUX_RUNTIME[@]}"
  strip -o "$tree/bin/palms" "$PROGRAM"
  make_deb "$tree"
  append_common_licences "$tree/share/doc/palms/copyright"
  make_tarball "$tree" "$tree.tar.gz"
  make_npm_package "$tree"
}

package_windows() {
  local tree=palms-$VERSION-windows-x86_64
  need_packages zip "${WINDOWS_RUNTIME[@]}"
  if [ -z "${PALMS_EXE:-}" ]; then "$ROOT/dev" cross windows; fi
  [[ $(x86_64-w64-mingw32-objdump -f "$WINDOWS_PROGRAM") == *pei-x86-64* ]] ||
    die "$WINDOWS_PROGRAM is not a 64-bit Windows program"
  make_tree "$tree" "${WINDOWS_RUNTIME[@]}"
  append_common_licences "$tree/share/doc/palms/copyright"
  x86_64-w64-mingw32-strip -o "$tree/bin/palms.exe" "$WINDOWS_PROGRAM"
  make_zip "$tree.zip" "$tree"
  # winget keeps a zip's folders, and the path that set-up writes must outlast the version.
  (cd "$tree" && make_zip "palms-$VERSION-winget-x86_64.zip" bin share)
}

# The program is not stripped: that would void the signature without which macOS does not run it.
package_macos() {
  local tree=palms-$VERSION-macos-arm64 headers library
  need_packages llvm
  need_conda_program zig "$ZIG_VERSION"
  if [ -z "${PALMS_MACOS_BIN:-}" ]; then "$ROOT/dev" cross macos; fi
  headers=$(llvm-objdump --macho --private-headers "$MACOS_PROGRAM") || true
  [[ $headers == *ARM64*LC_CODE_SIGNATURE* ]] ||
    die "$MACOS_PROGRAM is not a signed arm64 macOS program"
  while read -r library; do
    [[ $library == /usr/lib/* || $library == /System/* ]] ||
      die "$MACOS_PROGRAM needs $library; package the program of ./dev cross macos"
  done < <(awk '$1 == "name" { print $2 }' <<<"$headers")
  make_tree "$tree"
  for library in libcxx libcxxabi libunwind; do
    section "$library of zig $ZIG_VERSION" "${CONDA_PROGRAM%/bin/zig}/lib/zig/$library/LICENSE.TXT"
  done >>"$tree/share/doc/palms/copyright"
  # conda-forge installs no copy of this one.
  section "compiler-rt of zig $ZIG_VERSION" "$PACKAGING/zig-licence.txt" \
    >>"$tree/share/doc/palms/copyright"
  append_common_licences "$tree/share/doc/palms/copyright"
  install -m 755 "$MACOS_PROGRAM" "$tree/bin/palms"
  make_tarball "$tree" "$tree.tar.gz"
}

# They cover every archive of this version in build/dist/, so that none is left with an old hash.
make_manifests() (
  rm -rf "$DIST"/{palms.rb,server.json,winget,"palms-$VERSION.mcpb"}
  "$PYTHON" "$PACKAGING/manifests.py" "$DIST" manifests "$VERSION" \
    "${PALMS_DOWNLOAD_URL:-$LOCAL_URL}" "$SOURCE_DATE_EPOCH" "$LEVEL" ||
    die "there is no formula, winget manifest or bundle"
  cd manifests || exit
  for name in *; do deliver "$name"; done
  [ -n "${PALMS_DOWNLOAD_URL:-}" ] ||
    say "the manifests download from $LOCAL_URL; set PALMS_DOWNLOAD_URL to publish them"
)

# make_packages SYSTEM…. The Linux program gives every package its version and its help.
make_packages() (
  need_packages "${BUILD_PACKAGES[@]}" binutils git python3
  [ -n "${PALMS_BIN:-}" ] || build_program
  PROGRAM=$(realpath -m "${PALMS_BIN:-$ROOT/build/palms}")
  WINDOWS_PROGRAM=$(realpath -m "${PALMS_EXE:-$ROOT/build/windows/palms.exe}")
  MACOS_PROGRAM=$(realpath -m "${PALMS_MACOS_BIN:-$ROOT/build/macos/palms}")
  : "${SOURCE_DATE_EPOCH:=$(git -C "$ROOT" log -1 --format=%ct 2>/dev/null || date +%s)}"
  export SOURCE_DATE_EPOCH
  umask 022
  rm -rf "$WORK"
  mkdir -p "$WORK" "$DIST"
  cd "$WORK" || exit
  "$PYTHON" "$PACKAGING/generate.py" "$PROGRAM" share "$SOURCE_DATE_EPOCH" ||
    die "there is no man page or completion, so no package was made"
  VERSION=$("$PROGRAM" --version | cut -d ' ' -f 2)
  for system in "$@"; do "package_$system"; done
  make_manifests
)

check_packages() {
  need_packages bash-completion fish groff-base man-db shellcheck zsh python3-pexpect \
    python3-pytest python3-pytest-timeout python3-yaml ruby
  if ! have node || ! have npm; then need_packages nodejs npm; fi
  make_packages linux
  cd "$ROOT" || return
  "$PYTHON" -m pytest --quiet --override-ini testpaths=tests/package "$@"
}

dev_package() {
  local system
  have dpkg-deb || die "the packages are made on Debian"
  [[ $LEVEL == [1-9] ]] || die "PALMS_COMPRESSION is \"$LEVEL\"; give 1 (quick) to 9 (small)"
  if [ "${1:-}" = --check ]; then
    shift
    check_packages "$@"
    return
  fi
  [ $# -gt 0 ] || set -- linux windows macos
  for system in "$@"; do
    case $system in
      linux | windows | macos) ;;
      *) die "there is no package for \"$system\"; name linux, windows, macos or none" ;;
    esac
  done
  make_packages "$@"
}

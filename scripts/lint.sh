# ./dev lint: every check runs, and those that failed are named at the end.

# on_files PATHSPEC… -- COMMAND…: gives COMMAND the matching files that git does not ignore, if any.
on_files() {
  local patterns=() files=() file
  while [ "$1" != -- ]; do
    patterns+=("$1")
    shift
  done
  shift
  while IFS= read -r -d '' file; do
    if [ -f "$file" ]; then files+=("$file"); fi
  done < <(git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" \
    ':!tests/fixtures')
  [ ${#files[@]} = 0 ] || "$@" "${files[@]}"
}

lint_format() {
  need_packages clang-format-22
  on_files '*.cpp' '*.hpp' -- clang-format-22 --dry-run --Werror
}

# Parsing the libraries' headers is most of clang-tidy's time, so it reads the unity build's units.
# The header filter of .clang-tidy covers the .cpp files that they include.
lint_tidy() {
  need_test_packages clang-tidy-22
  configure "$ROOT/build/lint" -DCMAKE_BUILD_TYPE=Debug &&
    run-clang-tidy-22 -p build/lint -j "$(cores)" -quiet -hide-progress \
      -extra-arg=-Wno-unknown-warning-option \
      -checks=-bugprone-suspicious-include
}

# The files of the other systems, each with its own system's headers.
lint_cross_tidy() {
  local system status=0
  source "$ROOT/scripts/cross.sh"
  need_packages clang-tidy-22
  for system in windows macos; do
    tidy_cross "$system" || status=1
  done
  return $status
}

# Only src/os/ may ask which system it is on.
lint_platforms() {
  local macros='_WIN(32|64)|WIN32|_MSC_VER|__MINGW(32|64)__|__CYGWIN__|__APPLE__|__MACH__'
  macros="$macros|TARGET_OS_[A-Z]+|__linux(__)?|__gnu_linux__|__GLIBC__|__unix(__)?|_POSIX_VERSION"
  git grep --untracked -nwE "$macros" -- '*.cpp' '*.hpp' ':!src/os' ':!tests/fixtures'
  [ $? = 1 ] || {
    say "move such code into a file for that system, such as src/os/windows/NAME.cpp"
    return 1
  }
}

lint_workflows() {
  need_packages shellcheck
  need_conda_program actionlint 1.7.12
  on_files '.github/workflows/*.yml' -- "$CONDA_PROGRAM"
}

lint_shell() {
  need_packages shellcheck
  on_files dev .ci/run '*.sh' '*.bash' -- shellcheck --shell=bash --external-sources
}

lint_python() {
  need_packages flake8 mypy
  on_files '*.py' -- /usr/bin/flake8 &&
    on_files '*.py' ':!tests' -- /usr/bin/mypy --strict --scripts-are-modules
}

lint_javascript() {
  local tools=scripts/lint
  need_node_modules "$ROOT/$tools" &&
    on_files '*.js' '*.mjs' '*.cjs' -- "$tools/node_modules/.bin/eslint" --max-warnings 0 \
      --config "$tools/eslint.config.mjs" &&
    on_files '*.js' '*.mjs' '*.cjs' ':!tests' -- "$tools/node_modules/.bin/tsc" --noEmit --strict \
      --allowJs --checkJs --skipLibCheck --module nodenext --target es2022 --types node \
      --typeRoots "$tools/node_modules/@types"
}

dev_lint() {
  local check failed=""
  [ $# -gt 0 ] || set -- format platforms shell python javascript workflows tidy cross_tidy
  need_packages git
  cd "$ROOT" || return
  git rev-parse --git-dir >/dev/null || die "lint needs a git checkout to find the files"
  for check in "$@"; do
    declare -F "lint_$check" >/dev/null || die "there is no check \"$check\"; see ./dev --help"
    say "lint $check"
    "lint_$check" || failed="$failed $check"
  done
  if [ -n "$failed" ]; then
    say "lint failed:$failed"
    return 1
  fi
}

# ./dev replay

dev_replay() {
  need_packages git make
  [ -n "${PALMS_BIN:-}" ] || build_program
  /usr/bin/python3 "$ROOT/tests/replay/main.py" "$@"
}

# ./dev chaos

dev_chaos() {
  need_packages git python3-psutil
  [ -n "${PALMS_BIN:-}" ] || build_program
  /usr/bin/python3 "$ROOT/tests/chaos/main.py" "$@"
}

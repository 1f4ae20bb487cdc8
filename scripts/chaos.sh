# ./dev chaos

dev_chaos() {
  need_packages git openssh-client openssh-server python3-psutil
  [ -n "${PALMS_BIN:-}" ] || build_program
  /usr/bin/python3 "$ROOT/tests/chaos/main.py" "$@"
}

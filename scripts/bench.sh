# ./dev bench

dev_bench() {
  need_packages git python3 task-spooler
  [ -n "${PALMS_BIN:-}" ] || build_program
  /usr/bin/python3 "$ROOT/bench/run.py" "$@"
}

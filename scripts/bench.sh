# ./dev bench

dev_bench() {
  need_packages git openssh-client openssh-server python3 task-spooler
  # In a subshell first: the measures go on without pueue where it cannot be had.
  if ! have pueue && have micromamba && (need_conda_program pueue 4.0.3); then
    need_conda_program pueue 4.0.3
    PATH=$PATH:${CONDA_PROGRAM%/*}
  fi
  [ -n "${PALMS_BIN:-}" ] || build_program
  "$PYTHON" "$ROOT/bench/run.py" "$@"
}

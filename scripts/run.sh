# ./dev run: stdin, stdout, the folder and the exit code are those of `palms run`.

dev_run() {
  [ $# -gt 0 ] || die "say what to run, as in: ./dev run -- make test"
  build_program
  exec "$ROOT/build/palms" run "$@"
}

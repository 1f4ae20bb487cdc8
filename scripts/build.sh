# ./dev build

dev_build() {
  [ $# = 0 ] || die "build takes no arguments"
  build_program
  say "built build/palms"
}

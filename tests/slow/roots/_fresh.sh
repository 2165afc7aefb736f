# assert_tests_pass_in SUITE: a new root of that release installs what the quick tests need, and passes them.
assert_tests_pass_in() {
  mkdir root work
  local root=$PWD/root
  trap '"${AS_ROOT[@]}" rm -rf --one-file-system '"${root@Q}" EXIT
  (cd root; create_root "$1")
  cd work
  # Binaries that are built against the root's C library may not run on the machine.
  run_in_root "$root" CARGO_TARGET_DIR=/var/cache/rcc-target RCC=/var/cache/rcc-target/debug/rcc "$ROOT/tests/run"
}

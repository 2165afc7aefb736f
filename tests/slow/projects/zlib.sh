# zlib finds the same features as with gcc, builds a shared library and passes its tests, on each Linux target.
source "$TESTS/slow/projects/_build.sh"
check() {
  rm -rf ours theirs
  cp -r "$(debian_source zlib)" ours
  cp -r ours theirs
  (cd theirs; CC="${GNU_PREFIX}gcc ${GNU_FLAGS[*]}" ./configure)
  cd ours
  CC="$RCC --target=$TARGET" traced ./configure
  diff zconf.h ../theirs/zconf.h
  eq "$(grep ^SFLAGS= Makefile)" "$(grep ^SFLAGS= ../theirs/Makefile)"
  traced make test QEMU_RUN="${RUNNER[*]}"
  [[ -e libz.so.1 ]]
  cd ..
}
each_target check

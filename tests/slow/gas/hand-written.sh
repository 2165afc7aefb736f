# The hand-written assembly of musl, libffi and zstd gives GNU's objects.
source "$TESTS/cases/as/_common.sh"
musl=$(debian_source musl) ffi=$(debian_source libffi) zstd=$(debian_source libzstd)
check() {
  local arch=${TARGET%%-*} source count=0 own
  arch=${arch/i686/i386}
  mkdir "$arch"
  (cd "$arch" && CC="${GNU_PREFIX}gcc ${GNU_FLAGS[*]}" "$ffi/configure" --host="$TARGET" --disable-multi-os-directory >log 2>&1)
  case $arch in
    x86_64) own=("$ffi"/src/x86/{unix64,win64}.S "$zstd"/lib/decompress/*.S) ;;
    i386) own=("$ffi"/src/x86/sysv.S) ;;
    arm) own=("$ffi"/src/arm/sysv.S) ;;
  esac
  for source in $(find "$musl" -path "*/$arch/*" -name '*.[sS]') "${own[@]}"; do
    if [[ $source == *.S ]]; then gnu_cc -E -I"$arch" -I"$arch/include" -I"$ffi/include" "$source" >input.s; else cp "$source" input.s; fi
    same_object input.s || die "$source"
    same_object input.s -g || die "$source with -g"
    count=$((count + 1))
  done
  echo "$TARGET: $count sources"
  ((count >= 20)) || die "too few sources"
}
each_target check

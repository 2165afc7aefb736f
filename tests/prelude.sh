# What every test script can use. The runner sets TESTS, RCC and COMPARE_OBJECTS.

set -Eeuo pipefail
shopt -s inherit_errexit
trap 'echo "failed at ${BASH_SOURCE[0]##*/}:$LINENO${TARGET:+ for $TARGET}: $BASH_COMMAND" >&2' ERR

export LC_ALL=C RUST_LIB_BACKTRACE=0
unset RCC_CC RCC_CXX MAKEFLAGS LIBRARY_PATH CC CXX
ROOT=${TESTS%/*}
EXAMPLES=$ROOT/examples

rcc() { "$RCC" "$@"; }
compare-objects() { "$COMPARE_OBJECTS" "$@"; }

# die MESSAGE: fails the test.
die() {
  printf 'failed at %s:%s%s: %s\n' "${0##*/}" "${BASH_LINENO[-2]}" "${TARGET:+ for $TARGET}" "$*" >&2
  exit 1
}

# eq GOT WANTED [WHAT]
eq() { [[ $1 == "$2" ]] || die "${3:-values differ}"$'\n'"  got:    $1"$'\n'"  wanted: $2"; }

# has TEXT PATTERN, lacks TEXT PATTERN: whether a line of TEXT matches the extended regular expression.
has() { grep -qE -- "$2" <<<"$1" || die "nothing matches '$2' in:"$'\n'"${1:0:4000}"; }
lacks() { ! grep -E -- "$2" <<<"$1" >&2 || die "the lines above match '$2'"; }

# fails PATTERN COMMAND...: the command must exit with status 1 and a message that matches.
fails() {
  local pattern=$1 message status=0
  shift
  message=$("$@" 2>&1) || status=$?
  eq "$status" 1 "status of: $*"$'\n'"$message"
  has "$message" "$pattern"
}

# exits STATUS COMMAND...
exits() {
  local wanted=$1 status=0
  shift
  "$@" || status=$?
  eq "$status" "$wanted" "status of: $*"
}

X86_TARGETS=(x86_64-linux-gnu i686-linux-gnu)
LINUX_TARGETS=("${X86_TARGETS[@]}" arm-linux-gnueabihf)

# use_target TRIPLE: points the commands below at a target.
use_target() {
  TARGET=$1 GNU_PREFIX='' GNU_FLAGS=() RUNNER=()
  case $TARGET in
    i686-*) GNU_FLAGS=(-m32 -idirafter /usr/include/x86_64-linux-gnu) ;;
    arm-linux-*) GNU_PREFIX=$TARGET- RUNNER=(qemu-arm -L "/usr/$TARGET") ;;
    arm-none-*) GNU_PREFIX=$TARGET- RUNNER=(qemu-arm) ;;
  esac
}
use_target x86_64-linux-gnu

cc() { rcc --target="$TARGET" "$@"; }
cxx() { rcc c++ --target="$TARGET" "$@"; }
gnu_cc() { "${GNU_PREFIX}gcc" "${GNU_FLAGS[@]}" "$@"; }
gnu_cxx() { "${GNU_PREFIX}g++" "${GNU_FLAGS[@]}" "$@"; }
gnu() { command "$GNU_PREFIX$1" "${@:2}"; }
run() { "${RUNNER[@]}" "$@"; }

# each_target FUNCTION [TRIPLE...]: calls the function for each target, by default the three Linux ones.
# TARGETS="TRIPLE..." in the environment narrows the list, for a quick look at one.
each_target() {
  local function=$1 target
  shift
  (($#)) || set -- "${LINUX_TARGETS[@]}"
  for target in "$@"; do
    [[ ${TARGETS:-$target} == *"$target"* ]] || continue
    use_target "$target"
    "$function"
  done
  use_target x86_64-linux-gnu
}

# get_bare_metal_libc: the C library that arm-none-eabi-gcc uses by default, newlib or picolibc.
get_bare_metal_libc() {
  [[ $(arm-none-eabi-gcc -print-file-name=picolibc.ld) == /* ]] && echo picolibc || echo newlib
}

# list_firmware_options: what selects that library's small build, with no system calls.
list_firmware_options() { [[ $(get_bare_metal_libc) == picolibc ]] || echo --specs=nano.specs --specs=nosys.specs; }

# get_link_arguments DRIVER ARGUMENT...: the linker's arguments in the driver's -###, one to a line.
get_link_arguments() {
  local line
  line=$("$@" -### 2>&1 | grep -E '^ "?[^ ]*(collect2|ld|ld\.rcc)"? ')
  eval "printf '%s\n' $line" | tail -n +2
}

source "$TESTS/downloads.sh"
source "$TESTS/roots.sh"

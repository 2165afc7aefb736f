# Edited objects equal GNU's, and a stripped program runs and finds its debug information.
cat >main.cc <<'END'
static int hidden = 4;
inline int shared() { return hidden; }
int main() { return shared(); }
END
check() {
  gnu_cxx -g -c main.cc
  for options in '' -g '-R .comment' --strip-unneeded -x --weaken -D '-L main' '--redefine-sym main=other' \
    '--rename-section .data=.rodata,alloc,load,readonly,data,contents' '--add-section .extra=main.cc'; do
    rcc objcopy $options main.o ours.o
    gnu objcopy $options main.o theirs.o
    compare-objects ours.o theirs.o || die "$options"
  done
  gnu_cxx main.o -o program
  rcc objcopy --only-keep-debug program program.debug
  rcc objcopy -S -R .comment --add-gnu-debuglink=program.debug program
  exits 4 run ./program
  lacks "$(readelf -SW program)" 'symtab|debug_info|comment'
  [[ $TARGET == arm-* ]] || has "$(gdb -batch -ex 'info line main' program 2>&1)" 'Line 3 of "main.cc"'
}
each_target check
rcc objcopy -I binary -O elf64-x86-64 main.cc ours.o
objcopy -I binary -O elf64-x86-64 main.cc theirs.o
compare-objects ours.o theirs.o
touch -d 2001-02-03 ours.o
rcc objcopy -p -F elf64-x86-64 ours.o dated.o
eq "$(date -r dated.o +%F)" 2001-02-03

# An empty section far past the end of the file, in a segment that claims to reach it, takes no room.
printf '.globl _start\n_start: nop\n.section .empty, "ax"\n' | rcc as -o far.o
rcc ld --emit-relocs far.o -o far
python3 - <<'P'
import struct
elf = bytearray(open("far", "rb").read())
segments, sections = struct.unpack_from("<QQ", elf, 32)
for index in range(elf[56]):
    struct.pack_into("<Q", elf, segments + 56 * index + 32, 1 << 40)
empty = [at for at in range(sections + 64, len(elf), 64) if struct.unpack_from("<IQQQQ", elf, at + 4)[::4] == (1, 0)]
assert empty
for at in empty:
    struct.pack_into("<Q", elf, at + 24, 1 << 39)
open("far", "wb").write(elf)
P
rcc objcopy far near
(($(wc -c <near) < 10000))

# A file's symbol stays local, and a file for a processor whose relocations are unknown is not edited.
printf '.file "name"\nnop\n' | rcc as -o named.o
rcc objcopy --globalize-symbol=name named.o
has "$(readelf -sW named.o)" 'FILE +LOCAL .* name$'
printf '\x08' | dd of=named.o bs=1 seek=18 conv=notrunc status=none
fails 'cannot edit a file for this processor' rcc objcopy named.o other.o

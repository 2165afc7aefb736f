# Outputs may be devices, pipes and links, and replacing a file harms nobody who still uses it.
source "$TESTS/cases/driver/_writers.sh"

devices_and_pipes() {
  "$@" /dev/null
  [[ -c /dev/null ]]
  "$@" /dev/stdout | cmp - wanted
  "$@" /dev/stdout >out/redirected
  cmp out/redirected wanted
  mkfifo out/pipe
  "$@" out/pipe &
  cmp out/pipe wanted
  wait $!
  [[ -p out/pipe ]]
  # The output is larger than a pipe holds, so the writer meets the closed end.
  eq "$({ { "$@" /dev/stdout || true; } | true; } 2>&1)" '' "a closed pipe ends quietly: $*"
  fails 'Is a directory' "$@" out
}
each_writer devices_and_pipes
for job in 'objdump -s start' 'as -al start.s -o /dev/null' 'ld -M start.o -o /dev/null' 'nm start' --help; do
  python3 -c 'import os, sys; os.dup2(os.pipe()[1], 1); os.execv(sys.argv[1], sys.argv[1:])' "$RCC" $job 2>said || true
  eq "$(<said)" '' "a closed pipe ends quietly: $job"
done

# As in GNU's tools, a symbolic link is replaced if it leads to something with contents, and else followed.
links() {
  echo old >out/kept
  ln out/kept out/hard
  ln -s kept out/soft
  ln -s new out/dangling
  ln -s /dev/null out/null
  for name in hard soft dangling null; do "$@" out/$name; done
  eq "$(<out/kept)" old
  for name in hard soft new; do cmp out/$name wanted; done
  [[ ! -L out/soft && -L out/dangling && -L out/null ]]
  ln -s loop out/loop
  fails 'Too many levels' "$@" out/loop
}
each_writer links

# A program and its library are relinked while it waits, and it goes on with the code it started with.
echo '#include <stdio.h>
int shared(void);
int main(void) { puts("ready"), fflush(stdout), getchar(); return shared() + VALUE; }' >main.c
echo 'int shared(void) { return VALUE; }' >shared.c
build() {
  cc -DVALUE="$1" -shared -fPIC shared.c -o libshared.so
  cc -DVALUE="$1" main.c ./libshared.so -o program
}
running() {
  build 1
  coproc exits 2 run ./program
  local program=$COPROC_PID
  read -r _ <&"${COPROC[0]}"
  build 2
  echo >&"${COPROC[1]}"
  wait "$program"
  exits 4 run ./program </dev/null
}
each_target running x86_64-linux-gnu arm-linux-gnueabihf

# A side output goes through any symbolic link, as in GNU's tools.
for job in 'ld start.o -Map=report' 'ld start.o --dependency-file=report' 'as start.s -al=report' 'as start.s --MD report' \
  'objcopy --dump-section .text=report start copy'; do
  echo old >behind
  ln -sf behind report
  rcc $job
  [[ -L report ]] || die "$job"
  lacks "$(tr -d '\0' <behind)" '^old$'
done
fails 'absent/map: No such file or directory' rcc ld start.o -Map=absent/map

# A run that is killed, lacks space or races another leaves the old file, none, or the whole new one.
source "$TESTS/cases/driver/_writers.sh"
WRITES=write,pwrite64,writev

# Nothing but a whole output is left, under any name.
check_folder() {
  [[ ! -e out/file ]] || cmp -s out/file wanted || eq "$(head -c 9 out/file)" old "$*"
  eq "$(ls -A -I file -I link out)" '' "$*"
}

# Kills the command at each call that changes a file, until it gets through.
killed() {
  local output call count status
  ln -s file out/link
  for output in file link; do
    for call in "$WRITES" unlink,unlinkat linkat; do
      for ((count = 1; ; count++)); do
        if [[ $output == file ]]; then echo old >out/file; else rm -f out/file; fi
        status=0
        (strace -qf -o /dev/null -e inject="$call:signal=KILL:when=$count" "$@" out/$output; exit $?) 2>/dev/null || status=$?
        check_folder "after a kill at $call $count of $*"
        ((status == 137)) || break
      done
      ((status == 0 && count > 1)) || die "status $status at $call $count of $*"
      cmp out/file wanted
    done
  done
}
each_writer killed

without_space() {
  local call
  call=$(strace -q -e trace="$WRITES" "$@" out/file 2>&1 | sed -n '1s/(.*//p')
  echo old >out/file
  fails 'out/file: No space left on device' strace -qf -o /dev/null -e inject="$call":error=ENOSPC:when=1 "$@" out/file
  check_folder "on a full disk, $*"
  fails 'out/file: File too large' bash -c 'trap "" XFSZ; ulimit -f 8; exec "$@"' - "$@" out/file
  check_folder "past a quota, $*"
  fails 'No space left on device' "$@" /dev/full
}
each_writer without_space

# One run is held between removing the old file and naming its own, while another takes the name.
racing() {
  echo old >out/file
  strace -qf -o trace -e trace=linkat -e inject=linkat:delay_enter=500000 "$@" out/file &
  local held=$!
  while [[ -e out/file ]] && kill -0 $held 2>/dev/null; do sleep 0.01; done
  rcc as /dev/null -o other
  rcc as /dev/null -o out/file
  wait $held
  cmp -s out/file other || cmp out/file wanted
  eq "$(ls -A out)" file
}
each_writer racing

# The tool maps its first input and then waits on a pipe for the second, while the first is emptied.
mkfifo second
as /dev/null -o empty.o
for job in 'ld shrinking.o second -o program' 'size --compare shrinking.o second'; do
  cp start.o shrinking.o
  { : >shrinking.o && cat empty.o; } >second &
  fails 'shrinking.o was truncated' rcc $job
  wait
  [[ ! -e program ]]
done

# What assembling adds to the compiler's own time.
source=$(sqlite_source)/sqlite3.c
measure 'sqlite3.c, -O0 -g -c' "rcc=$(quoted "$RCC" -g -c "$source" -o ours.o)" \
  "gcc -S alone=$(quoted gcc -g -S "$source" -o out.s)" "gcc=$(quoted gcc -g -c "$source" -o theirs.o)"
compare-objects ours.o theirs.o

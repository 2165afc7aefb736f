# The SQLite shell answers a query, on each Linux target; and SQLite for Cortex-M0 gives GNU's object.
source "$TESTS/slow/driver/_programs.sh"
amalgamate() { cp -r "$(debian_source sqlite3)"/. .; ./configure --disable-tcl; make sqlite3.c shell.c; }
sqlite=$(cached sqlite-shell amalgamate)
query='with recursive n(i) as (select 1 union all select i + 1 from n where i < 100) select sum(i * i), avg(i) from n'
check() {
  build_and_compare "$1" "$sqlite"/{sqlite3,shell}.c
  eq "$(run ./program :memory: "$query")" '338350|50.5'
  [[ $1 != '-O2 -g' ]] || shows_backtrace sqlite3VdbeExec :memory: "$query"
}
each_setting check

use_target arm-none-eabi
options=(-O1 -mcpu=cortex-m0 -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -c "$sqlite/sqlite3.c")
cc "${options[@]}" -o ours.o
gnu_cc "${options[@]}" -o theirs.o
compare-objects ours.o theirs.o

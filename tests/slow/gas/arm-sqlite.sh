# gcc's output for SQLite gives GNU's objects in ARM, Thumb-2 and Cortex-M0 code.
source "$TESTS/cases/as/_common.sh"
check() { same_object "$(cached "assembly-sqlite-$1" gnu_cc -O1 "${@:2}" "$(sqlite_source)/sqlite3.c" -S -o out.s)/out.s"; }

use_target arm-linux-gnueabihf
check arm -marm
check thumb2 -g
use_target arm-none-eabi
check cortex-m0 -mcpu=cortex-m0 -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0

# On SQLite's objects, nm, size and objdump -h print what GNU's print, and objdump -dr nearly does.
source "$TESTS/cases/tools/_common.sh"
check() {
  local object
  object=$(cached "sqlite-object-$TARGET" gnu_cc -O1 -c "$(sqlite_source)/sqlite3.c")/sqlite3.o
  same nm "$object"
  same size -A "$object"
  same objdump -h "$object"
  nearly_same objdump -dr "$object"
}
each_target check

use_target arm-none-eabi
input=$(compiled sqlite-cortex-m0 gnu_cc -O1 -mcpu=cortex-m0 -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, Cortex-M0, -O1' "$input"

use_target arm-linux-gnueabihf
input=$(compiled sqlite-arm gnu_cc -O1 -marm "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, ARM, -O1' "$input"

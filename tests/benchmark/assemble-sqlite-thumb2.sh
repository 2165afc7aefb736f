use_target arm-linux-gnueabihf
input=$(compiled sqlite-thumb2 gnu_cc -O1 -g "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, Thumb-2, -O1 -g' "$input"

use_target i686-linux-gnu
input=$(compiled sqlite-i386 gnu_cc -O0 "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, i386, -O0' "$input" --32

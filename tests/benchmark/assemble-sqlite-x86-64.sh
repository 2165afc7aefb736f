use_target x86_64-linux-gnu
input=$(compiled sqlite-x86-64 gnu_cc -O2 -g "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, x86-64, -O2 -g' "$input"

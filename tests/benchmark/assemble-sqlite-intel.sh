use_target x86_64-linux-gnu
input=$(compiled sqlite-intel gnu_cc -O0 -masm=intel "$(sqlite_source)/sqlite3.c")
assemble_row 'SQLite, Intel syntax, -O0' "$input"

cp "$(lua_source)"/* .
build_row 'Lua, *.c at -O2' wild -O2 -DLUA_USE_POSIX ./*.c -lm
eq "$(./ours -e 'print(6 * 7)')" 42

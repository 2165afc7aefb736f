# Lua runs a script, on each Linux target.
source "$TESTS/slow/driver/_programs.sh"
cp "$(lua_source)"/* .
cat >script.lua <<'END'
local squares = coroutine.wrap(function() for i = 1, 100 do coroutine.yield(i * i) end end)
local sum = 0
for _ = 1, 100 do sum = sum + squares() end
print(string.format("%d %.3f %s", sum, math.sqrt(2), select(2, pcall(error, "caught"))))
END
check() {
  build_and_compare "$1 -DLUA_USE_POSIX" ./*.c
  eq "$(run ./program script.lua)" '338350 1.414 caught'
  [[ $1 != '-O2 -g' ]] || shows_backtrace luaB_print script.lua
}
each_setting check

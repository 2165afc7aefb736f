# Builds a real program with rcc and holds it against GNU's: equal objects, and no new complaint from elflint.

# build_and_compare OPTIONS SOURCE...: leaves ./program.
build_and_compare() {
  local options=$1 source objects=()
  for source in "${@:2}"; do
    objects+=("$(basename "$source" .c).o")
    gnu_cc $options -S "$source" -o unit.s
    cc $options -c unit.s -o "${objects[-1]}"
    gnu_cc $options -c unit.s -o theirs.o
    compare-objects "${objects[-1]}" theirs.o
  done
  cc $options "${objects[@]}" -lm -o program
  gnu_cc $options "${objects[@]}" -lm -o theirs
  eq "$(comm -23 <(complaints program) <(complaints theirs))" '' 'complaints of elflint'
}

complaints() { { eu-elflint --gnu-ld -q "$1" || true; } | tr -d '0-9 ' | sort -u; }

# each_setting FUNCTION: calls it with the options of each build.
each_setting() {
  local build=$1
  x86() { "$build" -O0; "$build" '-O2 -g'; }
  arm() { "$build" '-O1 -g -mthumb'; "$build" '-O1 -marm'; }
  each_target x86 "${X86_TARGETS[@]}"
  each_target arm arm-linux-gnueabihf
}

# shows_backtrace FUNCTION ARGUMENT...: gdb stops there, and shows source lines back to main.
shows_backtrace() {
  has "$(gdb -batch -ex "break $1" -ex run -ex backtrace --args ./program "${@:2}" 2>&1)" '^#[0-9]+ .* main \(.*\.c:[0-9]+'
}

# fmt, by CMake, in C++.
source "$TESTS/slow/projects/_build.sh"
cp -r "$(debian_source fmtlib)" source
options=(-S source -G Ninja -DBUILD_SHARED_LIBS=ON -DFMT_DOC=OFF)
checks() { grep -E '^(HAVE|SUPPORTS|has|HAS)_.*:INTERNAL' "$1/CMakeCache.txt"; }
with_gcc cmake "${options[@]}" -B theirs
traced cmake "${options[@]}" -B ours
eq "$(checks ours)" "$(checks theirs)"
traced ninja -C ours
ctest --test-dir ours --output-on-failure

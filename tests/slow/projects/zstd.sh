# zstd, by Meson.
source "$TESTS/slow/projects/_build.sh"
cp -r "$(debian_source libzstd)" source
checks() { grep -E ': (YES|NO)' "$1/meson-logs/meson-log.txt" | grep -v '^Program'; }
# Meson would look for optional libraries through CMake, which it runs with the system's cc.
export CMAKE=false
with_gcc meson setup -Dbin_tests=true theirs source/build/meson
traced meson setup -Dbin_tests=true ours source/build/meson
eq "$(checks ours)" "$(checks theirs)"
traced ninja -C ours
[[ -e ours/lib/libzstd.so.1 ]]
meson test -C ours test-invalidDictionaries test-longmatch test-poolTests
eq "$(echo text | ours/programs/zstd | ours/programs/zstd -d)" text

# tests/run passes on a fresh Debian unstable.
source "$TESTS/slow/roots/_fresh.sh"
assert_tests_pass_in sid

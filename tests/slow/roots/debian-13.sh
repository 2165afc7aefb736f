# tests/run passes on a fresh Debian 13.
source "$TESTS/slow/roots/_fresh.sh"
assert_tests_pass_in trixie

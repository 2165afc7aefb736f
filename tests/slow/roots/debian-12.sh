# tests/run passes on a fresh Debian 12.
source "$TESTS/slow/roots/_fresh.sh"
assert_tests_pass_in bookworm

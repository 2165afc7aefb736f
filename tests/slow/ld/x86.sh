# GNU ld's tests in ld-i386 ld-x86-64.
source "$TESTS/slow/ld/_suite.sh"
suite x86 605 $(expect_files ld-i386 ld-x86-64)

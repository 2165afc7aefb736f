# GNU ld's tests in ld-elf.
source "$TESTS/slow/ld/_suite.sh"
suite elf 881 $(expect_files ld-elf)

# GNU ld's tests of linker scripts.
source "$TESTS/slow/ld/_suite.sh"
suite scripts 175 $(expect_files ld-scripts)
use_target arm-none-eabi
suite scripts 174 $(expect_files ld-scripts)

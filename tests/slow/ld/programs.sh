# GNU ld's tests in ld-elfvers ld-elfweak ld-elfcomm ld-ifunc ld-gc ld-pie ld-shared ld-vsb ld-undefined.
source "$TESTS/slow/ld/_suite.sh"
suite programs 297 $(expect_files ld-elfvers ld-elfweak ld-elfcomm ld-ifunc ld-gc ld-pie ld-shared ld-vsb ld-undefined)

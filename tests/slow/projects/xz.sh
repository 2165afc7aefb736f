# xz, by autotools and libtool.
source "$TESTS/slow/projects/_build.sh"
autotools_project xz-utils config.h
[[ -e src/liblzma/.libs/liblzma.so.5 ]]
traced make check

cp -r "$(debian_source xz-utils)" xz
(cd xz; autoreconf -fi) &>/dev/null
configure=() build=()
add() {
  mkdir "$2"
  configure+=("$1=$(quoted env -C "$2" ../xz/configure --disable-nls --disable-doc CC="$3")")
  build+=("$1=$(quoted sh -c "make -C $2 clean && make -C $2 -j$(nproc)")")
}
add rcc ours "$RCC"
add 'gcc + GNU ld' gnu gcc
add 'gcc + wild' wild "gcc $(with_linker wild)"
measure 'xz, ./configure' "${configure[@]}"
measure 'xz, make clean and make' "${build[@]}"
eq "$(echo text | ours/src/xz/xz | xz -d)" text

# rustc keeps its objects, and a stand-in for cc records the last link's arguments.
build_ripgrep() {
  cp -r "$(crate_source ripgrep 14.1.1)"/. .
  printf '#!/bin/sh\nprintf "%%s\\n" "$@" >"%s/cc.args"\nexec gcc "$@"\n' "$PWD" >recording-gcc
  chmod +x recording-gcc
  cargo rustc --quiet --bin rg --target-dir target -- -C save-temps -C linker="$PWD/recording-gcc"
}
folder=$(cached ripgrep build_ripgrep)
mapfile -t args < <(sed -e '/^-o$/,+1d' -e '/^-fuse-ld/d' -e '/^-B.*gcc-ld/d' "$folder/cc.args")

# row NAME OPTION...
row() {
  link_row "ripgrep, $1" gnu_cc "${args[@]}" "${@:2}"
  eq "$(echo haystack | ./ours -o 'st.c')" stac
}
row 'debug build'
row 'compressed debug sections' -Wl,--compress-debug-sections=zlib

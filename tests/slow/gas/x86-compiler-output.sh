# gcc's output for SQLite and zstd gives GNU's objects at -O3 -g: for x86-64-v3, with APX and AVX10.2, and for i386.
source "$TESTS/cases/as/_common.sh"
zstd_directory=$(debian_source libzstd)/lib
sources=("$(sqlite_source)/sqlite3.c" "$zstd_directory"/{common,compress,decompress}/*.c)

check_compiler_output() {
  local option=$1 directory assembly
  directory=$(cached "assembly-gcc-$(gcc -dumpfullversion)$option" gcc -O3 -g -w "$option" -S "${sources[@]}")
  for assembly in "$directory"/*.s; do same_object "$assembly"; done
}

check_compiler_output -march=x86-64-v3
check_compiler_output -march=diamondrapids
use_target i686-linux-gnu
check_compiler_output -m32

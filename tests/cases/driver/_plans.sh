# Compares rcc's link line with that of the compiler which it runs.

# list_normalized_arguments DRIVER ARGUMENT...: without what only collect2 reads, the paths of start files,
# which are rcc's own, and the two options that rcc always adds.
list_normalized_arguments() {
  get_link_arguments "$@" -o program | sed -E '/^-(plugin|m)$/,+1d; /^(-plugin-opt=|--eh-frame-hdr$)/d' |
    sed -E 's/^.*\/g?([Sr]?crt(1|i|n|begin[ST]?|endS?)\.o)$/\1/'
}

# assert_plan_matches DRIVER COMPILER ARGUMENT...: DRIVER is rcc's command. Both may reject the arguments.
assert_plan_matches() {
  local driver=$1 compiler=$2 expected
  shift 2
  if ! $compiler "$@" -### &>compiler.log || grep -q 'error: ' compiler.log; then
    fails error $driver "$@" -###
    return
  fi
  expected=$(list_normalized_arguments $compiler "$@")
  has "$expected" '^main\.o$'
  eq "$(list_normalized_arguments $driver "$@")" "$expected" "$compiler $*"
}

LINK_OPTION_SETS=(
  '' -no-pie -static -static-pie -shared -r -nostdlib -nostartfiles -nodefaultlibs -static-libgcc -pthread -pg
  '-rdynamic -s' '-lm -lz -Wl,-z,lazy,-rpath,/a -L/b' -ffast-math '-shared -Ofast' '-shared -mdaz-ftz' -fhardened
  '-fhardened -O2 -Wl,-z,lazy' -fopenmp --coverage -fprofile-generate -fprofile-instr-generate -fsanitize=address
  '-fsanitize=undefined -shared' '-fsanitize=thread -static' -fno-link-libatomic -gz '-u symbol -e start -z now'
  '-rtlib=compiler-rt -unwindlib=libunwind' --openmp
)

# assert_plans_match C_COMPILER CXX_COMPILER [OPTION...]: over the matrix of options.
assert_plans_match() {
  local options
  touch main.o
  export RCC_CC=$1 RCC_CXX=$2
  for options in "${LINK_OPTION_SETS[@]}"; do assert_plan_matches rcc "$1" "${@:3}" $options main.o; done
  for options in '' -static -shared '-static-libstdc++ -lm' -stdlib=libc++ -nostdlib++; do
    assert_plan_matches 'rcc c++' "$2" "${@:3}" $options main.o
  done
  unset RCC_CC RCC_CXX
}

# list_dependencies PROGRAM: DT_NEEDED and the run path, whose tag is a default of the linker and not the compiler.
list_dependencies() { readelf -d "$1" | grep -E 'NEEDED|PATH' | sed 's/.*\[//'; }

# assert_programs_run C_COMPILER CXX_COMPILER: C, C++ with iostreams, threads and exceptions, and assembly.
assert_programs_run() {
  cat >threads.cc <<'END'
#include <iostream>
#include <stdexcept>
#include <thread>
int main() {
  std::thread([] {
    try { throw std::runtime_error("thrown"); } catch (const std::exception &error) { std::cout << error.what() << 1.5 << std::endl; }
  }).join();
}
END
  printf '#include <stdio.h>\nstatic const char table[] = {1, 2, 200, 0, 4, 255, 6, 7};\n' >table.c
  echo '__attribute__((constructor)) static void f(void) { printf("c"); } int main(int n, char **v) { printf("%d\n", table[n]); }' >>table.c
  export RCC_CC=$1 RCC_CXX=$2
  rcc c++ -O2 -g -pthread threads.cc -o threads
  eq "$(./threads)" thrown1.5
  $2 -pthread threads.cc -o expected
  eq "$(list_dependencies threads)" "$(list_dependencies expected)" "dynamic section for $2"
  rcc -S table.c
  for source in table.c table.s '-static table.c'; do
    rcc $source -o table
    eq "$(./table)" c2 "$source"
  done
  rcc -m32 "$EXAMPLES/manydots.s" -o manydots
  has "$(./manydots <<<3)" ' \.\.\.$'
  unset RCC_CC RCC_CXX
}

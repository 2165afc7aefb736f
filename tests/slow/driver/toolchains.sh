# conda-forge's gcc and clang, which have their own sysroot, spec or configuration file and libraries.
source "$TESTS/cases/driver/_plans.sh"
gcc_directory=$(conda_packages gcc-16 gcc=16 gxx=16)/bin
clang_directory=$(conda_packages clang-22 clangxx=22 compiler-rt=22 libcxx-devel)/bin

for compilers in "$gcc_directory/gcc $gcc_directory/g++" "$clang_directory/clang $clang_directory/clang++"; do
  assert_plans_match $compilers
  assert_programs_run $compilers
  RCC_CC=${compilers% *} rcc -O1 "$(sqlite_source)/sqlite3.c" -I "$(sqlite_source)" -xc - -o query -lpthread -ldl -lm <<'END'
#include <sqlite3.h>
#include <stdio.h>
static int print_row(void *unused, int count, char **values, char **names) { return puts(values[0]) < 0; }
int main(void) {
  sqlite3 *database;
  sqlite3_open(":memory:", &database);
  return sqlite3_exec(database, "create table t(a); insert into t values (20), (22); select sum(a) from t", print_row, 0, 0);
}
END
  eq "$(./query)" 42
done
RCC_CXX=$clang_directory/clang++ rcc c++ -stdlib=libc++ -pthread threads.cc -o threads
eq "$(./threads)" thrown1.5

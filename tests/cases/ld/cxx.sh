# C++: one copy of each inline function and its static data, and exceptions that cross libraries.
source "$TESTS/cases/ld/_common.sh"
cat >shared.h <<'END'
#include <stdexcept>
inline int &counter() { static int count; return count; }
template <class T> struct Once { static T value; };
template <class T> T Once<T>::value;
struct Fault : std::runtime_error { using std::runtime_error::runtime_error; };
void raise_fault();
END
echo '#include "shared.h"
void raise_fault() { struct Guard { ~Guard() { counter()++, Once<int>::value++; } } guard; throw Fault("thrown"); }' >lib.cc
cat >main.cc <<'END'
#include <cstdio>
#include "shared.h"
int main() {
  counter()++, Once<int>::value++;
  try { raise_fault(); } catch (const Fault &fault) { std::printf("%s %d %d\n", fault.what(), counter(), Once<int>::value); }
}
END
check() {
  cxx -c -g3 -fPIC -ffunction-sections lib.cc main.cc
  cxx -shared lib.o -o libfault.so
  has "$(readelf --dyn-syms -W libfault.so)" 'UNIQUE .*counter'
  cxx -r main.o lib.o -o both.o
  for inputs in 'main.o -lfault' 'main.o lib.o' both.o 'main.o lib.o -static' 'main.o lib.o -static -Wl,--gc-sections,--icf=all'; do
    cxx $inputs "${HERE[@]}" -o main
    eq "$(run ./main)" 'thrown 2 2' "$inputs"
    lacks "$(readelf --debug-dump=frames,macro main 2>&1)" 'Warning|Error|DW_MACRO_import - offset : (0x)?0$'
  done
  lint libfault.so both.o
}
each_target check

# libffi, by autotools, makes a call into a closure.
source "$TESTS/slow/projects/_build.sh"
autotools_project libffi fficonfig.h
has "$(readelf -V .libs/libffi.so)" LIBFFI_BASE
cat >closure.c <<'END'
#include <ffi.h>
static void twice(ffi_cif *cif, void *result, void **args, void *data) { *(ffi_arg *)result = 2 * *(int *)args[0]; }
int main(void) {
  ffi_cif cif;
  ffi_arg result;
  void *code;
  ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &code);
  ffi_prep_cif(&cif, FFI_DEFAULT_ABI, 1, &ffi_type_sint, (ffi_type *[]){&ffi_type_sint});
  ffi_prep_closure_loc(closure, &cif, twice, 0, code);
  ffi_call(&cif, code, &result, (void *[]){&(int){21}});
  return result;
}
END
rcc -Iinclude closure.c -L.libs -lffi -Wl,-rpath,"$PWD/.libs"
exits 42 ./a.out

# Version scripts, dynamic lists and the export options choose what the loader sees.
source "$TESTS/cases/ld/_common.sh"
cat >lib.cc <<'END'
namespace space { int inner(int) { return 1; } }
extern "C" {
int old_get() { return 1; }
int new_get() { return 2; }
int helper() { return 3; }
int via_helper() { return helper(); }
}
asm(".symver old_get, get@V1\n.symver new_get, get@@V2");
END
echo 'V1 { global: via_*; get; local: *; }; V2 { extern "C++" { "space::inner(int)"; }; get; } V1;' >versions
cat >main.c <<'END'
int get(void), first_get(void), via_helper(void);
asm(".symver first_get, get@V1");
int helper(void) { return 9; }
int spare(void) { return 0; }
int main(void) { return get() * 10 + first_get() + via_helper() * 30; }
END
check() {
  library versioned lib.cc -Wl,--version-script=versions
  eq "$(exports libversioned.so)" 'V1 V2 _ZN5space5innerEi@@V2 get@@V2 get@V1 via_helper@@V1'
  echo '{ spare; };' >list
  for option in --export-dynamic --export-dynamic-symbol='spa*' --dynamic-list=list --export-dynamic-symbol-list=list; do
    cc main.c -lversioned "${HERE[@]}" -Wl,"$option",--gc-sections -ffunction-sections -o main
    exits 111 run ./main
    has "$(exports main)" spare
  done
  lint main libversioned.so
  echo 'V1 { missing; }; V2 {};' >broken
  fails 'missing: undefined version' library broken lib.cc -Wl,--version-script=broken,--no-undefined-version
  fails 'version node not found' library broken lib.cc

  # In a library, only what a dynamic list names can be replaced.
  echo 'int helper(void) { return 3; } int spare(void) { return 4; } int both(void) { return helper() * 10 + spare(); }' >listed.c
  echo 'int helper(void) { return 1; } int spare(void) { return 2; } int both(void); int main(void) { return both(); }' >user.c
  library listed listed.c -Wl,--dynamic-list=list
  cc user.c -llisted "${HERE[@]}" -o user
  exits 32 run ./user
}
each_target check

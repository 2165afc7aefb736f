# Which shared libraries are needed, how they are found, and what they may leave undefined.
source "$TESTS/cases/ld/_common.sh"
echo 'int deep(void) { return 4; }' >deep.c
echo 'int deep(void), hook(void); int top(void) { return deep() + hook(); }' >top.c
echo 'int top(void); int hook(void) { return 3; } int main(void) { return top(); }' >main.c
check() {
  mkdir -p private
  cc -shared -fPIC deep.c -Wl,-soname,libdeep.so.1 -o private/libdeep.so.1
  library top top.c private/libdeep.so.1 -Wl,-rpath,'$ORIGIN/private'
  library unused deep.c -Ddeep=unused
  cc main.c -ltop -lunused "${HERE[@]}" -o main
  exits 7 run ./main
  eq "$(needed main)" 'libtop.so libc.so.6'
  eq "$(exports main | grep -o hook)" hook
  cc main.c -Wl,--no-as-needed -ltop -lunused -L. -Wl,--disable-new-dtags,-rpath,/a:,-R/b -o main
  eq "$(needed main)" 'libtop.so libunused.so libc.so.6'
  has "$(readelf -d main)" '\(RPATH\).*\[/a::/b\]'

  library top top.c private/libdeep.so.1
  has "$(cc main.c -ltop -L. 2>&1)" 'libdeep\.so\.1, needed by \./libtop\.so, not found'
  eq "$(cc main.c -ltop -L. -Wl,-rpath-link,private 2>&1)" ''
  echo 'int top(void); int main(void) { return top(); }' >hookless.c
  fails "libtop\.so: undefined reference to .hook'" cc hookless.c -ltop -L. -Wl,-rpath-link,private
  cc hookless.c -ltop -L. -Wl,-rpath-link,private,--allow-shlib-undefined
  fails "undefined reference to .hook'" library top top.c deep.c -Wl,--no-undefined
  library top top.c
  fails 'attempted static link of dynamic object' cc -static main.c ./libtop.so
}
each_target check

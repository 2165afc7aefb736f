# gcc's answers are kept, never outlive what they depend on, and are not needed.
export XDG_CACHE_HOME=$PWD/cache
installation=$(dirname "$(gcc -print-libgcc-file-name)")
own_installation=toolchain/${installation#/usr/}
mkdir -p toolchain/bin "$own_installation" libraries
cp "$(realpath "$(type -P gcc)")" toolchain/bin/gcc
ln -s "$installation"/*.{a,o,so} "$own_installation"
[[ ! -d /usr/libexec/gcc ]] || ln -s /usr/libexec toolchain/libexec
echo 'int main(void) { return 0; }' | gcc -c -xc - -o main.o
export RCC_CC=$PWD/toolchain/bin/gcc LIBRARY_PATH=$PWD/libraries
# An answer is kept only once its dependencies are older than the coarsest timestamps.
wait_for_timestamps() { sleep 3; }
count_processes() {
  strace -fqq -e trace=execve -e signal=none -o log "$RCC" main.o "$@"
  tail -n +2 log | wc -l
}

wait_for_timestamps
(($(count_processes) > 0))
eq "$(count_processes -o first)" 0
eq "$(XDG_CACHE_HOME=/proc/absent TMPDIR=/proc/absent rcc main.o -o second 2>&1)" ''
cmp first second
eq "$(UNRELATED_VARIABLE=secret count_processes)" 0
has "$(LIBRARY_PATH=/usr/share get_link_arguments rcc main.o)" '^-L/usr/share'

# A new spec file, a changed one, a new library directory and a damaged entry.
gcc -dumpspecs | sed '/^\*link:/{n;s/$/ --defsym=from_specs=1/}' >"$own_installation/specs"
rcc main.o
has "$(nm a.out)" '0001 A from_specs'
wait_for_timestamps
rcc main.o
eq "$(count_processes)" 0
sed 's/from_specs=1/from_specs=2/' "$own_installation/specs" >changed
cat changed >"$own_installation/specs"
rcc main.o
has "$(nm a.out)" '0002 A from_specs'
mkdir libraries/x86_64-linux-gnu
has "$(get_link_arguments rcc main.o)" '^-L.*/libraries/x86_64-linux-gnu'
truncate -s -20 cache/rcc/probes/*
rcc main.o
./a.out

# A build from assembly reads the installed spec file itself.
echo 'int main(void) { return 0; }' | gcc -S -xc - -o main.s
strace -fqq -e trace=execve -e signal=none -o log "$RCC" main.s
eq "$(wc -l <log)" 1
has "$(nm a.out)" '0002 A from_specs'

# A wrapper can change its answer at any time.
printf '#!/bin/sh\nexec gcc $WRAPPER_OPTIONS "$@" # Configured with: x\n' | install /dev/stdin wrapper
touch -d yesterday wrapper
wait_for_timestamps
for number in 1 2; do
  RCC_CC=$PWD/wrapper WRAPPER_OPTIONS=-Wl,--defsym=from_wrapper=$number rcc main.o
  has "$(nm a.out)" "000$number A from_wrapper"
done

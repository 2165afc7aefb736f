# Constructors run against glibc 2.17, whose _start has to pass the functions that run them.
sysroot=$(conda_packages glibc-2.17 sysroot_linux-64=2.17)/x86_64-conda-linux-gnu/sysroot
# The same start code must also suit the machine's newer glibc.
for loader in "-Wl,-dynamic-linker,$sysroot/lib64/ld-linux-x86-64.so.2,-rpath,$sysroot/lib64" ''; do
  rcc --sysroot="$sysroot" "$TESTS/cases/runtime/_order.c" $loader
  exits 3 ./a.out m >output
  eq "$(xargs <output)" 'c m x d'
done

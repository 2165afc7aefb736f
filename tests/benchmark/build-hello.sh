build_row hello.c 'mold wild' "$WORKLOADS/hello.c"
eq "$(./ours)" hello
# What assembling and linking add to the compiler's own time.
measure 'hello.c, beside its compiler' "rcc=$(quoted "$RCC" "$WORKLOADS/hello.c" -o ours)" \
  "gcc -S alone=$(quoted gcc -S "$WORKLOADS/hello.c" -o out.s)"

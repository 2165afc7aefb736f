# The examples of embedding the assembler and the linker make a program together.
target=${CARGO_TARGET_DIR:-$ROOT/target}
(cd "$ROOT" && cargo build --quiet --workspace --examples)
printf '.globl _start\n_start: mov $60, %%eax\nmov $7, %%edi\nsyscall\n' | "$target/debug/examples/assemble" >start.o
"$target/debug/examples/link" start.o >program
chmod +x program
exits 7 ./program
fails 'Error' "$target/debug/examples/assemble" <<<mistake
fails 'multiple definition' "$target/debug/examples/link" start.o ./start.o

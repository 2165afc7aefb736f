# A small job for each tool that writes a file. Each takes the output's path last.

printf '.globl _start\n_start: mov $60, %%eax\nmov $7, %%edi\nsyscall\n.data\n.fill 100000, 1, 1\n' >start.s
as start.s -o start.o
ld start.o -o start

# each_writer FUNCTION: calls it with a command, whose output is in `wanted`, in a folder where `out/` is empty.
each_writer() {
  local job
  for job in 'as start.s -o' 'ld start.o -o' '-nostdlib start.s -o' 'objcopy -O ihex start'; do
    rm -rf out
    mkdir out
    rcc $job wanted
    "$1" "$RCC" $job
  done
}

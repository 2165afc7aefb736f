# Whichever system call fails, a tool gives the right output, or else the true cause and no damaged file.
mkdir first second include-first include-second
printf '.data\n.globl value\nvalue: .long %s\n.fill 20000, 1, 1\n' 1 | as -o first/value.o
printf '.data\n.globl value\nvalue: .long %s\n' 2 | as -o second/value.o
for directory in first second; do
  ar rcs $directory/libvalue.a $directory/value.o
  echo ".ascii \"$directory\"" >include-$directory/name.s
done
printf '.globl _start, main\n_start = main\nmain: mov value(%%rip), %%eax\nret\n.include "name.s"\n.incbin "name.s"\n' >start.s
rcc as -Iinclude-first start.s -o start.o
sed -i 's/_start, //; /^_start/d' start.s
rcc as -Iinclude-first start.s -o main.o
rcc ld start.o first/libvalue.a -o program
echo -Lfirst -Lsecond -lvalue >arguments
echo 'SECTIONS { .text : { *(.text) } }' | tee first/layout.ld >/dev/null
echo 'SECTIONS { .text 0x5000 : { *(.text) } }' >second/layout.ld

# These cannot fail, or are made only before main and after the last output.
INFALLIBLE='execve|poll|exit|exit_group|brk|arch_prctl|set_tid_address|set_robust_list|rseq|getpid|gettid|gete?uid|rt_sigprocmask|rt_sigaction|sigaltstack|futex|munmap|mprotect|getrandom'
injection_count=0

# inject_errors ARGUMENT...: rcc writes `out`, which starts as a copy of `program`, or else standard output.
inject_errors() {
  local count call index status
  cp program out
  strace -qq -o calls "$RCC" "$@" >expected.text
  mv out expected
  while read -r count call; do
    for ((index = 1; index <= count; index++)); do
      cp --remove-destination program out
      status=0
      strace -qq -o /dev/null -e trace="$call" -e inject="$call:error=EIO:when=$index" "$RCC" "$@" >text 2>messages || status=$?
      if ((status == 0)); then
        cmp -s out expected && cmp -s text expected.text || die "$*: a wrong output after $call number $index failed"
      else
        # Rust's own start-up code aborts, before rcc has opened anything.
        [[ ($status == 1 || $(<messages) == *'initialization or cleanup bug'*) && $(<messages) =~ Input/output\ error|out\ of\ memory ]] ||
          die "$*: status $status after $call number $index failed: $(<messages)"
        cmp -s out program || cmp -s out expected || [[ ! -e out && $* != 'objcopy -S out' ]] ||
          die "$*: a damaged output after $call number $index failed"
      fi
      ((++injection_count))
    done
  done < <(sed -n 's/(.*//p' calls | grep -vxE "$INFALLIBLE" | sort | uniq -c)
}

inject_errors as -Iinclude-first -Iinclude-second start.s -o out
inject_errors ld start.o @arguments -T layout.ld -o out
inject_errors -Iinclude-first -Iinclude-second start.s @arguments -o out
inject_errors objcopy -S out
inject_errors objcopy -O ihex program out
inject_errors nm first/libvalue.a
inject_errors size program
inject_errors objdump -dr start.o
echo "$injection_count errors were injected"
((injection_count > 300))

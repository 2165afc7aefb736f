rows() {
  gnu_cc -c "$WORKLOADS/hello.c"
  link_row "C hello, dynamic, ${TARGET%%-*}" gnu_cc hello.o
  eq "$(run ./ours)" hello
  link_row "C hello, static, ${TARGET%%-*}" gnu_cc -static hello.o
  eq "$(run ./ours)" hello
}
each_target rows

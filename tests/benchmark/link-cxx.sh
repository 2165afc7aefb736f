rows() {
  local object
  object=$(cached "words-$TARGET" gnu_cxx -g -c "$WORKLOADS/words.cc")/words.o
  link_row "C++, dynamic, ${TARGET%%-*}" gnu_cxx "$object"
  eq "$(run ./ours)" 2
  link_row "C++, static, ${TARGET%%-*}" gnu_cxx -static "$object"
  eq "$(run ./ours)" 2
}
each_target rows

source "$TESTS/benchmark/_linux.sh"
here=$PWD
cd "$KERNEL/linux"
# each_file ROW GREP_OPTION: one process for each source that has, or lacks, the preprocessor's first line.
each_file() {
  grep "$2" '^# 0 "<built-in>"' ../assembly/*.64.s >"$here/sources"
  local each=(xargs -a "$here/sources" -n1) options=(-I "$(linux_source)" -o)
  measure "$1 ($(wc -l <"$here/sources") files)" "rcc=$(quoted "${each[@]}" "$RCC" as "${options[@]}" "$here/ours.o")" \
    "GNU as=$(quoted "${each[@]}" as "${options[@]}" "$here/theirs.o")"
  compare-objects "$here"/{ours,theirs}.o
}
each_file "Linux, preprocessed assembly" -l
each_file "Linux, gcc's output" -L

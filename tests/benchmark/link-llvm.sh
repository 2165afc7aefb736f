gcc -c -xc - -o main.o <<'END'
void *LLVMModuleCreateWithName(const char *);
char *LLVMPrintModuleToString(void *);
/* Debian builds LLVM to call Polly, and packages that apart. */
void _Z18getPollyPluginInfov(void) {}
int puts(const char *);
int main(void) { puts(LLVMPrintModuleToString(LLVMModuleCreateWithName("linked"))); }
END
# These belong to single tools, whose options would clash at start-up.
mapfile -t archives < <(ls /usr/lib/llvm-19/lib/libLLVM*.a | grep -vE "TableGen|Exegesis|OptDriver")
program=(main.o -Wl,--whole-archive "${archives[@]}" -Wl,--no-whole-archive -lz -lzstd -l:lib{z3.so.4,edit.so.2,xml2.so.2,ffi.so.8,curl.so.4})

# row NAME OPTION...
row() {
  link_row "LLVM 19, $1" gnu_cxx "${program[@]}" "${@:2}"
  has "$(./ours)" "ModuleID = 'linked'"
}
row --whole-archive
row --gc-sections -Wl,--gc-sections
WITHOUT='ld wild' row --icf=all -Wl,--icf=all

# Programs of other shapes: many small archive members, one huge section, a lazy search of 200 archives, a large library.
system=/usr/lib/x86_64-linux-gnu

# row NAME 'FUNCTION...' ARGUMENT...: links a program that takes the address of each function.
row() {
  local functions=($2)
  gcc -xc -c - -o main.o <<<"$(printf 'void %s(void);' "${functions[@]}")
    void (*volatile all[])(void) = {$(printf '%s,' "${functions[@]}")};
    void _Z18getPollyPluginInfov(void) {}
    int main(void) { return !all[0]; }"
  link_row "$1" gnu_cxx main.o "${@:3}"
  ./ours
}
row 'OpenSSL, static' 'SSL_CTX_new TLS_method SSL_connect' -static -lssl -lcrypto
row 'ICU from its archives' 'ucol_open_72 udat_open_72 uregex_open_72' $system/libicu{i18n,uc,data}.a

compiler='LLVMInitializeX86Target LLVMInitializeX86AsmPrinter LLVMInitializeX86TargetMC LLVMRunPasses LLVMParseIRInContext'
mapfile -t archives < <(ls /usr/lib/llvm-19/lib/libLLVM*.a | grep -vE "TableGen|Exegesis|OptDriver")
row 'LLVM 19, an x86 compiler' "$compiler" -Wl,--start-group "${archives[@]}" -Wl,--end-group -lz -lzstd -l:libz3.so.4
row 'Against libLLVM.so' "$compiler" -L/usr/lib/llvm-19/lib -lLLVM

link_row 'libcrypto, -shared' gnu_cc -shared -Wl,-Bsymbolic,--whole-archive $system/libcrypto.a -Wl,--no-whole-archive
gcc -xc - -xnone ./ours -o version <<<'unsigned OPENSSL_version_major(void); int main(void) { return OPENSSL_version_major(); }'
exits 3 ./version

link_row 'C++, with AddressSanitizer' gnu_cxx -fsanitize=address -static-libasan \
  "$(cached "words-$TARGET" gnu_cxx -g -c "$WORKLOADS/words.cc")/words.o"
eq "$(./ours)" 2

config=/usr/lib/python3.11/config-3.11-x86_64-linux-gnu
libraries=(-lexpat -lz -lm)
program=(-no-pie -rdynamic main.o $config/libpython3.11.a "${libraries[@]}")
# _decimal is an extension module, which needs the interpreter's exports.
computes() { eq "$(PYTHONHOME=/usr "$1" -c 'import _decimal; print(_decimal.Decimal(6) * 7)')" 42; }
echo 'int Py_BytesMain(int, char **); int main(int c, char **v) { return Py_BytesMain(c, v); }' | gcc -c -xc - -o main.o

link_row CPython gnu_cc "${program[@]}"
computes ./ours

WITHOUT=wild link_row 'CPython, -Map' gnu_cc "${program[@]}" -Wl,-Map=map
computes ./ours

ld --verbose | sed -n '/^=====/,/^=====/{//!p}' >gnu.ld
WITHOUT='mold wild' link_row "CPython, by GNU ld's script" gnu_cc "${program[@]}" -T gnu.ld
computes ./ours

link_row 'CPython, -shared' gnu_cc -shared -Wl,--whole-archive $config/libpython3.11-pic.a -Wl,--no-whole-archive "${libraries[@]}"
gcc main.o ./ours -o python
computes ./python

ld_row 'CPython, -r' -m elf_x86_64 -r --whole-archive $config/libpython3.11.a
gcc -no-pie -rdynamic main.o ours "${libraries[@]}" -o python
computes ./python

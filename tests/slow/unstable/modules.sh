# gcc 16's `import std`, and its dependency files for modules.
printf 'import std;\nint main() { std::println("{}", 6 * 7); }\n' >main.cc
rcc c++ -std=c++23 -fmodules --compile-std-module main.cc
eq "$(./a.out)" 42
mkdir objects
g++ -std=c++23 -fmodules -fdeps-format=p1689r5 -MD -c main.cc -o objects/main.o
mv objects/main.ddi expected.ddi
rcc c++ -std=c++23 -fmodules -fdeps-format=p1689r5 -MD -c main.cc -o objects/main.o
cmp objects/main.ddi expected.ddi

# What the builds of real projects share: rcc as the compiler, Debian's hardening flags, and a process trace.
export CC=$RCC CXX="$RCC c++" MAKEFLAGS=-j$(nproc)
export CFLAGS='-g -O2 -fstack-protector-strong -Wformat -Werror=format-security'
export CXXFLAGS=$CFLAGS CPPFLAGS='-Wdate-time -D_FORTIFY_SOURCE=2' LDFLAGS='-Wl,-z,relro -Wl,-z,now'

# traced COMMAND...: the command succeeds without running the system's assembler or linker.
traced() {
  local log
  log=$(mktemp -p .)
  strace -fqq --seccomp-bpf -e trace=execve -e status=successful -e signal=none -o "$log" "$@"
  # CMake reads the help of the first ld on PATH, whatever the compiler.
  lacks "$(grep -v '"--help"]' "$log")" 'execve\("(/usr)?/(bin|lib)/([^"]*[-/])?(as|ld|ld\.bfd|ld\.gold|collect2)"'
  rm "$log"
}

with_gcc() { CC=gcc CXX=g++ "$@"; }

# autotools_project PACKAGE HEADER: configures as with gcc, and builds in ./ours.
autotools_project() {
  cp -r "$(debian_source "$1")" source
  (cd source; autoreconf -fi)
  mkdir ours theirs
  (cd theirs; with_gcc ../source/configure --disable-builddir --disable-docs)
  cd ours
  traced ../source/configure --disable-builddir --disable-docs
  diff "$2" "../theirs/$2"
  traced make
}

# The tools that rcc is timed against, and the kinds of row. Every row checks what rcc made.

measure() { "$MEASURE" "$@"; }
quoted() { printf '%s ' "${@@Q}"; }

# peer NAME: a linker's path. RCC_BENCH_PEERS may list folders that already hold the peers.
peer() {
  PATH=${RCC_BENCH_PEERS:-/nonexistent} type -P "$1" && return
  case $1 in
    wild) echo "$(cached wild cargo install --quiet --locked --root . wild-linker@0.10.0)/bin/wild" ;;
    *) echo "$(conda_packages linkers mold=2.40 lld=22)/bin/$1" ;;
  esac
}

# with_linker NAME: the option that makes gcc use a peer.
with_linker() {
  local path
  path=$(peer "$1")
  mkdir -p "with-$1"
  ln -sf "$path" "with-$1/ld"
  echo "-B$PWD/with-$1"
}

# build_row ROW 'PEER...' ARGUMENT...: from source to program. rcc's program is left in ./ours.
build_row() {
  local row=$1 peers=$2 name others=()
  shift 2
  for name in $peers; do others+=("gcc + $name=$(quoted gcc "$(with_linker "$name")" ${PEER_OPTIONS-} "$@" -o "out-$name")"); done
  measure "$row" "rcc=$(quoted "$RCC" "$@" -o ours)" "gcc + GNU ld=$(quoted gcc "$@" -o out-gnu)" "${others[@]}"
}

# assemble_row ROW FILE OPTION...: for $TARGET.
assemble_row() {
  measure "$1 ($(du -Lh "$2" | cut -f1))" "rcc=$(quoted "$RCC" as --target="$TARGET" "${@:2}" -o ours.o)" \
    "GNU as=$(quoted "${GNU_PREFIX}as" "${@:2}" -o theirs.o)"
  compare-objects ours.o theirs.o
}

# compiled NAME COMPILER ARGUMENT...: the path of the compiler's assembly, made once.
compiled() { echo "$(cached "assembly-$1" "${@:2}" -S -o out.s)/out.s"; }

# ld_row ROW ARGUMENT...: one command line, run by each linker. rcc's output is left in ./ours.
# WITHOUT lists the peers that cannot do the work.
ld_row() {
  local row=$1 name path without=${WITHOUT-} others=()
  shift
  [[ $TARGET == x86_64-* ]] || without+=' wild'
  # wild collects sections by default, so every linker is told; a later --gc-sections wins.
  printf '%s\n' --no-gc-sections "$@" >link.args
  for name in ld lld mold wild; do
    [[ " $without " != *" $name "* ]] || continue
    case $name in ld) path=${GNU_PREFIX}ld ;; lld) path=$(peer ld.lld) ;; *) path=$(peer $name) ;; esac
    others+=("${name/#ld/GNU ld}=$(quoted "$path" @link.args -o "out-$name")")
  done
  measure "$row" "rcc=$(quoted "$RCC" ld @link.args -o ours)" "${others[@]}"
}

# link_row ROW DRIVER ARGUMENT...: the same, for the link that gnu_cc or gnu_cxx would run.
link_row() {
  ld_row "$1" "$("${@:2}" -fno-use-linker-plugin -o unused -### 2>&1 | grep '/collect2 ' | cut -d' ' -f3- | sed 's/ -o unused//')"
}

WORKLOADS=$TESTS/benchmark/_workloads

# Runs sources from GNU as's test suite through GNU as and rcc, and counts where they agree.

SUITE=$(binutils_source)/gas/testsuite/gas
accepted=0 equal=0 rejected=0 also_rejected=0

# try FOLDER/SOURCE FLAGS...: prints a line if rcc differs from the target's GNU as.
try() {
  local source=$SUITE/$1 name=$1 difference
  shift
  local flags=("$@" -I "${source%/*}")
  if gnu as "${flags[@]}" "$source" -o gnu.o &>gnu.log; then
    accepted=$((accepted + 1))
    if ! rcc as --target="$TARGET" "${flags[@]}" "$source" -o rcc.o &>rcc.log; then
      echo "refused  $name $*: $(grep -v 'Warning:' rcc.log | grep -m1 -iE 'error|panic' | sed "s|$SUITE/||")"
    elif ! difference=$(compare-objects gnu.o rcc.o 2>&1); then
      echo "differs  $name $*: $difference"
    else
      equal=$((equal + 1))
    fi
  else
    rejected=$((rejected + 1))
    local status=0
    rcc as --target="$TARGET" "${flags[@]}" "$source" -o rcc.o &>rcc.log || status=$?
    case $status in
      0) echo "accepted $name $*: $(grep -m1 -i 'error' gnu.log | sed "s|$SUITE/||")" ;;
      1) also_rejected=$((also_rejected + 1)) ;;
      *) die "rcc ended with status $status on $name" ;;
    esac
  fi
}

# expect_shares EQUAL REJECTED: prints the counts, checks them against these percentages, and starts anew.
expect_shares() {
  echo "equal objects: $equal of $accepted; rejected: $also_rejected of $rejected"
  ((accepted > 0 && 100 * equal >= $1 * accepted)) || die "fewer than $1% of the objects are equal"
  ((100 * also_rejected >= $2 * rejected)) || die "fewer than $2% of the bad sources are rejected"
  accepted=0 equal=0 rejected=0 also_rejected=0
}

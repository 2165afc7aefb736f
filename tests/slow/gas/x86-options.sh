# The same, for the runs that the suite's own descriptions give options to.
source "$TESTS/slow/gas/_suite.sh"

for description in "$SUITE"/{i386,elf,cfi,macros,all}/*.d; do
  read -ra flags <<<"$(sed -n 's/^# *as: *//p' "$description" | head -1 | sed 's/-I *\S*//; s/--x32/--64/')"
  ((${#flags[@]})) || continue
  name=${description#"$SUITE"/}
  source=$(sed -n 's/^# *source: *//p' "$description" | head -1)
  if [[ $source ]]; then source=${name%/*}/$source; else source=${name%.d}.s; fi
  [[ -e $SUITE/$source ]] || continue
  # docs/compatibility.md lists the options that rcc refuses.
  if grep -E 'option .* is not supported|iamcu' <<<"$(rcc as "${flags[@]}" /dev/null -o empty.o 2>&1)" >>refused; then continue; fi
  case $name in
    *x86-64* | *x86_64* | *64.d | *64-* | elf/*) try "$source" --64 "${flags[@]}" ;;
    *) try "$source" --32 "${flags[@]}" ;;
  esac
done
echo "runs with an option that rcc refuses: $(wc -l <refused)"
expect_shares 90 90

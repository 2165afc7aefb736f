# rcc accepts, with an equal object, or rejects the ARM sources of GNU as's test suite as GNU as does.
source "$TESTS/slow/gas/_suite.sh"
use_target arm-none-eabi

# What lies beyond ARMv7 with VFP and Advanced SIMD, as tests, their options and their directives name it.
NEWER='armv[89]|archv8|automatic-lda|hlt|cortex-(a3[25]|a[5-7][0-9]|m[2358][35]|m52|r52|x)|neoverse|exynos|xgene|ares|fp-armv8|crypto|mve|cde'
OTHER='iwmmxt|maverick|ep9312|fpa|fpe|xscale|-EB|big-endian|fdpic|eabi=gnu|mccs|-mapcs-26'

# field NAME DESCRIPTION
field() { sed -n "s/^# *$1 *: *//p" "$2" | head -1; }

# Prints each source with the options that a description gives it.
runs() {
  local description source
  for description in "$SUITE"/arm/*.d; do
    read -r source _ <<<"$(field source "$description")"
    echo "${source:-$(basename "$description" .d).s}" $(field as "$description" | sed 's/-I *\S*//')
  done
}

outside=0
while read -r source options; do
  [[ -e $SUITE/arm/$source ]] || continue
  if grep -qiE "$NEWER|$OTHER" <<<"$source $options $(sed -En '/^\s*\.(arch|cpu|fpu)/Ip' "$SUITE/arm/$source")"; then
    outside=$((outside + 1))
  else
    try "arm/$source" $options
  fi
done < <(runs | sort -u)
echo "runs for other architectures: $outside"
expect_shares 96 98

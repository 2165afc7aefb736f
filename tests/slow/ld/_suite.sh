# Runs parts of GNU ld's test suite under DejaGnu, with GNU's assembler and tools around the linker on trial.

SUITE=$(binutils_source)/ld/testsuite

# Memory-binding segments, and a __start_ symbol that only dlsym asks for.
KNOWN_WHEN_RUN='Run (mbind2[ab]|pr21964-5)'

# dejagnu LINKER FILE.exp...: leaves ld.sum and ld.log in this folder.
dejagnu() {
  local tool
  mkdir -p bin tmpdir
  ln -sf "$1" bin/${GNU_PREFIX}ld
  ln -sf "$1" bin/ld
  {
    echo "set srcdir $SUITE; set objdir $PWD; set ld $PWD/bin/${GNU_PREFIX}ld; set LD \$ld; set ld_testsuite_bindir $PWD/bin"
    echo "set enable_libctf no; set development false; set experimental false; set flags {}"
    echo "set host_triplet x86_64-pc-linux-gnu; set build_triplet \$host_triplet; set target_triplet $TRIPLET; set target_alias $TRIPLET"
    for tool in as nm objdump objcopy ar strip size readelf elfedit ranlib; do
      echo "set $tool $GNU_PREFIX$tool; set ${tool^^} $GNU_PREFIX$tool"
    done
    echo "set CC_FOR_TARGET ${GNU_PREFIX}gcc; set CXX_FOR_TARGET ${GNU_PREFIX}g++"
  } >site.exp
  runtest --tool ld "${@:2}" &>runtest.log || true
}

# results: each case of ld.log as its outcome, its name and, for a failure, the cause.
results() {
  awk '
    /^(PASS|FAIL|XPASS|XFAIL|UNRESOLVED|UNSUPPORTED|UNTESTED): / {
      name = substr($0, index($0, " ") + 1)
      print ($1 ~ /PASS/ ? "pass" : "fail") "\t" name (seen[name]++ ? " #" seen[name] : "") "\t" (cause ? cause : "other")
      cause = ""; has_run = 0
    }
    /panicked/ { cause = "crash" }
    cause { next }
    /^Running: / { has_run = 1 }
    has_run && /^child killed|^child process exited abnormally|regexp_diff match failure|^extra (lines|regexps)/ { cause = "program fails when run"; next }
    /(elf32_x86_64|elf_iamcu|--x32|-mx32|pe-x86-64)/ && !/Executing on/ { cause = "x32, IAMCU or PE"; next }
    /ld: .*(unrecognized option|unrecognised emulation|is not supported|invalid argument|unknown architecture|cannot write output format|plugin needed)/ { cause = "option or format that rcc refuses" }
    /ld: .*unsupported relocation type|: unsupported relocation type/ { cause = "relocation that rcc refuses" }
    /regexp_diff match failure|^extra (lines|regexps)|^fail if no difference| differ\.$/ { cause = "listing differs from the pattern" }
    /^failed with: <.*no expected output/ { cause = "unexpected message" }
    /^failed with: </ && !cause { cause = "message differs" }
    /^succeeded with: <>, expected: <./ { cause = "expected message is not given" }
  ' ld.log
}

# suite NAME LEAST FILE.exp...: of the cases that GNU ld passes here, rcc must pass at least LEAST.
suite() {
  local name=$1 least=$2 reference passed
  shift 2
  case $TARGET in arm-none-*) TRIPLET=arm-none-eabi ;; *) TRIPLET=x86_64-pc-linux-gnu ;; esac
  reference=$(cached "ld-suite-$name-$TARGET" dejagnu "$(type -P "${GNU_PREFIX}ld")" "$@")
  mkdir "$name-$TARGET"
  (cd "$reference" && results) | awk -F'\t' '$1 == "pass" { print $2 }' >"$name-$TARGET/wanted"
  (
    cd "$name-$TARGET"
    dejagnu "$RCC" "$@"
    results | awk -F'\t' 'NR == FNR { wanted[$0]; next } $2 in wanted' wanted - >outcomes
    cut -f2 outcomes | { grep -vxFf - wanted || true; } | sed 's/.*/fail\t&\tnot reached/' >missing
    cat missing >>outcomes
    grep ^fail outcomes | cut -f2- | sort -t$'\t' -k2 -s || true
    grep ^fail outcomes | cut -f3 | sort | uniq -c || true
    passed=$(grep -c ^pass outcomes)
    echo "$name on $TARGET: $passed of $(wc -l <wanted)"
    lacks "$(<outcomes)" 'crash$'
    lacks "$(grep -vE "$KNOWN_WHEN_RUN" outcomes)" 'fails when run$'
    ((passed >= least)) || die "fewer than $least cases pass"
  )
}

# expect_files FOLDER...: the names of their test files.
expect_files() { for folder; do (cd "$SUITE" && echo "$folder"/*.exp); done; }

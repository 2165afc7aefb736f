# A cargo project whose build script compiles C, with rcc as its linker too.
source "$TESTS/slow/projects/_build.sh"
mkdir src
printf '[package]\nname = "mixed"\nedition = "2024"\n[build-dependencies]\ncc = "1"\n' >Cargo.toml
echo 'fn main() { cc::Build::new().file("twice.c").compile("twice"); }' >build.rs
echo 'int twice(int n) { return 2 * n; }' >twice.c
cat >src/lib.rs <<'END'
#[test]
fn calls_c() {
    unsafe extern "C" { safe fn twice(n: i32) -> i32; }
    assert_eq!(twice(21), 42);
}
END
CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=$RCC traced cargo test --target-dir target

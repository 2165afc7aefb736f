# rcc installs from a git URL and from its packages, and then works for an ordinary user with the checkout gone.
export CARGO_TARGET_DIR=$PWD/target CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false
mkdir checkout packages work
git -C "$ROOT" ls-files -z --cached --others --exclude-standard | tar c -C "$ROOT" --null -T - | tar x -C checkout
git -C checkout init -q
git -C checkout add .
git -C checkout -c user.name=test -c user.email=test@example.invalid commit -qm 'The tree under test'

cargo install --quiet --locked --git "file://$PWD/checkout" --root from-git rcc
(cd checkout; cargo package --quiet --workspace)
rm -rf checkout

# The libraries come from their packages, in place of the registry. This build is not optimised, so that it can use
# what `cargo package` compiled; the manifest shows that an ordinary one would be.
patches=()
for package in target/package/*.crate; do
  name=$(basename "${package%-*}")
  mkdir "packages/$name"
  tar xf "$package" -C "packages/$name" --strip-components=1
  [[ $name == rcc || $name == rcc-tests ]] || patches+=(--config "patch.crates-io.$name.path='$PWD/packages/$name'")
done
has "$(<packages/rcc/Cargo.toml)" '^lto = "fat"'
cargo install --quiet --locked --debug "${patches[@]}" --path packages/rcc --root from-packages
rm -rf packages target

cp -r "$EXAMPLES"/* work
printf '#include <stdio.h>\nint main(void) { puts("hello"); }\n' >work/hello.c
chmod -R a+rX .
chmod a+w work
user=()
((EUID != 0)) || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
cd work
for installed in from-git from-packages; do
  rcc() { "${user[@]}" env -i PATH="${PWD%/*}/$installed/bin:/usr/bin:/bin" rcc "$@"; }
  rcc -m32 manydots.s -o manydots
  eq "$(./manydots <<<3)" 'How many dots do you want to see? ...'
  rcc hello.c -o hello
  eq "$(./hello)" hello
  rcc --target=arm-none-eabi -mcpu=cortex-m3 -mthumb -Os -nostartfiles $(list_firmware_options) \
    -T cortex-m3/firmware.ld cortex-m3/{startup.s,main.c} -o firmware.elf
  rcc objcopy -O binary firmware.elf firmware.bin
  has "$(timeout 20 qemu-system-arm -M lm3s6965evb -nographic -no-reboot -nic none -kernel firmware.bin)" '^12 squared is 144'
  rm manydots hello firmware.*
done

# Builds a whole system with rcc, from unpatched sources: musl, BusyBox and Linux, for $TARGET.
export MAKEFLAGS=-j$(nproc)
SYSTEM=$TESTS/slow/system

linux_source() { cached linux tar xf /usr/src/linux-source-*.tar.xz --strip-components=1; }

# describe_target: sets what the three builds and QEMU call $TARGET.
describe_target() {
  case $TARGET in
    x86_64-*) ARCH=x86_64 MUSL=x86_64-linux-musl IMAGE=arch/x86/boot/bzImage MACHINE=(qemu-system-x86_64) CONSOLE=ttyS0 ;;
    i686-*) ARCH=i386 MUSL=i686-linux-musl IMAGE=arch/x86/boot/bzImage MACHINE=(qemu-system-x86_64) CONSOLE=ttyS0 ;;
    arm-*) ARCH=arm MUSL=arm-linux-musleabihf IMAGE=arch/arm/boot/zImage MACHINE=(qemu-system-arm -M virt) CONSOLE=ttyAMA0 ;;
  esac
  SYSROOT=$PWD/sysroot
  MUSL_CC=("$RCC" --target="$MUSL" --sysroot="$SYSROOT")
}

# build_musl: installs it in $SYSROOT, and links a program against it in both ways.
build_musl() {
  mkdir musl
  (
    cd musl
    CC="${MUSL_CC[*]}" AR=ar RANLIB=ranlib "$(debian_source musl)/configure" --target="$MUSL" --prefix=/usr --disable-wrapper
    make -s install DESTDIR="$SYSROOT"
  ) >/dev/null
  "${MUSL_CC[@]}" -O2 -static "$SYSTEM/_user.c" -o static
  "${MUSL_CC[@]}" -O2 "$SYSTEM/_user.c" -o dynamic
  eq "$(run ./static)" 'musl: 1.414 7 8'
  eq "$(run "$SYSROOT/usr/lib/libc.so" ./dynamic)" 'musl: 1.414 7 8'
}

build_busybox() {
  local make=(make -s -C "$(debian_source busybox)" O="$PWD/busybox" CC="${MUSL_CC[*]}" LD="$RCC ld" CROSS_COMPILE="$GNU_PREFIX") name
  mkdir busybox
  "${make[@]}" allnoconfig >/dev/null
  for name in STATIC LFS ASH ASH_ECHO FEATURE_SH_MATH FEATURE_SH_STANDALONE INSMOD MOUNT SED SHA256SUM REBOOT; do
    sed -i "s/^# CONFIG_$name is not set/CONFIG_$name=y/" busybox/.config
  done
  "${make[@]}" oldconfig < <(yes '' || true) >/dev/null
  "${make[@]}"
}

kbuild() {
  make -s -C "$(linux_source)" O="$PWD/linux" ARCH="$ARCH" CROSS_COMPILE="$GNU_PREFIX" CC="$RCC --target=$TARGET" LD="$RCC ld" "$@"
}

# build_linux CONFIGURATION: that configuration with _linux.config on top, and a module.
build_linux() {
  kbuild "$1" >/dev/null
  cat "$SYSTEM/_linux.config" >>linux/.config
  kbuild olddefconfig &>/dev/null
  kbuild "${IMAGE##*/}" modules
  mkdir module
  cp "$SYSTEM/_module.c" module/greeter.c
  echo 'obj-m := greeter.o' >module/Kbuild
  kbuild M="$PWD/module" modules
}

# boot: an init that rcc built starts BusyBox's shell, which runs both programs and loads the module.
boot() {
  local console
  "${MUSL_CC[@]}" -O2 -static "$SYSTEM/_init.c" -o init
  cat >script <<'S'
echo "shell: $((6 * 7))"
/static | /busybox sed s/musl/static/
/dynamic | /busybox sed s/musl/dynamic/
/busybox insmod /greeter.ko
/busybox reboot -f
S
  linux/usr/gen_init_cpio - >initramfs <<L
dir /dev 755 0 0
nod /dev/console 600 0 0 c 5 1
dir /lib 755 0 0
file /lib/$(ls "$SYSROOT/lib") $SYSROOT/usr/lib/libc.so 755 0 0
$(for file in init script static dynamic busybox/busybox module/greeter.ko; do echo "file /${file##*/} $file 755 0 0"; done)
L
  console=$(timeout 300 "${MACHINE[@]}" -nic none -nographic -no-reboot -m 256 -kernel "linux/$IMAGE" -initrd initramfs \
    -append "console=$CONSOLE panic=-1" </dev/null | tail -40)
  for line in 'init: process 1' 'shell: 42' 'static: 1.414 7 8' 'dynamic: 1.414 7 8' 'greeter: loaded 3'; do has "$console" "$line"; done
}

whole_system() {
  describe_target
  build_musl
  build_busybox
  build_linux "${LINUX_CONFIG:-tinyconfig}"
  boot
}

# keep_assembly FOLDER: from now on, all that the compiler hands to rcc's assembler is also saved as NUMBER.BITS.s.
keep_assembly() {
  mkdir -p "$1"
  install /dev/stdin keeping-gcc <<S
#!/bin/bash
set -o pipefail
[[ " \$* " == *' -o - '* && " \$* " == *' -D__KERNEL__ '* && " \$* " != *' /dev/null '* ]] || exec gcc "\$@"
[[ " \$* " =~ ' -m'(16|32)' ' ]] && bits=32 || bits=64
gcc "\$@" | tee "\$(mktemp -p ${1@Q} --suffix=.\$bits.s)"
S
  export RCC_CC=$PWD/keeping-gcc
}

# musl, BusyBox and Linux for x86-64 boot, and each of the kernel's objects equals GNU as's.
# LINUX_CONFIG=defconfig builds the usual kernel in place of the smallest.
source "$TESTS/slow/system/_system.sh"
keep_assembly "$PWD/assembly"
whole_system

cd linux
count=0
for source in ../assembly/*.s; do
  bits=${source%.s} options=(-I "$(linux_source)" "$source")
  as --"${bits##*.}" "${options[@]}" -o theirs.o
  rcc as --"${bits##*.}" "${options[@]}" -o ours.o
  compare-objects ours.o theirs.o || die "$source differs"
  ((++count))
done
echo "$count objects are equal"
((count > 400))

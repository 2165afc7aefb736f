# A file that is edited in place is never lost, and keeps its permissions and the links that lead to it.
source "$TESTS/cases/driver/_writers.sh"
rcc objcopy -S start stripped

ln -s program link
for names in program 'program program' 'program ./program' link 'link link'; do
  install -m 700 start program
  rcc objcopy -S $names
  cmp program stripped
  eq "$(stat -c %a program) $(readlink link)" '700 program' "$names"
done

for call in write,pwrite64,copy_file_range linkat unlink,unlinkat rename,renameat,renameat2; do
  for fault in signal=KILL error=ENOSPC; do
    cp start program
    (strace -qf -o /dev/null -e inject="$call:$fault" "$RCC" objcopy -S program; exit $?) 2>/dev/null || true
    cmp -s program start || cmp program stripped || die "$fault at $call"
  done
done

# The mode, ACL and extended attributes stay. So does the inode, if a new one cannot be given to the owner.
describe_attributes() { stat -c '%a %u %g' program; getfacl program; getfattr -d program; }
setfacl -d -m u:54321:rw .
for acl in '' u:12345:rw,g::-; do
  install -m 4755 start program
  setfacl -b ${acl:+-m $acl} program
  setfattr -n user.origin -v test program
  expected=$(describe_attributes)
  rcc objcopy -S program
  eq "$(describe_attributes)" "$expected"
done
install start program
inode=$(stat -c %i program)
strace -qf -o /dev/null -e inject=fchown:error=EPERM "$RCC" objcopy -S program
eq "$(stat -c %i program)" "$inode"
cmp program stripped
setfacl -k .

install -m 444 start program
without_privileges=()
((EUID != 0)) || without_privileges=(setpriv --bounding-set=-dac_override)
fails 'Permission denied' "${without_privileges[@]}" "$RCC" objcopy -S program
cmp program start

# A new file can be run if it is a program, whatever the input's permissions.
chmod 644 start
chmod 755 start.o
for job in start start.o '-O binary start' '-O ihex start'; do
  rm -f ours theirs
  rcc objcopy $job ours
  objcopy $job theirs
  eq "$(stat -c %a ours)" "$(stat -c %a theirs)" "$job"
done

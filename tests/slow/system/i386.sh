# musl, BusyBox and Linux for i386 boot.
source "$TESTS/slow/system/_system.sh"
use_target i686-linux-gnu
whole_system

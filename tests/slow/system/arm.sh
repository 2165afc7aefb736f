# musl, BusyBox and Linux for ARM boot.
source "$TESTS/slow/system/_system.sh"
use_target arm-linux-gnueabihf
whole_system

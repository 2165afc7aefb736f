# What the linker's tests share.

# lint FILE...: eu-elflint has no complaint that it does not also have about GNU ld's output.
lint() { lacks "$(eu-elflint --gnu-ld --quiet "$@" 2>&1 | grep -vE '__ehdr_start|stapsdt|^$|:$' || true)" .; }

# symbol FILE NAME: its address, as a decimal number.
symbol() { echo $((16#$(gnu nm "$1" | awk -v name="$2" '$3 == name { print $1 }'))); }

exports() { gnu nm -D --defined-only "$1" | awk '{ print $3 }' | sort | xargs; }
needed() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | xargs; }

# library NAME ARGUMENT...: builds libNAME.so, which programs linked with "${HERE[@]}" find.
library() { cc -shared -fPIC "${@:2}" -o "lib$1.so"; }
HERE=(-L. -Wl,-rpath,'$ORIGIN')

# modes: the kinds of program that the target's C library supports.
modes() { echo -pie -no-pie -static; [[ $TARGET == arm-* ]] || echo -static-pie; }

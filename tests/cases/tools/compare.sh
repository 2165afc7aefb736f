# size --compare accounts for every byte of both files, whoever linked them.
source "$TESTS/cases/tools/_common.sh"
adds_up() {
  rcc size --compare "$1" "$2" --json | python3 -c '
import json, os, sys
comparison = json.load(sys.stdin)
sizes = [os.path.getsize(path) for path in sys.argv[1:]]
for side, size in enumerate(sizes):
    end = 0
    for piece in comparison["files"][side]["pieces"]:
        assert piece["offset"] == end and piece["size"] > 0
        end += piece["size"]
    assert end == size
    assert all(sum(item["sizes"][side] for item in comparison[kind]) == size for kind in ("causes", "sections"))
assert sum(cause["change"] for cause in comparison["causes"]) == comparison["difference"] == sizes[1] - sizes[0]' "$@"
}
check() {
  samples
  cc c.o -lm -o ours
  gnu strip static -o stripped
  { cat dynamic; echo appended; } >longer
  for file in c.o dynamic static stripped lib.so longer; do adds_up ours $file; done
}
each_target check

# A known change goes to its cause, its section and its symbol.
for size in 1024 5120; do
  echo "const char table[$size] = {1}; int main(void) { return 0; }" >table.c
  rcc table.c -Wl,-z,noseparate-code -o table$size
done
report=$(rcc size --compare table1024 table5120)
has "$report" '^program data +[0-9]+ +[0-9]+ +\+4096  \+{30}$'
has "$report" '^program code +([0-9]+) +\1 +0$'
has "$report" ' \+4096  \.rodata$'
has "$report" ' 1024 +5120 +\+4096  table$'

# No name can end the page's script.
printf '.data\n"</script>": .zero 64\n' | rcc as -o odd.o
rcc size --compare odd.o table5120 --html page.html >/dev/null
eq "$(grep -o '</script>' page.html | wc -l)" 2

fails 'needs two files' rcc size --compare odd.o
fails 'same as output' rcc size --compare odd.o table5120 --html odd.o

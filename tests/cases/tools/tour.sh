# The commands in docs/tour.md print what it shows. There, `...` stands for any text.
cp -r "$EXAMPLES"/. .
mkdir bin
ln -s "$RCC" bin/rcc
PATH=$PWD/bin:$PATH python3 - "$ROOT/docs/tour.md" <<'P'
import re, subprocess, sys
blocks = re.findall(r"```console\n(.*?)```", open(sys.argv[1]).read(), re.S)
steps = [step.partition("\n") for block in blocks for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
assert len(steps) > 20
for command, _, shown in steps:
    printed = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    words = lambda text: " ".join(text.split())
    pattern = ".*".join(re.escape(words(part)) for part in shown.split("..."))
    assert re.fullmatch(pattern, words(printed)), f"$ {command}\nshown:\n{shown}printed:\n{printed}"
P

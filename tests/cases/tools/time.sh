# --time names each stage, as a table or a trace, and changes nothing else.
echo 'int main(void) { return 0; }' >main.c
table=$(rcc --time main.c -o timed 2>&1)
for stage in plan 'wait for the compiler' assemble link resolve write; do has "$table" "^ +[0-9.]+ +[0-9.]+% +$stage"; done
has "$table" '100.0%  total$'
rcc main.c -o plain
cmp timed plain

rcc -c main.c --time=trace.json
python3 -c '
import json
events = {event["name"]: event for event in json.load(open("trace.json"))["traceEvents"]}
outer, inner = events["build"], events["assemble"]
assert outer["args"]["file"] == "main.c" and outer["ph"] == "X" and outer["tid"] == inner["tid"]
assert outer["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"]'
has "$(rcc as --time -o empty.o </dev/null 2>&1)" ' emit$'
has "$(rcc ld --time -r main.o -o partial.o 2>&1)" ' lay out$'
has "$(rcc ld --stats -r main.o -o partial.o 2>&1)" ' total$'

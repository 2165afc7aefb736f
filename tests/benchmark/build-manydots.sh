# lld refuses the text relocations that GNU ld and mold allow, unless it is told to.
PEER_OPTIONS=-Wl,-z,notext build_row 'manydots.s, -m32' 'mold ld.lld' -m32 "$EXAMPLES/manydots.s"
has "$(./ours <<<3)" '\? \.\.\.$'

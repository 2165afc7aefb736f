# Sources compile side by side within make's limit, their messages keep their order, and an interrupt
# leaves nothing behind.
cat >counting-cc <<'END'
#!/bin/bash
[[ $* != *'-###'* ]] || exec gcc "$@"
touch running/$$
sleep "${PAUSE:-0.3}"
ls running | wc -l >>counts
rm running/$$
exec gcc "$@"
END
chmod +x counting-cc
mkdir running out
export RCC_CC=$PWD/counting-cc
for n in 1 2 3 4 5; do { echo "#warning source $n"; seq -f 'int v%g;' $n; } >s$n.c; done
printf 'all:\n\t+@$(RCC) -c s?.c\n' >Makefile
for jobs in 1 3; do
  rm -f counts
  eq "$(make -j$jobs 2>&1 | grep -o 'warning: #warning source .' | tr -dc 0-9)" 12345
  eq "$(sort -n counts | tail -1)" $jobs 'most compilers at once'
done

cd out
mkdir running
exits 124 env PAUSE=20 timeout -s INT 1 "$RCC" -c ../s?.c
eq "$(ls -A)" running

# A signal returns the jobserver's tokens.
mkfifo tokens
exec 8<>tokens
printf ++ >&8
exits 124 env PAUSE=20 MAKEFLAGS='-j3 --jobserver-auth=8,8' timeout 1 "$RCC" -c ../s?.c
eq "$(timeout 1 head -c2 <&8 || true)" ++

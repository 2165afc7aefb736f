#compdef rcc
# Completion of rcc's tools and options, for zsh.
local -a offers whole open
offers=(${(f)"$(command rcc completions zsh --words "${(@)words[2,CURRENT-1]}" "$PREFIX")"})
offers=(${offers/$'\t'/:})
open=(${(M)offers:#[^:]#[=,]:*})
whole=(${offers:|open})
_describe 'tool or option' whole -- open -S '' && [[ $PREFIX == -* ]] && return
compset -P '-*='
_files

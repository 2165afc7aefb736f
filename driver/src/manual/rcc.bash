# Completion of rcc's tools and options, for bash.
_rcc() {
  # COMP_WORDS is split at = too, so take the words from the line. $2 is the part that bash will replace.
  local line=${COMP_LINE:0:COMP_POINT} words word typed
  typed=${line##*[[:space:]]}
  read -ra words <<<"${line%"$typed"}"
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    COMPREPLY+=("${word:${#typed}-${#2}}")
  done < <(command rcc completions bash --words "${words[@]:1}" "$typed")
  if [[ $typed == -* ]]; then
    [[ ${COMPREPLY-} != *[=,] ]] || compopt -o nospace
  elif ((${#COMPREPLY[@]})); then
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
  fi
}
complete -o default -F _rcc rcc

# shellcheck shell=bash
# The program says what fits, so the commands, keys and formats of every plugin appear.
_perfhost() {
  local line=${COMP_LINE:0:COMP_POINT} words word=
  # Bash's own words are also cut at = and :.
  read -ra words <<<"$line"
  if [[ $line != *' ' ]]; then
    word=${words[-1]}
    unset 'words[-1]'
  fi
  words=("${words[@]/#~\//$HOME/}")
  local lead=${word%"${word##*[=,\{+]}"} kept=${word%"${word##*[=:]}"} offers offer
  read -rd '' -a offers < <("${words[0]}" --complete "$word" "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  for offer in "${offers[@]}"; do
    offer=$lead$offer
    if [[ $offer == "$word"* ]]; then COMPREPLY+=("${offer#"$kept"}"); fi
  done
}
complete -o default -F _perfhost perfhost

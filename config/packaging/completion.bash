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
  local program=${words[0]/#~\//$HOME/} candidates
  if [[ ${words[-1]} == -e || ${words[-1]} == --event ]]; then
    local event lead=${word%"${word##*[,\{]}"}
    for event in $("$program" list --raw-dump 2>/dev/null); do
      [[ $lead$event == "$word"* ]] && candidates+=("$lead$event")
    done
  else
    mapfile -t candidates < <("$program" --complete "$word" "${words[@]:1}" 2>/dev/null)
  fi
  local kept=${word%"${word##*[=:]}"}
  COMPREPLY=("${candidates[@]#"$kept"}")
}
complete -o default -F _perfhost perfhost

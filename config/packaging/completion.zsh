#compdef perfhost
# The program says what fits, so the commands, keys and formats of every plugin appear.
local -a candidates
local program=${~words[1]}
if [[ $words[CURRENT-1] == (-e|--event) ]]; then
  compset -P '*[,{]'
  candidates=(${=$($program list --raw-dump 2>/dev/null)})
else
  candidates=(${(f)"$($program --complete "$PREFIX" ${(Q)words[2,CURRENT-1]} 2>/dev/null)"})
fi
compadd -Q -a candidates || _files

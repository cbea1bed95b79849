#compdef perfhost
# The program says what fits, so the commands, keys and formats of every plugin appear.
local -a typed=(${${(Q)words[1,CURRENT-1]}/#\~\//$HOME/})
local -a candidates=(${=$($typed[1] --complete "$PREFIX" $typed[2,-1] 2>/dev/null)})
(( $#candidates )) && compset -P '*[=,{+]'
compadd -Q -a candidates || _files

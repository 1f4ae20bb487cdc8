#compdef palms
# Completion of palms for zsh. The tables are generated from its help.

_palms_names() {
  local -a names=(${(f)"$(command palms $1 --names 2>/dev/null)"})
  compadd -a names
}

local verb takes_command
local -a verbs specs
(( CURRENT == 2 )) || verb=$words[2]

case $verb in
  # TABLES
esac

if (( CURRENT == 2 )); then
  if [[ $PREFIX == -* ]]; then _arguments : $specs; else _describe command verbs; fi
  return
fi

local -i dashes=${words[(i)--]}
if [[ -n $takes_command ]] && (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
else
  shift words
  (( CURRENT -= 1 ))
  _arguments -S : $specs
fi

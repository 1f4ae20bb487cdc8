# Completion of palms for bash 4 and later. The tables are generated from its help.

# Describes a verb in the caller's variables. An offer is a list of words, or @ and a kind.
_palms_describe() {
  case $1 in
    # TABLES
    *) ;;
  esac
}

# Offers what `palms $1 --names` prints. That comes from a project's files, so it must not reach
# compgen, which would expand it. Bash replaces only $2, the part after a colon.
_palms_names() {
  local typed=${COMP_LINE:0:COMP_POINT} name
  typed=${typed##*[ =]}
  COMPREPLY=()
  while IFS= read -r name; do
    [[ $name != "$typed"* ]] || COMPREPLY+=("$(printf %q "${name#"${typed%"$2"}"}")")
  done < <(command palms "$1" --names 2>/dev/null)
}

_palms_offer() {
  local how=(-W "$1")
  case $1 in
    @run) _palms_names list "$2"; return ;;
    @task) _palms_names tasks "$2"; return ;;
    @file) how=(-f) ;;
    @folder) how=(-d) ;;
    @command) how=(-c) ;;
  esac
  [[ $1 != @* ]] || compopt -o filenames
  mapfile -t COMPREPLY < <(compgen "${how[@]}" -- "$2")
}

# Completes the command that starts at word $1, with its own completion if bash-completion is there.
_palms_command() {
  if declare -F _command_offset >/dev/null; then
    _command_offset "$1"
  elif ((COMP_CWORD == $1)); then
    _palms_offer @command "$2"
  else
    _palms_offer @file "$2"
  fi
}

_palms() {
  local current=$2 verb='' flags='' rest='' takes_command='' operands=() count=0 pending='' word i
  local -A values=()
  ((COMP_CWORD == 1)) || verb=${COMP_WORDS[1]}
  _palms_describe "$verb"
  for ((i = 2; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $pending ]]; then
      # Bash splits --flag=value into three words.
      [[ $word == = ]] || pending=''
    elif [[ $word == -- && $takes_command ]]; then
      _palms_command $((i + 1)) "$current"
      return
    elif [[ $word != -* ]]; then
      # It splits a:b into three, too.
      [[ $word == : || ${COMP_WORDS[i + 1]} == : ]] || count=$((count + 1))
    elif [[ ${values[$word]+set} ]]; then
      pending=$word
    fi
  done
  if [[ $pending ]]; then
    _palms_offer "${values[$pending]}" "$current"
  elif [[ $current == -* ]]; then
    _palms_offer "$flags" "$current"
  else
    _palms_offer "${operands[count]-$rest}" "$current"
  fi
}

complete -F _palms palms

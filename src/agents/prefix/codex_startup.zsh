# `palms setup` writes this file, and Codex names its folder in ZDOTDIR. It hands a call of Codex's
# shell tool to PALMS, and gives any other shell the user's own start-up files.

# This shell only loads Codex's snapshot, and then becomes the shell of the call.
[[ ${ZSH_EXECUTION_STRING-} == __CODEX_SNAPSHOT_* ]] && return

__palms=${ZDOTDIR:h}/palms
ZDOTDIR=${PALMS_SET_ZDOTDIR-${PALMS_INHERITED_ZDOTDIR-}}
[[ -n $ZDOTDIR ]] || unset ZDOTDIR
if [[ ${BASH_ENV-} == */palms/prefix/codex/bash_env ]]; then
  BASH_ENV=${PALMS_SET_BASH_ENV-${PALMS_INHERITED_BASH_ENV-}}
  [[ -n $BASH_ENV ]] || unset BASH_ENV
fi
unset PALMS_SET_BASH_ENV PALMS_INHERITED_BASH_ENV PALMS_SET_ZDOTDIR PALMS_INHERITED_ZDOTDIR

# Only a plain `zsh -c SCRIPT` or `zsh -lc SCRIPT` can be started anew.
if [[ -n ${CODEX_THREAD_ID-} && -n ${ZSH_EXECUTION_STRING-} && -x $__palms &&
  "${${ZSH_ARGZERO-}:t} $# ${-%l}" == "zsh 0 569X" && ! -o pipefail && ! -t 0 && ! -t 1 ]]; then
  exec "$__palms" --shell --codex "$ZSH_ARGZERO" "-${-#569X}c" "$ZSH_EXECUTION_STRING"
fi

unset __palms
if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then source "${ZDOTDIR-$HOME}/.zshenv"; fi

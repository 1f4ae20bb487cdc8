# `palms setup` writes this file, and Codex names it in BASH_ENV. It hands a call of Codex's shell
# tool to PALMS, and gives any other shell the user's own start-up file. It keeps to bash 3.2.

# This shell only loads Codex's snapshot, and then becomes the shell of the call.
case ${BASH_EXECUTION_STRING-} in __CODEX_SNAPSHOT_*) return ;; esac

__palms=${PALMS_SET_BASH_ENV-${PALMS_INHERITED_BASH_ENV-}}
if [ -n "$__palms" ]; then BASH_ENV=$__palms; else unset BASH_ENV; fi
case ${ZDOTDIR-} in */palms/prefix/codex)
  ZDOTDIR=${PALMS_SET_ZDOTDIR-${PALMS_INHERITED_ZDOTDIR-}}
  [ -n "$ZDOTDIR" ] || unset ZDOTDIR
esac
unset PALMS_SET_BASH_ENV PALMS_INHERITED_BASH_ENV PALMS_SET_ZDOTDIR PALMS_INHERITED_ZDOTDIR

# Only a plain `bash -c SCRIPT` can be started anew. A login shell has read its profile by now, and
# would lose the functions from there.
__palms=${BASH_SOURCE[0]%/*/*}/palms
if [ -n "${CODEX_THREAD_ID-}" ] && [ -n "${BASH_EXECUTION_STRING-}" ] && [ -x "$__palms" ] &&
  [ "${0##*/} $# $- $SHELLOPTS" = "bash 0 hBc braceexpand:hashall:interactive-comments" ] &&
  ! { shopt -q login_shell && compgen -A function >/dev/null; } &&
  [ ! -t 0 ] && [ ! -t 1 ]; then
  exec "$__palms" --shell --codex "$BASH" -c "$BASH_EXECUTION_STRING"
fi

# Bash expands the name as if it stood in double quotes.
__palms=${BASH_ENV-}
case $__palms in *[\$\`]*) eval "__palms=\"$__palms\"" ;; esac
# shellcheck source=/dev/null
if [ -r "$__palms" ]; then . "$__palms"; fi
unset __palms

# `palms setup` writes this file, and Claude Code names it in BASH_ENV. It hands a call of the Bash
# tool to PALMS, and gives any other shell the user's own start-up file.

__palms=${PALMS_SET_BASH_ENV-${PALMS_INHERITED_BASH_ENV-}}
if [ -n "$__palms" ]; then BASH_ENV=$__palms; else unset BASH_ENV; fi
unset PALMS_SET_BASH_ENV PALMS_INHERITED_BASH_ENV

__palms=@PROGRAM@
if [[ ${BASH_EXECUTION_STRING-} == *"eval "*" && pwd -P >"* && "$# $-" == "0 hBc" && -x $__palms ]]
then
  # Otherwise Git Bash would rewrite whatever looks like a path in the script.
  MSYS2_ARG_CONV_EXCL="--script=${MSYS2_ARG_CONV_EXCL+;$MSYS2_ARG_CONV_EXCL}" \
    exec "$__palms" --shell --git-bash "$BASH" "--script=$BASH_EXECUTION_STRING"
fi

# Bash expands the name as if it stood in double quotes.
__palms=${BASH_ENV-}
case $__palms in *[\$\`]*) eval "__palms=\"$__palms\"" ;; esac
# shellcheck source=/dev/null
if [ -r "$__palms" ]; then . "$__palms"; fi
unset __palms

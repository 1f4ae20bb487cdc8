# planted.sh BUG PALMS VERB --json ARGUMENT…: PALMS with one bug, to show that chaos catches it.
bug=$1 palms=$2 verb=$3
shift 4

case $bug/$verb in
  wrong-status/run)
    "$palms" run --json "$@" | sed 's/"status":"CRASHED"/"status":"FAILURE"/'
    ;;
  wrong-stop/stop) exec "$palms" stop --json "$PALMS_CALLER" "${@:2}" ;;
  lost-notice/events) "$palms" events --json | sed 1d ;;
  stray-process/run) exec "$palms" run --json --leftovers keep "$@" ;;
  *) exec "$palms" "$verb" --json "$@" ;;
esac

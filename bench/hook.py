"""The time of a hook before and after a shell call, against `tsp -f true`."""

import json
from collections.abc import Callable
from functools import partial

from rig import Figure, Rig, beside_tsp

EVENTS = ("PreToolUse", "PostToolUse")


def hook_call(rig: Rig, event: str) -> Callable[[], None]:
    payload = rig.workspace.with_name(f"{rig.workspace.name}-{event}.json")
    payload.write_text(json.dumps({
        "session_id": rig.env["PALMS_CALLER"], "cwd": str(rig.workspace), "hook_event_name": event,
        "tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "call-1"}))
    return partial(rig.call, rig.palms, "hook", "claude", stdin=str(payload))


def measure(rig: Rig) -> list[Figure]:
    rig.run_true()  # so that there is a database to open
    return beside_tsp(rig, {f"hook {event}": hook_call(rig, event) for event in EVENTS})

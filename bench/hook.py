"""The time of a hook before and after a shell call, against `tsp -f true`."""

import json
import os
import subprocess
from functools import partial
from pathlib import Path

from rig import Figure, Rig, median_milliseconds

EVENTS = ("PreToolUse", "PostToolUse")


def write_payload(rig: Rig, event: str) -> Path:
    path = rig.workspace.parent / f"{event}.json"
    path.write_text(json.dumps({
        "session_id": "bench", "cwd": str(rig.workspace), "hook_event_name": event,
        "tool_name": "Bash", "tool_input": {"command": "make test"}, "tool_use_id": "call-1"}))
    return path


def call_hook(rig: Rig, payload: Path) -> None:
    argv = [rig.palms, "hook", "claude"]
    streams = [(os.POSIX_SPAWN_OPEN, stream, str(path), os.O_RDWR, 0)
               for stream, path in enumerate((payload, os.devnull, os.devnull))]
    _, status = os.waitpid(os.posix_spawn(argv[0], argv, rig.env, file_actions=streams), 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), argv)


def measure(rig: Rig) -> list[Figure]:
    rig.call(rig.palms, "run", "--", "true")  # so that there is a database to open
    actions = [partial(call_hook, rig, write_payload(rig, event)) for event in EVENTS]
    if rig.tsp:
        actions.append(partial(rig.call, rig.tsp, "-f", "true"))
    times = median_milliseconds(actions, rig.rounds)
    peer = times[-1] if rig.tsp else None
    return [Figure(f"hook {event}", "ms", time, "tsp -f", peer)
            for event, time in zip(EVENTS, times)]

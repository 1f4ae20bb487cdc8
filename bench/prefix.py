"""What the shell prefix adds to each client's call of `true`, against a whole `tsp -f true`."""

import dataclasses
import json
import shutil
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig import Figure, Rig, median_milliseconds

CLAUDE_SCRIPT = ("source /dev/null 2>/dev/null || true && eval 'true claude' < /dev/null && "
                 "pwd -P >| /dev/null")

Action = Callable[[], None]


def with_variables(rig: Rig, **variables: str) -> Rig:
    return dataclasses.replace(rig, env={**rig.env, **variables})


def calls_by_shape(rig: Rig, shell: str) -> dict[str, tuple[Action, Action]]:
    """Each call without PALMS, and with it."""
    home = Path(rig.env["HOME"])
    rig.output(rig.palms, "setup", "codex", "--yes")
    config = tomllib.loads((home / ".codex/config.toml").read_text())
    codex = with_variables(rig, CODEX_THREAD_ID="bench", SHLVL="1",
                           **config["shell_environment_policy"]["set"])
    codex_script = f"__CODEX_SNAPSHOT_OVERRIDE_SET_0=x; exec {shell} -c 'true codex'"
    opencode = with_variables(rig, PALMS_SHELL=shell, PALMS_SHELL_CALLER="bench")
    link = str(Path(codex.env["ZDOTDIR"]).with_name("bash"))
    plain = partial(rig.call, shell, "-c")
    return {
        "a call of Claude Code": (partial(plain, CLAUDE_SCRIPT),
                                  partial(rig.call, rig.palms, "--shell", CLAUDE_SCRIPT)),
        "a call of Codex": (partial(plain, codex_script),
                            partial(codex.call, shell, "-c", codex_script)),
        "a call of opencode": (partial(plain, "true opencode"),
                               partial(opencode.call, link, "-c", "true opencode")),
        "any other script": (partial(plain, "true"),
                             partial(rig.call, rig.palms, "--shell", "true")),
    }


def measure(rig: Rig) -> list[Figure]:
    shell = shutil.which("bash") or "/bin/bash"
    rig = with_variables(rig, SHELL=shell)
    calls = calls_by_shape(rig, shell)
    actions = [action for pair in calls.values() for action in pair]
    if rig.tsp:
        actions.append(partial(rig.call, rig.tsp, "-f", "true"))
    times = median_milliseconds(actions, rig.rounds)
    # A prefix that steps aside is fast, and measures nothing.
    listed = rig.output(rig.palms, "list", "--all", "--json").splitlines()
    recorded = {json.loads(line)["command"] for line in listed}
    if missing := {"true claude", "true codex", "true opencode"} - recorded:
        raise RuntimeError(f"the prefix recorded no run of {sorted(missing)}")
    peer = times[-1] if rig.tsp else None
    return [Figure(f"added to {name}", "ms", prefixed - plain, "tsp -f", peer)
            for name, plain, prefixed in zip(calls, times[::2], times[1::2])]

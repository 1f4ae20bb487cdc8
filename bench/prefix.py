"""What the shell prefix adds to a call of `true`, against a whole `tsp -f true`."""

import dataclasses
import shutil
import subprocess
from functools import partial

from rig import Figure, Rig, median_milliseconds

SCRIPT = ("source /dev/null 2>/dev/null || true && eval true < /dev/null && "
          "pwd -P >| /dev/null")


def measure(rig: Rig) -> list[Figure]:
    shell = shutil.which("bash") or "/bin/sh"
    rig = dataclasses.replace(rig, env={**rig.env, "SHELL": shell})
    actions = [partial(rig.call, shell, "-c", SCRIPT),
               partial(rig.call, rig.palms, "--shell", SCRIPT),
               partial(rig.call, shell, "-c", "true"),
               partial(rig.call, rig.palms, "--shell", "true")]
    if rig.tsp:
        actions.append(partial(rig.call, rig.tsp, "-f", "true"))
    plain, prefixed, other, other_prefixed, *rest = median_milliseconds(actions, rig.rounds)
    # A prefix that steps aside is fast, and measures nothing.
    if not subprocess.check_output([rig.palms, "list", "--all", "--json"], env=rig.env):
        raise RuntimeError("the prefix recorded no run")
    peer = rest[0] if rest else None
    return [Figure("added to a shell call", "ms", prefixed - plain, "tsp -f", peer),
            Figure("added to any other script", "ms", other_prefixed - other, "tsp -f", peer)]

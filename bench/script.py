"""What following a script's steps costs, against the same script when it is not followed."""

import shutil
from functools import partial

from rig import Figure, Rig, median_milliseconds

TURNS = 100_000
MAX_LOOP_ROUNDS = 20
THREE_STEPS = {
    "three steps": "cd . && /bin/true | cat; echo done",
    "three steps with a closing tail": "cd . && /bin/echo a 2>&1 | tail -1; echo done",
}


def measure(rig: Rig) -> list[Figure]:
    bash = shutil.which("bash") or "bash"
    # PALMS knows a shell by its name, so under another one the script runs as written.
    unknown = rig.workspace / "unknown-shell"
    unknown.symlink_to(bash)

    def against_plain(name: str, script: str, rounds: int) -> Figure:
        followed, plain = median_milliseconds(
            [partial(rig.call, rig.palms, "run", "--", shell, "-c", script)
             for shell in (bash, str(unknown))], rounds)
        return Figure(name, "ms", followed, "not followed", plain)

    figures = [against_plain(f"round trip of {name}", script, rig.rounds)
               for name, script in THREE_STEPS.items()]
    turns = rig.sized(TURNS)
    loop = (f"/bin/true; for ((i = 0; i < {turns}; i++)); do n=$((n + i)); [ $n -ge 0 ] && :; "
            "done; echo $n | cat")
    followed, plain = median_milliseconds(
        [partial(rig.call, rig.palms, "run", "--script", loop),
         partial(rig.call, bash, "-c", loop)],
        min(rig.rounds, MAX_LOOP_ROUNDS))
    unknown.unlink()
    return [*figures, Figure(f"a loop of {turns:,} turns", "ms", followed, "bash alone", plain)]

"""The time from starting `palms run -- true` to its exit, against `tsp -f true`."""

from functools import partial

from rig import Figure, Rig, median_milliseconds


def measure(rig: Rig) -> list[Figure]:
    actions = [partial(rig.call, rig.palms, "run", "--", "true")]
    if rig.tsp:
        actions.append(partial(rig.call, rig.tsp, "-f", "true"))
    palms, *peer = median_milliseconds(actions, rig.rounds)
    return [Figure("round trip of true", "ms", palms, "tsp -f", peer[0] if peer else None)]

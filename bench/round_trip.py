"""The time from starting `palms run -- true` to its exit, against `tsp -f true` and pueue."""

import os
from dataclasses import replace

import pueue
from repository import warm_repository
from rig import Figure, Rig, beside_tsp, median_milliseconds

FILES = 20_000
MAX_PUEUE_ROUNDS = 10


def beside_pueue(rig: Rig, name: str) -> Figure:
    with pueue.round_trip(rig) as peer:
        actions = [rig.run_true, peer] if peer else [rig.run_true]
        palms, *others = median_milliseconds(actions, min(rig.rounds, MAX_PUEUE_ROUNDS))
    return Figure(name, "ms", palms, "pueue", others[0] if others else None)


def beside_release(rig: Rig) -> list[Figure]:
    """Against the program that PALMS_RELEASED names, which has a state folder of its own."""
    name = "round trip of true in an empty folder"
    if not (program := os.environ.get("PALMS_RELEASED")):
        return []
    released = replace(rig, palms=program,
                       env={**rig.env, "PALMS_HOME": rig.env["PALMS_HOME"] + "-released"})
    try:
        now, before = median_milliseconds([rig.run_true, released.run_true], rig.rounds)
    finally:
        released.call(program, "daemon", "stop")
    return [Figure(name, "ms", now, "the release", before)]


def measure(rig: Rig) -> list[Figure]:
    files = rig.sized(FILES)
    repository = warm_repository(rig, "repository", files)
    warm = f"round trip of true among {files:,} files"
    actions = {"round trip of true in an empty folder": rig.run_true, warm: repository.run_true}
    return [*beside_tsp(rig, actions), beside_pueue(repository, warm), *beside_release(rig)]

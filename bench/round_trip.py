"""The time from starting `palms run -- true` to its exit, against `tsp -f true` and pueue."""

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


def measure(rig: Rig) -> list[Figure]:
    files = rig.sized(FILES)
    repository = warm_repository(rig, "repository", files)
    warm = f"round trip of true among {files:,} files"
    actions = {"round trip of true in an empty folder": rig.run_true, warm: repository.run_true}
    return [*beside_tsp(rig, actions), beside_pueue(repository, warm)]

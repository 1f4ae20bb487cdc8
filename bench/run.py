#!/usr/bin/env python3
"""Measures PALMS beside its peers in one run. Use the release build, on a quiet machine."""

import argparse
import dataclasses
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import flood
import guard
import hook
import idle
import mcp_call
import notice
import prefix
import queue_drain
import remote
import round_trip
import scale
import script
import up
from rig import Figure, Rig, scratch_rig

MEASURES: dict[str, Callable[[Rig], list[Figure]]] = {
    "round-trip": round_trip.measure,
    "mcp": mcp_call.measure,
    "scale-live": scale.measure_live,
    "scale-ended": scale.measure_ended,
    "idle": idle.measure,
    "prefix": prefix.measure,
    "script": script.measure,
    "hook": hook.measure,
    "flood": flood.measure,
    "guard-10k": partial(guard.measure, files=10_000),
    "guard-100k": partial(guard.measure, files=100_000),
    "guard-edit": guard.measure_edit,
    "notice": notice.measure,
    "up": up.measure,
    "queue": queue_drain.measure,
    "remote": remote.measure,
}


def parse_arguments() -> argparse.Namespace:
    built = Path(__file__).resolve().parents[1] / "build" / "palms"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE",
                        help=f"{', '.join(MEASURES)} (default: all)")
    parser.add_argument("--palms", type=Path, default=os.environ.get("PALMS_BIN", built),
                        help="the program (default: PALMS_BIN, else build/palms)")
    parser.add_argument("--rounds", type=int, default=500, help="samples of each time")
    parser.add_argument("--shrink", type=int, default=1, metavar="N",
                        help="for a trial: divide the numbers of files and runs by N")
    parser.add_argument("--json", action="store_true", help="one object a figure")
    arguments = parser.parse_args()
    if unknown := set(arguments.measures) - set(MEASURES):
        parser.error(f"no measure is called {min(unknown)}; there are {', '.join(MEASURES)}")
    if min(arguments.rounds, arguments.shrink) < 1:
        parser.error("--rounds and --shrink must be at least 1")
    if not arguments.palms.is_file():
        parser.error(f"{arguments.palms} is missing: build it, or name it with --palms")
    return arguments


def as_text(figure: Figure) -> str:
    peer = "not installed" if figure.peer is None else f"{figure.peer:.4g} {figure.unit}"
    ratio = "" if figure.ratio is None else f"; ratio {figure.ratio:.2f}"
    return f"{figure.name}: {figure.palms:.4g} {figure.unit}; {figure.peer_name} {peer}{ratio}"


def as_json(figure: Figure) -> str:
    return json.dumps({**dataclasses.asdict(figure), "ratio": figure.ratio})


def main() -> None:
    arguments = parse_arguments()
    render = as_json if arguments.json else as_text
    for name in arguments.measures or MEASURES:
        with scratch_rig(arguments.palms.resolve(), arguments.rounds, arguments.shrink) as rig:
            for figure in MEASURES[name](rig):
                print(render(figure), flush=True)


if __name__ == "__main__":
    main()

"""`list`, hooks and `run` beside many live or ended runs, against the same beside none."""

import contextlib
import dataclasses
import fcntl
import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from hook import EVENTS, hook_call
from repository import warm_repository
from rig import Figure, Rig, median_milliseconds, scratch_rig

LIVE_RUNS = 1000
ENDED_RUNS = 100_000
REAL_ENDED_RUNS = 200
ORIGINALS = 4  # ext4 allows a file 65,000 links
COPIED_FILES = ("run.json", "outcome.jsonl")
REPOSITORY_FILES = 100
MAX_ROUNDS = 100

# The runs of `run` fill every caller's list, so that all then print as many rows.
ACTIONS: dict[str, Callable[[Rig], Callable[[], None]]] = {
    "list": lambda rig: partial(rig.call, rig.palms, "list"),
    **{f"hook {event}": partial(hook_call, event=event) for event in EVENTS},
    "run": lambda rig: rig.run_true,
    "full list": lambda rig: partial(rig.call, rig.palms, "list"),
}


def newcomer(rig: Rig, name: str) -> Rig:
    """A caller with a warm repository of its own, and no run."""
    caller = dataclasses.replace(rig, env={**rig.env, "PALMS_CALLER": name})
    repository = warm_repository(caller, name, REPOSITORY_FILES)
    repository.call(rig.palms, "clean")
    return repository


def listed(rig: Rig, *flags: str) -> list[str]:
    lines = rig.output(rig.palms, "list", "--json", *flags).splitlines()
    return [json.loads(line)["run_id"] for line in lines]


@contextlib.contextmanager
def live_runs(owner: Rig, count: int) -> Iterator[None]:
    path = owner.workspace.parent / "gate"
    with open(path, "wb") as gate:  # closing it ends every run
        fcntl.flock(gate, fcntl.LOCK_EX)
        for _ in range(count):
            owner.call(owner.palms, "start", "--", "flock", "--shared", str(path), "true")
        yield
        runs = listed(owner, "--live")
    if len(runs) != count:
        raise RuntimeError(f"{len(runs)} of the {count} runs were still live after the timing")
    for start in range(0, count, 100):
        owner.call(owner.palms, "wait", *runs[start:start + 100])


def copy_rows(database: Path, original: str, copies: list[str]) -> None:
    with contextlib.closing(sqlite3.connect(database)) as index, index:
        (seq,), = index.execute("SELECT seq FROM runs WHERE run_id = ?", [original])
        (last,), = index.execute("SELECT max(seq) FROM runs")
        index.executemany(
            "INSERT INTO runs(run_id, workspace, caller, hash, from_prefix, standing, ended_at, "
            "disk_bytes) SELECT ?, workspace, caller, hash, from_prefix, standing, ended_at, "
            "disk_bytes FROM runs WHERE seq = ?", ((copy, seq) for copy in copies))
        index.execute("INSERT INTO subscriptions(run, caller, told_end) "
                      "SELECT seq, caller, 1 FROM runs WHERE seq > ?", [last])
        index.execute("UPDATE totals SET value = (SELECT sum(disk_bytes) FROM runs) "
                      "WHERE name = 'disk_bytes'")


def copy_folders(runs: Path, original: str, copies: list[str]) -> None:
    with contextlib.chdir(runs):
        for copy in copies:
            os.mkdir(copy, 0o700)
            for name in COPIED_FILES:
                os.link(f"{original}/{name}", f"{copy}/{name}")


@contextlib.contextmanager
def ended_runs(owner: Rig, count: int) -> Iterator[None]:
    """The newest are real. The rest are copies, which takes seconds and not minutes."""
    state = Path(owner.env["PALMS_HOME"])
    (state / "config.toml").write_text("max_disk_mib = 100000\n")
    for _ in range(ORIGINALS):
        owner.run_true()
    real = min(count, REAL_ENDED_RUNS)
    copies = [f"r{number:011}" for number in range(count - real - ORIGINALS)]
    for number, original in enumerate(listed(owner)):
        copy_folders(state / "runs", original, copies[number::ORIGINALS])
        copy_rows(state / "palms.db", original, copies[number::ORIGINALS])
    for _ in range(real):
        owner.run_true()
    os.sync()  # or the disk would catch up during the timing
    yield
    if len(os.listdir(state / "runs")) < count:
        raise RuntimeError("ended runs were pruned during the timing")


def compare(rig: Rig, kind: str, count: int,
            crowd: Callable[[Rig, int], contextlib.AbstractContextManager[None]]) -> list[Figure]:
    figures = []
    with scratch_rig(Path(rig.palms), rig.rounds, rig.shrink) as empty:
        callers = [newcomer(empty, "alone"), newcomer(rig, "owner"), newcomer(rig, "stranger")]
        with crowd(callers[1], count):
            for name, action in ACTIONS.items():
                none, *times = median_milliseconds([action(caller) for caller in callers],
                                                   min(rig.rounds, MAX_ROUNDS))
                figures += [Figure(f"{name} with {count:,} {kind} runs of {whose}", "ms", time,
                                   "with none", none)
                            for whose, time in zip(("its own", "others"), times)]
    return figures


def measure_live(rig: Rig) -> list[Figure]:
    return compare(rig, "live", rig.sized(LIVE_RUNS), live_runs)


def measure_ended(rig: Rig) -> list[Figure]:
    return compare(rig, "ended", rig.sized(ENDED_RUNS), ended_runs)

"""The time from a line to the exit of the `palms wait` that tells of it, in round trips."""

import json
import os
import statistics
import subprocess
import time

from rig import Figure, Rig

# Long enough for a waiter to have fallen asleep. One that has not only adds to the time.
SETTLE_SECONDS = 0.05


def line_to_notice(rig: Rig, lines: int, line: str) -> float:
    with subprocess.Popen([rig.palms, "wait", "--json", "watcher"], env=rig.env,
                          stdout=subprocess.PIPE) as waiter:
        time.sleep(SETTLE_SECONDS)
        start = time.perf_counter()
        os.write(lines, f"{line}\n".encode())
        reply, _ = waiter.communicate()
        elapsed = time.perf_counter() - start
    if [notice["lines"] for notice in json.loads(reply)["notices"]] != [[line]]:
        raise RuntimeError(f"the wait did not tell of the line {line!r}: {reply!r}")
    return elapsed * 1000


def round_trip(rig: Rig) -> float:
    start = time.perf_counter()
    rig.run_true()
    return (time.perf_counter() - start) * 1000


def measure(rig: Rig) -> list[Figure]:
    os.mkfifo("lines")
    rig.call(rig.palms, "start", "--task-id", "watcher", "--notify-pattern", "ERROR",
             "--notify-min-interval", "1ms", "--", "cat", "lines")
    with open("lines", "wb") as lines:  # closing it ends the watcher
        samples = [(line_to_notice(rig, lines.fileno(), f"ERROR {number}"), round_trip(rig))
                   for number in range(rig.rounds)]
    rig.call(rig.palms, "wait", "watcher")
    notice, trip = (statistics.median(times) for times in zip(*samples))
    return [Figure("from a line to its notice", "ms", notice, "round trip of true", trip)]

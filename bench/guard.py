"""What the write guard's daemon costs in generated repositories. Linux only."""

import statistics
import time

from idle import SETTLE_SECONDS, WATCH_SECONDS, context_switches, total
from repository import generate_repository, warm_daemon
from rig import Figure, Rig, median_milliseconds

COLD_STARTS = 5


def cold_start(rig: Rig) -> tuple[float, float]:
    """Milliseconds from a call without a daemon to its return, and to the baseline's end."""
    rig.call(rig.palms, "daemon", "stop")
    start = time.perf_counter()
    rig.run_true()
    returned = time.perf_counter()
    warm_daemon(rig)
    return (returned - start) * 1000, (time.perf_counter() - start) * 1000


def measure(rig: Rig, files: int) -> list[Figure]:
    files = rig.sized(files)
    repository = generate_repository(rig, "repository", files)
    rig.run_true()
    starts = [cold_start(repository) for _ in range(COLD_STARTS)]
    first = statistics.median(returned for returned, _ in starts)
    baseline = statistics.median(ready for _, ready in starts)
    daemon = warm_daemon(repository)
    warm, empty = median_milliseconds([repository.run_true, rig.run_true], rig.rounds)
    time.sleep(SETTLE_SECONDS)
    before = context_switches([daemon])
    time.sleep(WATCH_SECONDS)
    wake_ups = context_switches([daemon]) - before
    peak = total(daemon / "status", "VmHWM") / 1024
    among = f"among {files:,} files"
    return [
        Figure(f"warm round trip {among}", "ms", warm, "in an empty folder", empty),
        Figure(f"first run {among}", "ms", first, "its baseline", baseline),
        Figure(f"peak memory of the daemon {among}", "MiB", peak, "the limit", 64),
        Figure(f"wake-ups of the idle daemon {among}", f"in {WATCH_SECONDS} s", wake_ups,
               "the limit", 0),
    ]

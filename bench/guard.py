"""What the write guard costs in generated repositories. Linux only."""

import itertools
import json
import statistics
import time

from idle import SETTLE_SECONDS, WATCH_SECONDS, context_switches, total
from repository import generate_repository, warm_daemon, warm_repository
from rig import Figure, Rig, beside_tsp, median_milliseconds

COLD_STARTS = 5
LIVE_RUNS = 10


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


def measure_edit(rig: Rig) -> list[Figure]:
    """An edit tool's two hooks and its write, in a repository with live runs."""
    repository = warm_repository(rig, "repository", rig.sized(1000))
    file = next(repository.workspace.rglob("*.py"))
    text = file.read_text()
    payloads = [rig.workspace.with_name(f"{name}.json") for name in ("PreToolUse", "PostToolUse")]
    for payload in payloads:
        payload.write_text(json.dumps({
            "session_id": rig.env["PALMS_CALLER"], "cwd": str(repository.workspace),
            "hook_event_name": payload.stem, "tool_name": "Edit",
            "tool_input": {"file_path": str(file)}, "tool_use_id": "call-1"}))
    numbers = itertools.count()

    def edit() -> None:
        repository.call(rig.palms, "hook", "claude", stdin=str(payloads[0]))
        file.write_text(f"{text}edit = {next(numbers)}\n")
        repository.call(rig.palms, "hook", "claude", stdin=str(payloads[1]))

    try:
        for _ in range(LIVE_RUNS):
            repository.call(rig.palms, "start", "--", "sleep", "3600")
        return beside_tsp(repository, {f"an edit's two hooks with {LIVE_RUNS} live runs": edit})
    finally:
        repository.call(rig.palms, "stop", "--mine")

"""What the write guard's daemon costs in generated repositories. Linux only."""

import contextlib
import json
import statistics
import subprocess
import time
from pathlib import Path

from idle import SETTLE_SECONDS, WATCH_SECONDS, context_switches, total, wait_until
from rig import Figure, Rig, median_milliseconds

FILES_PER_FOLDER = 20
FOLDERS_PER_PARENT = 50
COLD_STARTS = 5


def generate_repository(rig: Rig, files: int) -> Path:
    """Committed files of about 400 bytes, all different."""
    root = rig.workspace.parent / f"repository-{files}"
    for number in range(files):
        index = number // FILES_PER_FOLDER
        folder = root / "source" / f"package_{index // FOLDERS_PER_PARENT}" / f"module_{index}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file_{number}.py").write_text(f"value = {number}  # generated\n" * 15)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "files"]):
        subprocess.run([*git, *step], cwd=root, env=rig.env, check=True)
    return root


def run_true(rig: Rig, folder: Path) -> None:
    with contextlib.chdir(folder):
        rig.call(rig.palms, "run", "--", "true")


def warm_daemon(rig: Rig) -> Path:
    """Waits for the baseline, and returns the daemon's folder in /proc."""
    def status() -> str:
        return subprocess.check_output([rig.palms, "daemon", "status", "--json"], env=rig.env,
                                       text=True)

    wait_until(lambda: any(each["ready"] for each in json.loads(status())["workspaces"]))
    return Path("/proc", str(json.loads(status())["pid"]))


def cold_start(rig: Rig, repository: Path) -> tuple[float, float]:
    """Milliseconds from a call without a daemon to its return, and to the baseline's end."""
    rig.call(rig.palms, "daemon", "stop")
    start = time.perf_counter()
    run_true(rig, repository)
    returned = time.perf_counter()
    warm_daemon(rig)
    return (returned - start) * 1000, (time.perf_counter() - start) * 1000


def measure(rig: Rig, files: int) -> list[Figure]:
    repository = generate_repository(rig, files)
    run_true(rig, rig.workspace)
    starts = [cold_start(rig, repository) for _ in range(COLD_STARTS)]
    first = statistics.median(returned for returned, _ in starts)
    baseline = statistics.median(ready for _, ready in starts)
    daemon = warm_daemon(rig)
    warm, empty = median_milliseconds(
        [lambda: run_true(rig, repository), lambda: run_true(rig, rig.workspace)], rig.rounds)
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

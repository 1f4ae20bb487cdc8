"""The memory and wake-ups of the process that holds an idle command, among 100. Linux only."""

import fcntl
import re
import statistics
import time
from pathlib import Path

from rig import Figure, Rig, wait_until

RUNS = 100
WATCH_SECONDS = 5
SETTLE_SECONDS = 1


def idle_command(pid_file: str) -> list[str]:
    """Notes its parent, which is the process to measure, and waits for the gate."""
    return ["sh", "-c", f"echo $PPID >>{pid_file}; exec flock --shared gate true"]


def holders(pid_file: Path) -> list[Path]:
    wait_until("the idle runs to start",
               lambda: pid_file.exists() and len(pid_file.read_text().split()) == RUNS)
    return [Path("/proc", pid) for pid in pid_file.read_text().split()]


def total(file: Path, label: str) -> int:
    return sum(map(int, re.findall(rf"^{label}:\s+(\d+)", file.read_text(), re.MULTILINE)))


def median_pss(processes: list[Path]) -> float:
    return statistics.median(total(process / "smaps_rollup", "Pss") for process in processes)


def context_switches(processes: list[Path]) -> int:
    return sum(total(status, r"\w+_ctxt_switches")
               for process in processes for status in process.glob("task/*/status"))


def measure(rig: Rig) -> list[Figure]:
    with open(rig.workspace / "gate", "wb") as gate:  # closing it ends every run
        fcntl.flock(gate, fcntl.LOCK_EX)
        if rig.tsp:
            rig.call(rig.tsp, "-S", str(RUNS))
        for _ in range(RUNS):
            rig.call(rig.palms, "start", "--", *idle_command("keepers"))
            if rig.tsp:
                rig.call(rig.tsp, *idle_command("clients"))
        keepers = holders(rig.workspace / "keepers")
        clients = holders(rig.workspace / "clients") if rig.tsp else []
        time.sleep(SETTLE_SECONDS)
        keepers_before, clients_before = context_switches(keepers), context_switches(clients)
        time.sleep(WATCH_SECONDS)
        figures = [
            Figure(f"wake-ups of {RUNS} idle keepers", f"in {WATCH_SECONDS} s",
                   context_switches(keepers) - keepers_before,
                   "tsp", context_switches(clients) - clients_before if clients else None),
            Figure(f"PSS of an idle keeper among {RUNS}", "KiB", median_pss(keepers),
                   "tsp", median_pss(clients) if clients else None),
        ]
    wait_until("the idle runs to end",
               lambda: not any((process / "exe").exists() for process in keepers + clients))
    return figures

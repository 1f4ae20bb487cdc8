"""What one run costs to enqueue and to drain in a long queue, against one a tenth as long."""

import fcntl
import time

from rig import Figure, Rig

RUNS = 1000


def drain(rig: Rig, runs: int) -> tuple[float, float]:
    """Milliseconds a run, for enqueueing and for draining. Runs out of order end the benchmark."""
    name = f"queue-{runs}"
    start = (rig.palms, "start", "--queue", name)
    with open(rig.workspace / "gate", "wb") as gate:  # the queue stands until this is closed
        fcntl.flock(gate, fcntl.LOCK_EX)
        rig.call(*start, "--", "flock", "--shared", "gate", "true")
        began = time.perf_counter()
        for number in range(runs):
            rig.call(*start, "--task-id", f"{name}-{number}", "--",
                     "sh", "-c", f"echo {number} >>{name}")
        enqueued = time.perf_counter()
    rig.call(rig.palms, "wait", f"{name}-{runs - 1}")
    drained = time.perf_counter()
    if (rig.workspace / name).read_text().split() != [str(number) for number in range(runs)]:
        raise RuntimeError(f"the {runs} queued runs did not each run once and in order")
    return (enqueued - began) * 1000 / runs, (drained - enqueued) * 1000 / runs


def measure(rig: Rig) -> list[Figure]:
    long = rig.sized(RUNS)
    short = max(1, long // 10)
    rig.run_true()  # makes the state folder
    among_few, among_many = drain(rig, short), drain(rig, long)
    return [Figure(f"{verb} a run among {long}", "ms", many, f"among {short}", few)
            for verb, few, many in zip(("enqueue", "drain"), among_few, among_many)]

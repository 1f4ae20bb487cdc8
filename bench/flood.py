"""450 MB of build-log lines against `> file`, and the keeper's peak memory. Linux only."""

import itertools
import json
import random
import re
import shlex
import shutil
import statistics
import subprocess
import time
from functools import partial

from rig import Figure, Rig, median_milliseconds

BLOCK_BYTES = 9_000_000
BLOCKS = 50
MAX_ROUNDS = 7
WORDS = "core net util parser render store codec thread buffer index query config socket".split()
PATTERNS = {"a pattern": "(?i)fatal|panic|[0-9]+ tests? failed",
            "a pattern that needs no word": "[a-z]_[0-9]{8}"}


def build_log_line(number: int) -> str:
    folder, name = WORDS[number % len(WORDS)], WORDS[number // 7 % len(WORDS)]
    if number % 100 == 0:
        return f"src/{folder}/{name}.cpp:{number % 900}:7: warning: unused variable 'x{number}'\n"
    return f"[{number % 100:3}%] Building CXX object src/{folder}/{name}_{number}.cpp.o\n"


def write_block(rig: Rig) -> None:
    with open(rig.workspace / "block", "w") as block:
        size = 0
        for line in map(build_log_line, itertools.count()):
            size += block.write(line)
            if size >= BLOCK_BYTES:
                return


def flood(blocks: int) -> str:
    # dd writes as a program does. cat would let the kernel copy from file to file.
    return f"for i in $(seq {blocks}); do dd if=block bs=64k status=none; done"


def redirect(rig: Rig) -> None:
    rig.call(shutil.which("sh") or "sh", "-c", f"{flood(BLOCKS)} >file; rm file")


def time_figures(rig: Rig) -> list[Figure]:
    flags: dict[str, list[str]] = {"flood": []}
    flags |= {f"flood with {name}": ["--failure-pattern", pattern]
              for name, pattern in PATTERNS.items()}
    runs = [partial(rig.call, rig.palms, "run", *extra, "-c", flood(BLOCKS))
            for extra in flags.values()]
    peer, *times = median_milliseconds([partial(redirect, rig), *runs],
                                       min(rig.rounds, MAX_ROUNDS))
    return [Figure(name, "ms", took, "> file", peer) for name, took in zip(flags, times)]


def prefix_figure(rig: Rig) -> Figure:
    """Both write to a file, as Claude Code's shell calls do."""
    shell = shutil.which("bash") or "/bin/sh"
    script = (f"source /dev/null 2>/dev/null || true && eval {shlex.quote(flood(BLOCKS))} "
              "< /dev/null && pwd -P >| /dev/null")
    samples: list[list[float]] = [[], []]
    for _ in range(min(rig.rounds, MAX_ROUNDS)):
        for times, argv in zip(samples, ([shell, "-c"], [rig.palms, "--shell"])):
            with open(rig.workspace / "file", "ab") as file:
                start = time.perf_counter()
                subprocess.run([*argv, script], stdout=file, stderr=file, cwd=rig.workspace,
                               env={**rig.env, "SHELL": shell}, check=True)
                times.append((time.perf_counter() - start) * 1000)
            # The keeper finishes its log after the call, and must not slow the next one.
            listed = rig.output(rig.palms, "list", "--all", "--json")
            for run in map(json.loads, listed.splitlines()):
                if run["state"] == "RUNNING":
                    rig.call(rig.palms, "wait", run["run_id"])
            (rig.workspace / "file").unlink()
    peer, prefixed = (statistics.median(times) for times in samples)
    return Figure("flood under the prefix", "ms", prefixed, "> file", peer)


def binary_figure(rig: Rig) -> Figure:
    (rig.workspace / "block").write_bytes(random.Random(1).randbytes(BLOCK_BYTES))
    actions = [partial(redirect, rig), partial(rig.call, rig.palms, "run", "-c", flood(BLOCKS))]
    peer, took = median_milliseconds(actions, min(rig.rounds, MAX_ROUNDS))
    return Figure("flood of random bytes", "ms", took, "> file", peer)


def peak_mebibytes(rig: Rig, script: str) -> float:
    """The command's parent is the keeper, so the command's last act is to read its peak."""
    argv = [rig.palms, "run", "--json", "-c", f"{script}; echo; grep VmHWM /proc/$PPID/status"]
    record = json.loads(subprocess.run(argv, env=rig.env, capture_output=True, check=True).stdout)
    return int(re.findall(r"VmHWM:\s+(\d+)", record["output"])[-1]) / 1024


def memory_figures(rig: Rig) -> list[Figure]:
    small = peak_mebibytes(rig, flood(BLOCKS))
    inputs = {"ten times the flood": flood(10 * BLOCKS),
              "1 GiB with no newline": r"head -c 1G /dev/zero | tr '\0' x",
              "100 MB of yes ERROR": "yes ERROR | head -c 100M"}
    return [Figure(f"keeper's peak memory, {name}", "MiB", peak_mebibytes(rig, script),
                   "with the flood", small) for name, script in inputs.items()]


def measure(rig: Rig) -> list[Figure]:
    write_block(rig)
    return [*time_figures(rig), prefix_figure(rig), *memory_figures(rig), binary_figure(rig)]

"""What the measures share: the tools in scratch folders, interleaved timing, and the figures."""

import contextlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

DEADLINE_SECONDS = 60


@dataclass(frozen=True)
class Figure:
    """The median of one measure for PALMS, and for its peer in the same run."""

    name: str
    unit: str
    palms: float
    peer_name: str
    peer: float | None  # None where the peer is not installed

    @property
    def ratio(self) -> float | None:
        return self.palms / self.peer if self.peer else None


@dataclass(frozen=True)
class Rig:
    """PALMS and task-spooler, each with state of its own, in an empty workspace."""

    palms: str
    tsp: str | None
    workspace: Path
    env: Mapping[str, str]
    rounds: int
    shrink: int

    def within(self, workspace: Path) -> "Rig":
        return replace(self, workspace=workspace)

    def sized(self, count: int) -> int:
        return max(1, count // self.shrink)

    def call(self, *argv: str, stdin: str = os.devnull) -> None:
        """Runs a program to its end, in the workspace. One that fails ends the benchmark."""
        # posix_spawn costs far less than subprocess, whose share would flatter every ratio.
        streams = [(os.POSIX_SPAWN_OPEN, stream, path, os.O_RDWR, 0)
                   for stream, path in enumerate((stdin, os.devnull, os.devnull))]
        os.chdir(self.workspace)
        _, status = os.waitpid(os.posix_spawn(argv[0], argv, self.env, file_actions=streams), 0)
        if status != 0:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), argv)

    def output(self, *argv: str) -> bytes:
        return subprocess.check_output(argv, cwd=self.workspace, env=self.env)

    def run_true(self) -> None:
        self.call(self.palms, "run", "--", "true")


@contextlib.contextmanager
def scratch_rig(palms: Path, rounds: int, shrink: int) -> Iterator[Rig]:
    """A rig whose workspace is the working folder. Its servers are stopped afterwards."""
    with tempfile.TemporaryDirectory(prefix="palms-bench-") as name, contextlib.ExitStack() as end:
        root = Path(name)
        workspace = root / "workspace"
        workspace.mkdir()
        env = {"PATH": os.environ["PATH"], "HOME": name, "TMPDIR": name, "PALMS_CALLER": "bench",
               "PALMS_HOME": str(root / "state"), "TS_SOCKET": str(root / "tsp.socket")}
        rig = Rig(str(palms), shutil.which("tsp"), workspace, env, rounds, shrink)
        end.enter_context(contextlib.chdir(workspace))
        end.callback(lambda: subprocess.run([palms, "daemon", "stop"], env=env,
                                            capture_output=True))
        if rig.tsp:
            end.callback(rig.call, rig.tsp, "-K")
        yield rig


def median_milliseconds(actions: Sequence[Callable[[], None]], rounds: int) -> list[float]:
    """Times the actions in turn, so that a change in the machine's load reaches all alike."""
    samples: list[list[float]] = [[] for _ in actions]
    turns = list(zip(actions, samples))
    warm_up = max(1, rounds // 10)
    for _ in range(warm_up + rounds):
        for action, times in turns:
            start = time.perf_counter()
            action()
            times.append((time.perf_counter() - start) * 1000)
        # Each action pays for what the one before it leaves running, so the order rotates.
        turns.append(turns.pop(0))
    return [statistics.median(times[warm_up:]) for times in samples]


def beside_tsp(rig: Rig, actions: Mapping[str, Callable[[], None]]) -> list[Figure]:
    """A figure for each named action, against `tsp -f true` in the same rounds."""
    peer = [partial(rig.call, rig.tsp, "-f", "true")] if rig.tsp else []
    times = median_milliseconds([*actions.values(), *peer], rig.rounds)
    return [Figure(name, "ms", median, "tsp -f", times[-1] if peer else None)
            for name, median in zip(actions, times)]


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {DEADLINE_SECONDS} s for {what}")
        time.sleep(0.05)

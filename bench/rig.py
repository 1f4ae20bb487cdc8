"""What the measures share: the tools in scratch folders, interleaved timing, and the figures."""

import contextlib
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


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

    def call(self, *argv: str) -> None:
        """Runs a program to its end. One that fails ends the benchmark."""
        # posix_spawn costs far less than subprocess, whose share would flatter every ratio.
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        _, status = os.waitpid(os.posix_spawn(argv[0], argv, self.env, file_actions=quiet), 0)
        if status != 0:
            raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), argv)


@contextlib.contextmanager
def scratch_rig(palms: Path, rounds: int) -> Iterator[Rig]:
    """A rig whose workspace is the working folder. Its servers are stopped afterwards."""
    with tempfile.TemporaryDirectory(prefix="palms-bench-") as name, contextlib.ExitStack() as end:
        root = Path(name)
        workspace = root / "workspace"
        workspace.mkdir()
        env = {"PATH": os.environ["PATH"], "HOME": name, "TMPDIR": name, "PALMS_CALLER": "bench",
               "PALMS_HOME": str(root / "state"), "TS_SOCKET": str(root / "tsp.socket")}
        rig = Rig(str(palms), shutil.which("tsp"), workspace, env, rounds)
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

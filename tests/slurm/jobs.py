"""What the Slurm tests share."""

import shlex
import shutil

import psutil
import pytest
from support import eventually

# PALMS may ask the controller only once a minute, and some ends take two answers.
SLOW_SECONDS = 200
HOLD = "--sbatch-arg=--hold"


def settings(*lines):
    return pytest.mark.parametrize("cluster", [lines], indirect=True, ids=["configured"])


def until(palms, run, status, saying=""):
    """The run's record, once it has that status and those words in its summary."""
    def look():
        record = palms.show(run)
        return record["status"] == status and saying in record["summary"] and record
    return eventually(look, SLOW_SECONDS)


def ended(palms, run):
    return palms.wait(run, timeout=SLOW_SECONDS).record


def running(palms, *flags, before="", then="", **options):
    """Returns a run, its job's id and its gate, once the job is held there."""
    gate = palms.gate()
    run = palms.start(f"{before}\n{gate.script}\n{then}", "--slurm", *flags, **options)
    gate.reached()
    until(palms, run, "RUNNING")
    return run, eventually(lambda: palms.show(run).get("job_id")), gate


def stand_in(palms, name, script):
    """Puts a script in front of one of Slurm's programs, which it has as $real."""
    folder = palms.scratch / "bin"
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\nreal={shlex.quote(shutil.which(name))}\n{script}\n")
    (folder / name).chmod(0o755)
    palms.env["PATH"] = f"{folder}:{palms.env['PATH']}"


def kill_keeper(palms, run):
    keeper, = (process for process in psutil.process_iter(["cmdline"])
               if process.info["cmdline"] == ["palms-keeper", run])
    keeper.kill()
    until(palms, run, "LOST")

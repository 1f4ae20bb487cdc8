"""One call of a program, and its reply."""

import contextlib
import json
import subprocess
import tempfile
from dataclasses import dataclass

import psutil

from . import windows
from .waiting import DEADLINE_SECONDS, eventually


@dataclass
class Reply:
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode()

    @property
    def err(self):
        return self.stderr.decode(errors="replace")

    @property
    def records(self):
        """The objects of a --json reply, which must be one a line with nothing else."""
        return [json.loads(line) for line in self.out.split("\n")[:-1]]

    @property
    def record(self):
        records = self.records
        assert len(records) == 1 and "run_id" in records[0], self
        return records[0]

    @property
    def error(self):
        """The {code, message} of a refused call."""
        records = self.records
        assert self.code == 125 and len(records) == 1 and "error" in records[0], self
        return records[0]["error"]


class Call:
    """A program that runs in the background, in its own process session, with piped output."""

    def __init__(self, argv, **options):
        defaults = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                    "stderr": subprocess.PIPE, "start_new_session": True}
        # Wine hands its own stderr down to every process, so a pipe would stay open in a keeper.
        self._errors = tempfile.TemporaryFile() if windows.WINE else None
        if self._errors:
            defaults["stderr"] = self._errors
        self.popen = subprocess.Popen(windows.command(argv), **{**defaults, **options})
        self.process = psutil.Process(self.popen.pid)

    @property
    def running(self):
        return self.popen.poll() is None

    def signal(self, number):
        self.popen.send_signal(number)

    def until_it_waits(self):
        """Returns once the program has connected to a keeper and sleeps."""
        process = self.process
        eventually(lambda: process.connections("unix") and process.status() == "sleeping")

    def finish(self, input=None, timeout=DEADLINE_SECONDS):
        """Waits for the exit and for the end of its output, which nothing else may hold open."""
        stdout, stderr = self.popen.communicate(input, timeout)
        if self._errors:
            self._errors.seek(0)
            stderr = self._errors.read()
        return Reply(self.popen.returncode, stdout or b"", stderr or b"")

    def close(self):
        self.popen.kill()
        self.popen.wait()
        for pipe in (self.popen.stdin, self.popen.stdout, self.popen.stderr, self._errors):
            if pipe:
                with contextlib.suppress(BrokenPipeError):
                    pipe.close()

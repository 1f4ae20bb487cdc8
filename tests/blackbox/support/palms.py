"""The program under test, kept apart from the user's own state and from every other test."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import psutil

from . import windows
from .calls import Call
from .gate import Gate
from .processes import send
from .programs import child, palms_program
from .waiting import DEADLINE_SECONDS, eventually


@dataclass
class HeldRun:
    id: str
    argv: list
    gate: Gate
    command: psutil.Process


class Palms:
    """Every call takes `env` (added to `self.env`; None unsets), `cwd` and `caller`.

    A task is an argv (a list), a script (a string) or a whole contract (a dict).
    """

    def __init__(self, root):
        self.program = str(palms_program())
        self.root = root
        self.state = root / "state"
        self.home = root / "home"
        self.workspace = root / "workspace"
        self.scratch = root / "scratch"
        self.temp = root / "temp"
        self._reports = root / "sanitizer"
        for folder in (self.home, self.workspace, self.scratch, self.temp, self._reports):
            folder.mkdir()
        # A keeper has no stderr, so sanitizers report to files.
        sanitizer = f"log_path='{self._reports}/report':print_stacktrace=1"
        self.env = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "PALMS_HOME": str(self.state),
            "PALMS_CALLER": "tester",
            "ASAN_OPTIONS": sanitizer,
            "UBSAN_OPTIONS": sanitizer,
            "BLACKBOX_ROOT": str(root),
            **windows.environment(self.home, self.temp),
        }
        self._numbers = itertools.count()
        self._calls = []
        self._gates = []
        self._processes = []
        self._states = set()

    # Calls

    def environment(self, env=None, caller=None):
        merged = {**self.env, **(env or {}), **({"PALMS_CALLER": caller} if caller else {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def spawn(self, argv, env=None, cwd=None, caller=None, **options):
        """Starts any program in this test's environment. `options` go to subprocess.Popen."""
        environment = self.environment(env, caller)
        self._states.add(environment.get("PALMS_HOME"))
        argv = [word if isinstance(word, bytes) else str(word) for word in argv]
        call = Call(argv, env=environment, cwd=cwd or self.workspace, **options)
        self._calls.append(call)
        return call

    def background(self, *arguments, **options):
        return self.spawn([self.program, *arguments], **options)

    def __call__(self, *arguments, input=None, timeout=DEADLINE_SECONDS, **options):
        """Runs `palms ARGUMENTS…` to its end."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
            input = input.encode() if isinstance(input, str) else input
        return self.background(*arguments, **options).finish(input, timeout)

    def json(self, verb, *arguments, **options):
        return self(verb, "--json", *arguments, **options)

    def task_arguments(self, task):
        if isinstance(task, dict):
            spec = self.new_path("spec")
            spec.write_text(json.dumps(task))
            return ["--spec", spec]
        return ["-c", task] if isinstance(task, str) else ["--", *task]

    def begin(self, verb, task, *flags, **options):
        """`run` or `start` in the background."""
        return self.background(verb, "--json", *flags, *self.task_arguments(task), **options)

    def run(self, task, *flags, **options):
        """Returns the Reply, which has the exit code and the record."""
        return self.begin("run", task, *flags, **options).finish()

    def start(self, task, *flags, **options):
        """Returns the run's id."""
        return self.begin("start", task, *flags, **options).finish().record["run_id"]

    def wait(self, *arguments, **options):
        return self.json("wait", *arguments, **options)

    def stop(self, *arguments, **options):
        return self.json("stop", *arguments, **options)

    def show(self, id, **options):
        return self.json("show", id, **options).record

    def list(self, *flags, **options):
        return self._listing("list", *flags, **options)

    def events(self, **options):
        return self._listing("events", **options)

    def _listing(self, *arguments, **options):
        reply = self.json(*arguments, **options)
        assert reply.code == 0, reply
        return reply.records

    def ended(self, id):
        """Waits for the event as another caller, so that this one is told nothing."""
        return self.wait(id, caller="bystander").record

    def log(self, id):
        """The bytes that the run has printed so far."""
        reply = self("log", id, "--raw", caller="bystander")
        assert reply.code == 0, reply
        return reply.stdout

    def hold(self, *flags, before=(), then=(), **options):
        """Starts a run of the test child, and returns once it waits between those steps."""
        gate = self.gate()
        argv = child(*before, *gate.steps, *then)
        return HeldRun(self.start(argv, *flags, **options), argv, gate, gate.reached())

    # Files, gates and processes

    def new_path(self, stem):
        """An unused path outside the workspace."""
        return self.scratch / f"{stem}-{next(self._numbers)}"

    def gate(self):
        self._gates.append(Gate(self.new_path("gate"), self.process_in))
        return self._gates[-1]

    def track(self, process):
        """Ends this process, which the test has started, when the test is over."""
        self._processes.append(process)
        return process

    def process_in(self, pid_file):
        """Waits for a line with a pid in that file (relative to the workspace), and tracks it."""
        path = self.workspace / pid_file
        eventually(lambda: path.exists() and path.read_text().endswith("\n"))
        return self.track(windows.Process(path.read_text()))

    def keeper_of(self, command):
        """The keeper of a run, given the process of its command."""
        keeper = command.keeper()
        assert windows.WINE or os.path.samefile(keeper.exe(), self.program), keeper
        return self.track(keeper)

    # The end of a test

    def close(self):
        for call in self._calls:
            call.close()
        for process in [] if windows.NATIVE else self._processes:
            send(process, signal.SIGCONT)
        for gate in self._gates:
            gate.open()
        try:
            for state in list(self._states):
                if Path(state or self.home).is_dir():
                    self._stop_everything({"PALMS_HOME": state})
        finally:
            for process in self._processes:
                send(process, signal.SIGKILL)
            for call in self._calls:
                call.close()

    def _stop_everything(self, env):
        options = {"env": env, "cwd": self.root, "caller": "teardown"}
        for record in self.json("list", "--all", **options).records:
            if record.get("state") in ("PENDING", "RUNNING"):
                record = self.stop(record["run_id"], **options).record
            for leftover in record.get("leftovers", []):
                self._track_if_ours(windows.Process.pid_of(leftover["pid"]))
        self("daemon", "stop", **options)

    def _track_if_ours(self, pid):
        # The pid may have been reused, or be that of another PID namespace.
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.environ().get("BLACKBOX_ROOT") == str(self.root):
                self.track(process)

    def sanitizer_reports(self):
        return [path.read_text(errors="replace") for path in self._reports.iterdir()]

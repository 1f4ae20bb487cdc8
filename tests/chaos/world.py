"""The scratch folders, the calls of PALMS, and what has been done to whom."""

import collections
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).resolve().parents[1] / "blackbox"))
from support import Palms  # noqa: E402
from support.far_end import FarEnd  # noqa: E402

CALL_DEADLINE_SECONDS = 90
DISK_SIZE = "64m"
# Small, so that pruning goes on all the time.
CONFIG = "max_disk_mib = 12\n"


class World:
    def __init__(self, arguments):
        self.root = Path(tempfile.mkdtemp(prefix="palms-chaos-"))
        self.disk, self.ledgers, self.workspace = (self.root / name for name in "DLW")
        self.state = self.disk / "state"
        self.can_fill = arguments.own_mounts
        self._keep = arguments.keep
        self.palms = palms = str(Path(arguments.palms).resolve())
        planted = ["bash", str(Path(__file__).with_name("planted.sh")), arguments.plant, palms]
        self._program = planted if arguments.plant else [palms]
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.root), "TMPDIR": str(self.root),
                    "PALMS_HOME": str(self.state)}
        self.reaper = psutil.Process(os.getppid())
        self._lock = threading.Lock()
        self.task_file_lock = threading.Lock()
        self._calls = set()
        self.killed_keepers = set()  # run ids
        self.jobs_with_killed_keepers = set()  # of runs nested in a job
        self.damaged = {}  # run id: the names of its damaged files
        self.hangs = []
        self.recent_faults = collections.deque(maxlen=12)
        self.killed_hooks = collections.Counter()  # by caller
        self.disk_fills = 0  # odd while it is full

    def __enter__(self):
        for folder in (self.disk, self.ledgers, self.workspace):
            folder.mkdir()
        if self.can_fill:
            subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_SIZE}", "tmpfs", self.disk],
                           check=True)
        self.state.mkdir(mode=0o700)
        (self.state / "config.toml").write_text(CONFIG)
        subprocess.run(["git", "init", "-q", self.workspace], check=True, env=self.env)
        os.environ["PALMS_BIN"] = self.palms
        (self.root / "ssh").mkdir()
        self._near = Palms(self.root / "ssh")
        self.far = FarEnd(self._near)
        self.far.there.state.mkdir(mode=0o700)
        (self.far.there.state / "config.toml").write_text(CONFIG)
        self.env["PATH"] = self._near.env["PATH"]
        return self

    def __exit__(self, *_):
        self.far.wire.close()
        self._near.close()
        for process in self.adopted(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if self._keep:
            shutil.copytree(self.state, self.root / "state", ignore=lambda *_: ["socket"])
            print("kept", self.root)
        if self.can_fill:
            subprocess.run(["umount", "--lazy", self.disk], check=True)
        if not self._keep:
            shutil.rmtree(self.root)

    def repository_of(self, caller):
        """For its edits. Another agent's run beside them would be a second possible writer."""
        folder = self.root / caller
        if not folder.exists():
            subprocess.run(["git", "init", "-q", folder], check=True, env=self.env)
        return folder

    def call(self, caller, verb, *arguments):
        """The whole objects that the call printed before it ended or was killed."""
        return self._call(caller, [*self._program, verb, "--json", *arguments])

    def hook(self, caller, event, **payload):
        """The same for a hook of Claude Code."""
        payload = {"session_id": caller, "cwd": str(self.workspace), "hook_event_name": event,
                   **payload}
        return self._call(caller, [self.palms, "hook", "claude"], json.dumps(payload).encode())

    def _call(self, caller, argv, given=b""):
        process = subprocess.Popen(argv, env={**self.env, "PALMS_CALLER": caller},
                                   cwd=self.workspace, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        handle = psutil.Process(process.pid)
        with self._lock:
            self._calls.add(handle)
        try:
            out, _ = process.communicate(given, timeout=CALL_DEADLINE_SECONDS)
        except subprocess.TimeoutExpired:
            self.hangs.append(argv)
            process.kill()
            out, _ = process.communicate()
        with self._lock:
            self._calls.remove(handle)
            self.killed_hooks[caller] += process.returncode < 0 and "hook" in argv
        return [json.loads(line) for line in out.split(b"\n")[:-1]]

    def callers(self):
        with self._lock:
            return sorted(self._calls, key=lambda process: process.pid)

    def adopted(self, recursive=False):
        """Keepers, the daemon and strays: what was started from here and has lost its parent."""
        found = [p for p in self.reaper.children() if p.pid != os.getpid()]
        for process in list(found) if recursive else []:
            with contextlib.suppress(psutil.NoSuchProcess):
                found += process.children(recursive=True)
        return found

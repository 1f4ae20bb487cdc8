"""A test's own network and PID namespaces, home folder and project.

A program started here sees only its own loopback, only the test's processes, and only the
environment that it is given. Closing the sandbox ends all that runs in it.
"""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

MODEL_PORT = 8099
MODEL_URL = f"http://127.0.0.1:{MODEL_PORT}"
DEADLINE_S = 180
UNSHARE = ["unshare", "-n", "-p", "-f", "--mount-proc", "--kill-child"]
# Codex keeps its sockets here whatever HOME and TMPDIR say, so each sandbox gets its own.
CODEX_SOCKETS = "/tmp/codex-daemon-0"
# The shell stays as process 1, because it reaps orphans.
INIT = f"""set -e
ip link set lo up
mkdir -p -m 700 {CODEX_SOCKETS}
mount --no-mtab -t tmpfs -o mode=700 sockets {CODEX_SOCKETS}
"$@"
exit"""
SYSTEM_PATH = "/usr/bin:/bin"


class Process:
    """A program in the sandbox. Its output is kept in files."""

    def __init__(self, status, stdout, stderr):
        self._status = status
        self._code = None
        self.stdout = stdout
        self.stderr = stderr

    def wait(self, timeout=DEADLINE_S):
        if self._code is None:
            ended, _, _ = select.select([self._status], [], [], timeout)
            assert ended, f"still running after {timeout} s:\n{self.output()}"
            with open(self._status) as file:
                self._code = int(file.read())
        return self._code

    def output(self):
        return "".join(path.read_text(errors="replace") for path in (self.stdout, self.stderr))


class Sandbox:
    def __init__(self, root):
        self.root = root
        self.home, self.project, self.bin, self.logs, temporary = folders = [
            root / name for name in ("home", "project", "bin", "logs", "tmp")
        ]
        for folder in folders:
            folder.mkdir()
        # Node's own folder stays off the path: other agent clients may be installed beside it.
        (self.bin / "node").symlink_to(shutil.which("node"))
        self.env = {
            "PATH": f"{self.bin}:{SYSTEM_PATH}",
            "HOME": str(self.home),
            "TMPDIR": str(temporary),
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
        }
        # Codex starts login shells, and /etc/profile resets the path.
        (self.home / ".bash_profile").write_text(f"PATH={self.env['PATH']}\n")
        self._started = 0
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        inside = [sys.executable, Path(__file__).with_name("inside.py"), str(MODEL_PORT)]
        with theirs:
            self._unshare = subprocess.Popen(
                [*UNSHARE, "bash", "--norc", "-c", INIT, "init", *inside],
                stdin=theirs,
                env={"PATH": f"{SYSTEM_PATH}:/usr/sbin:/sbin"},
            )
        _, descriptors, _, _ = socket.recv_fds(self._channel, 16, 1)
        assert descriptors, "unshare failed: run as root, or under `unshare --map-root-user`"
        self.model_socket = socket.socket(fileno=descriptors[0])

    def close(self):
        self._channel.close()
        self._unshare.wait(DEADLINE_S)

    def start(self, argv, *, env=None, stdin=None, terminal=None):
        """Starts `argv` in the project. `stdin` and `terminal` are descriptors."""
        self._started += 1
        stem = f"{self._started}-{Path(argv[0]).stem}"
        logs = [self.logs / f"{stem}.{stream}" for stream in ("out", "err")]
        variables = [f"{name}={value}" for name, value in {**self.env, **(env or {})}.items()]
        session = ["setsid", "--wait"] + ([] if terminal is None else ["--ctty"])
        request = {
            "argv": [*session, "env", "-i", *variables, *map(str, argv)],
            "cwd": str(self.project),
        }
        status, report = os.pipe()
        with open(os.devnull) as null, open(logs[0], "w") as out, open(logs[1], "w") as err:
            streams = [null.fileno() if stdin is None else stdin, out.fileno(), err.fileno()]
            if terminal is not None:
                streams = [terminal] * 3
            socket.send_fds(self._channel, [json.dumps(request).encode()], [*streams, report])
        os.close(report)
        return Process(status, *logs)

    def run(self, argv, *, env=None):
        """Runs `argv`, which must succeed, and returns its standard output."""
        process = self.start(argv, env=env)
        assert process.wait() == 0, process.output()
        return process.stdout.read_text()

"""Another machine, played by an OpenSSH server on loopback with its own keys, home and state.

`ssh far` reaches it through a wire that a test can cut, hold still and count the bytes of.
"""

import contextlib
import getpass
import json
import os
import shlex
import shutil
import signal
import socket
import threading
from pathlib import Path

import psutil

from .palms import Palms
from .processes import send
from .waiting import eventually

SSH = shutil.which("ssh")
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")

# With that SHLVL, the far end's bash reads no start-up file.
SERVER_CONFIG = """
ListenAddress 127.0.0.1:{port}
HostKey "{folder}/host"
AuthorizedKeysFile "{folder}/user.pub"
AuthenticationMethods publickey
PidFile none
StrictModes no
UsePAM no
PermitUserRC no
PermitOpen 127.0.0.1:{wire}
MaxStartups 100
SetEnv {variables} SHLVL=2
"""
CLIENT_CONFIG = """
HostName 127.0.0.1
Port {wire}
User {user}
HostKeyAlias far
IdentityFile "{folder}/user"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "{folder}/known"
GlobalKnownHostsFile /dev/null
KexAlgorithms curve25519-sha256
"""


class Wire:
    """Passes TCP connections on to a port."""

    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = set()
        self._lock = threading.Lock()
        self._flowing = threading.Event()
        self._flowing.set()
        self._up = True
        self._budget = None
        self.port = self._listener.getsockname()[1]
        self.bytes = self.connections = self.cuts = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._lock:
                    if not self._up:
                        near.close()
                        continue
                    far = socket.create_connection(self._target)
                    for end in (near, far):
                        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets |= {near, far}
                    self.connections += 1
                for source, sink in ((near, far), (far, near)):
                    threading.Thread(target=self._pass, args=(source, sink), daemon=True).start()

    def _pass(self, source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                with self._lock:
                    self.bytes += len(data)
                    left = None if self._budget is None else self._budget - len(data)
                    self._budget = left
                if left is not None and left < 0:
                    sink.sendall(data[:left])
                    self.cut(self._stays_down)
                    break
                sink.sendall(data)
        for end in (source, sink):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        with self._lock:
            self._sockets.discard(source)
        source.close()

    def cut(self, stays_down=True):
        with self._lock:
            self._up, self._budget = not stays_down, None
            self.cuts += 1
            for end in self._sockets:
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
        self._flowing.set()

    def cut_after(self, count, stays_down=True):
        """Lets that many more bytes through, in either direction."""
        with self._lock:
            self._budget, self._stays_down = count, stays_down

    def hold(self):
        """Nothing passes and nothing is closed, as when a laptop sleeps."""
        self._flowing.clear()

    def mend(self):
        with self._lock:
            self._up, self._budget = True, None
        self._flowing.set()

    def close(self):
        self.cut()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


class FarEnd:
    """`there` is PALMS as the far user has it. `settings` are further lines for the server."""

    def __init__(self, palms, installed=True, settings="", env=None):
        self._palms = palms
        self.folder = folder = palms.new_path("far")
        folder.mkdir()
        self.there = Palms(folder)
        self.home = self.there.workspace = self.there.home
        self.tools = folder / "bin"
        self.tools.mkdir()
        if installed:
            (self.tools / "palms").symlink_to(palms.program)
        for key in ("host", "user"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            assert palms.spawn(keygen).finish().code == 0
        variables = {**self.there.env, "PATH": f"{self.tools}:/usr/bin:/bin", **(env or {})}
        del variables["PALMS_CALLER"]
        (folder / "known").write_text("far " + (folder / "host.pub").read_text())
        self._serve(" ".join(f'"{name}={value}"' for name, value in variables.items()), settings)
        # OpenSSH finds its config through the user database, whatever HOME is.
        wrapper = folder / "near" / "ssh"
        wrapper.parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nexec {SSH} -F {shlex.quote(str(folder / "client"))} "$@"\n')
        wrapper.chmod(0o755)
        palms.env["PATH"] = f"{wrapper.parent}:{palms.env['PATH']}"

    def _serve(self, variables, settings):
        """Another test may take the free port first."""
        config, log = self.folder / "server", self.folder / "server.log"
        for _ in range(5):
            with socket.create_server(("127.0.0.1", 0)) as probe:
                port = probe.getsockname()[1]
                self.wire = Wire(port)
            facts = {"folder": self.folder, "port": port, "wire": self.wire.port,
                     "user": getpass.getuser(), "variables": variables}
            config.write_text(SERVER_CONFIG.format(**facts) + settings)
            (self.folder / "client").write_text(CLIENT_CONFIG.format(**facts))
            check = self._palms.spawn([SSHD, "-t", "-f", config]).finish()
            if "privilege separation directory: " in check.err:  # only when run as root
                Path(check.err.split("directory: ")[1].strip()).mkdir(0o755, exist_ok=True)
            server = self._palms.spawn([SSHD, "-D", "-f", config, "-E", log])
            eventually(lambda: not server.running
                       or log.exists() and "listening" in log.read_text())
            if server.running:
                return
            self.wire.close()
        raise AssertionError(server.finish())

    def _processes(self, is_wanted):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if is_wanted(process.cmdline(), process):
                    found.append(process)
        return found

    def configure(self, lines):
        """Puts those lines first in the user's ssh config."""
        config = self.folder / "client"
        config.write_text(f"{lines}\n{config.read_text()}")

    def other_ssh(self, script):
        """The environment of a caller whose `ssh` is that script, in which $ssh is the usual."""
        folder = self._palms.new_path("other-ssh")
        folder.mkdir()
        usual = shlex.quote(str(self.folder / "near" / "ssh"))
        (folder / "ssh").write_text(f"#!/bin/sh\nssh={usual}\n{script}\n")
        (folder / "ssh").chmod(0o755)
        return {"PATH": f"{folder}:{self._palms.env['PATH']}"}

    def run_folder(self, run_id):
        """There, for a run's id here."""
        known = json.loads((self._palms.state / "runs" / run_id / "remote.json").read_text())
        return self.there.state / "runs" / known["far_id"]

    def gateways(self):
        """Those of this test's state folder."""
        return self._processes(lambda words, _: words[:1] == ["palms-gateway"]
                               and words[-1] == str(self._palms.state))

    def relays(self):
        return self._processes(lambda words, process: words[1:] == ["--relay"]
                               and process.environ().get("HOME") == str(self.home))

    def restart_near_machine(self):
        """Ends what PALMS runs on this side, as a restart would."""
        gateways = self.gateways()
        for process in gateways + [child for one in gateways for child in one.children()]:
            send(process, signal.SIGKILL)
        eventually(lambda: not set(gateways) & set(self.gateways()))

    def close(self):
        self.wire.close()
        for record in self._palms.list("--all", caller="teardown"):
            if record.get("host") and record["state"] in ("PENDING", "RUNNING"):
                self._palms.stop(record["run_id"], "--abandon", caller="teardown")
        self.restart_near_machine()
        self.there.list()  # it ends the runs of a state folder only where a call has used that
        self.there.close()
        assert not self.there.sanitizer_reports()

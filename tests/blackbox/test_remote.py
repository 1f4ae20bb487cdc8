"""A log on another machine, played by an OpenSSH server on loopback that has keys of its own."""

import getpass
import os
import shlex
import shutil
import socket
from pathlib import Path

import pytest
from support import alive, assert_event, eventually, gone

SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")

pytestmark = pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="needs OpenSSH")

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
PermitOpen 127.0.0.1:{port}
SetEnv "HOME={folder}" SHLVL=2
"""
CLIENT_CONFIG = """
HostName 127.0.0.1
Port {port}
User {user}
HostKeyAlias far
IdentityFile "{folder}/user"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "{folder}/known"
GlobalKnownHostsFile /dev/null
BatchMode yes
"""


class FarEnd:
    def __init__(self, palms):
        self._palms = palms
        self._folder = folder = palms.new_path("far")
        folder.mkdir()
        for key in ("host", "user"):
            keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            assert palms.spawn(keygen).finish().code == 0
        with socket.create_server(("127.0.0.1", 0)) as probe:
            facts = {"folder": folder, "port": probe.getsockname()[1], "user": getpass.getuser()}
        (folder / "server").write_text(SERVER_CONFIG.format(**facts))
        (folder / "client").write_text(CLIENT_CONFIG.format(**facts))
        (folder / "known").write_text("far " + (folder / "host.pub").read_text())
        (folder / "app.log").write_text("INFO started\n")
        self._serve()

    def _serve(self):
        config, log = self._folder / "server", self._folder / "server.log"
        check = self._palms.spawn([SSHD, "-t", "-f", config]).finish()
        if "privilege separation directory: " in check.err:  # only when run as root
            Path(check.err.split("directory: ")[1].strip()).mkdir(0o755, exist_ok=True)
        server = self._palms.spawn([SSHD, "-D", "-f", config, "-E", log])
        eventually(lambda: not server.running or log.exists() and "listening" in log.read_text())
        assert server.running, server.finish()

    def ssh(self, script, *options):
        return shlex.join(["ssh", "-F", str(self._folder / "client"), *options, "far", script])

    def watch(self, *flags):
        """Returns the run's id, and the `tail` at the far end."""
        follow = self.ssh("echo $$ >~/tail.pid; exec tail -f ~/app.log")
        run = self._palms.start(f"{follow} | grep --line-buffered ERROR", *flags)
        return run, self._palms.process_in(self._folder / "tail.pid")

    def log(self, line):
        with open(self._folder / "app.log", "a") as log:
            print(line, file=log)


@pytest.fixture
def far(palms):
    return FarEnd(palms)


def warns_of_the_far_end(record):
    return any("far end of ssh" in warning for warning in record.get("warnings", []))


def test_the_agent_hears_of_a_line_and_a_stop_warns_of_the_far_end(palms, far):
    run, tail = far.watch("--until-stopped", "--notify-pattern", "ERROR")
    waiter = palms.background("wait", "--json", run)
    far.log("INFO fine\nERROR disk full")
    (notice,) = waiter.finish().record["notices"]
    assert (notice["kind"], notice["lines"]) == ("match", ["ERROR disk full"])
    assert alive(tail)
    record = palms.stop(run).record
    assert_event(record, "TERMINATED", leftovers=None)
    assert warns_of_the_far_end(record) and palms.wait(run).code == 0


def test_a_stop_pattern_warns_of_the_far_end(palms, far):
    run, _ = far.watch("--stop-pattern", "fatal")
    far.log("ERROR fatal")
    reply = palms.wait(run)
    assert_event(reply.record, "TERMINATED")
    assert reply.code == 0 and warns_of_the_far_end(reply.record)


@pytest.mark.parametrize("by_pattern", [False, True])
def test_a_stop_command_ends_the_remote_tail(palms, far, by_pattern):
    run, tail = far.watch("--stop-pattern", "fatal", "--stop-grace", "30s",
                          "--stop-command", far.ssh('kill "$(cat ~/tail.pid)" && touch ~/killed'))
    if by_pattern:
        far.log("ERROR fatal")
    record = (palms.wait(run) if by_pattern else palms.stop(run)).record
    assert_event(record, "TERMINATED", warnings=None)
    gone(tail)
    assert list(palms.scratch.glob("far-*/killed"))


def test_a_master_is_kept_with_its_way_through_a_jump_host(palms, far):
    shared = ("-S", "master", "-o", "ControlMaster=auto", "-o", "ControlPersist=60")
    kept = palms.run(far.ssh("true", "-J", "jump", *shared)).record["leftovers"]
    try:
        assert [leftover["action"] for leftover in kept] == ["kept", "kept"]
        through_the_master = far.ssh("true", "-S", "master", "-o", "ProxyCommand=false")
        assert_event(palms.run(through_the_master).record, "SUCCESS")
    finally:
        palms.run(far.ssh("true", "-S", "master", "-O", "exit"))

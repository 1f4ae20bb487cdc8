"""Runs on a host that is an OpenSSH server on loopback, against ssh itself. Linux only."""

import contextlib
import getpass
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import flood
from rig import Figure, Rig, median_milliseconds, wait_until

LIVE_RUNS = 200
MAX_ROUNDS = 200
HOST = ("--host", "far")


@contextlib.contextmanager
def far_host(rig: Rig, sshd: str, folder: Path) -> Iterator[Rig]:
    """A rig whose `ssh far` reaches a new server, where `folder` is the home folder."""
    for key in ("host", "user"):
        rig.output("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", str(folder / key))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "server").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nAuthenticationMethods publickey\nUsePAM no\n"
        f"PermitUserRC no\nSetEnv HOME={folder} PALMS_HOME={folder}/state SHLVL=2\n")
    (folder / "client").write_text(
        f"HostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}\nHostKeyAlias far\n"
        f"IdentityFile {folder}/user\nIdentityAgent none\nUserKnownHostsFile {folder}/known\n")
    (folder / "known").write_text("far " + (folder / "host.pub").read_text())
    (folder / "ssh").write_text(f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/client "$@"\n')
    (folder / "ssh").chmod(0o755)
    log = folder / "log"
    with subprocess.Popen([sshd, "-D", "-f", folder / "server", "-E", log]) as server:
        try:
            wait_until("sshd", lambda: log.exists() and "listening" in log.read_text())
            yield replace(rig, env={**rig.env, "PATH": f"{folder}:{rig.env['PATH']}"})
        finally:
            server.terminate()


def warm_run(rig: Rig, folder: Path) -> Figure:
    ssh = (shutil.which("ssh") or "ssh", "-F", str(folder / "client"), "-S", str(folder / "master"))
    rig.call(*ssh, "-M", "-f", "-N", "far")
    try:
        actions = [partial(rig.call, rig.palms, "run", *HOST, "--", "true"),
                   partial(rig.call, *ssh, "far", "true")]
        palms, peer = median_milliseconds(actions, min(rig.rounds, MAX_ROUNDS))
    finally:
        rig.call(*ssh, "-O", "exit", "far")
    return Figure("a warm remote run of true", "ms", palms, "multiplexed ssh", peer)


def bytes_read_by_ssh(folder: Path) -> int:
    """From the link and from its input, so this has all that the link has carried."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"\0{folder}/client\0-T\0" in (process / "cmdline").read_text():
                return int(re.findall(r"rchar: (\d+)", (process / "io").read_text())[0])
    raise LookupError("the gateway's ssh does not run")


def flood_traffic(rig: Rig, folder: Path) -> Figure:
    flood.write_block(rig.within(folder))
    blocks = rig.sized(flood.BLOCKS)
    before = bytes_read_by_ssh(folder)
    rig.call(rig.palms, "run", *HOST, "--stream-to-agent", "-c", flood.flood(blocks))
    return Figure("moved over the link by a remote flood", "MB",
                  (bytes_read_by_ssh(folder) - before) / 1e6, "printed",
                  blocks * flood.BLOCK_BYTES / 1e6)


def shared_connection(rig: Rig, folder: Path) -> Figure:
    """It counts from a cold start, in a state folder of its own."""
    def logins() -> int:
        return (folder / "log").read_text().count("Accepted publickey")

    cold = replace(rig, env={**rig.env, "PALMS_HOME": str(folder / "near")})
    before, runs = logins(), rig.sized(LIVE_RUNS)
    try:
        for _ in range(runs):
            cold.call(rig.palms, "start", *HOST, "--", "sleep", "600")
        live = cold.output(rig.palms, "list", "--json", "--limit", str(runs))
    finally:
        cold.call(rig.palms, "stop", "--mine")
    return Figure("connections", "", logins() - before, "live runs",
                  live.count(b'"status":"RUNNING"'))


def measure(rig: Rig) -> list[Figure]:
    sshd = shutil.which("sshd", path=f"{rig.env['PATH']}:/usr/sbin")
    if not sshd:
        raise FileNotFoundError("sshd is not installed")
    folder = rig.workspace.parent / "far"
    folder.mkdir()
    with far_host(rig, sshd, folder) as near:
        return [warm_run(near, folder), flood_traffic(near, folder),
                shared_connection(near, folder)]

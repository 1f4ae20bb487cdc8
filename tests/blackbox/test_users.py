"""Another user of the machine can neither read nor stop a run."""

import os
import pwd
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from support import Palms, alive, assert_event

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")

PRIVATE = "private-words"
CALLS = [("list", "--all"), ("show", "ID"), ("log", "ID"), ("wait", "ID", "--timeout", "1ms"),
         ("events",), ("top",), ("send", "ID", "x"), ("stop", "ID"), ("stop", "ID", "--expect"),
         ("stop", "--mine"), ("clean",)]


@pytest.fixture
def palms():
    """In a folder that everyone may enter, so that only PALMS's own care keeps others out."""
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        instance = Palms(Path(name).resolve())
        instance.program = shutil.copy(instance.program, name)
        for path in (name, instance.program, instance.workspace):
            os.chmod(path, 0o755)
        (instance.root / "sanitizer").chmod(0o777)
        yield instance
        instance.close()
        assert instance.sanitizer_reports() == []


@pytest.fixture
def other(palms):
    """The options that make a call the other user's. It has the same caller and PALMS_HOME."""
    try:
        account = pwd.getpwnam("nobody")
    except KeyError:
        pytest.skip("there is no account named nobody")
    options = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
    assert palms("--version", **options).code == 0
    return options


@pytest.fixture
def run(palms):
    return palms.hold("--interactive", "pipe", before=("print", PRIVATE), umask=0)


def assert_undisturbed(palms, run):
    assert alive(run.command)
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS", already_seen=None)
    assert PRIVATE.encode() in palms.log(run.id)


def test_every_call_is_refused(palms, other, run):
    for call in CALLS:
        reply = palms.json(*[run.id if word == "ID" else word for word in call], **other)
        assert reply.error["code"] == "denied", call
        assert PRIVATE not in reply.out + reply.err
    assert_undisturbed(palms, run)


def test_no_file_can_be_read(palms, other, run):
    palms.wait(run.id, "--pattern", PRIVATE)
    files = [path for path in palms.state.rglob("*") if path.is_file()]
    assert any(PRIVATE.encode() in path.read_bytes() for path in files)
    reply = palms.spawn(["cat", *files], **other).finish()
    assert (reply.stdout, reply.err.count("Permission denied")) == (b"", len(files))


@pytest.mark.linux
def test_the_keeper_hangs_up_even_when_its_socket_was_opened_to_all(palms, other, run):
    socket = palms.state / "runs" / run.id / "socket"
    for path in (socket, *socket.parents[:3]):
        path.chmod(0o777)
    listen = ("import socket, sys; peer = socket.socket(socket.AF_UNIX); "
              "peer.connect(sys.argv[1]); print(peer.recv(1))")
    reply = palms.spawn([sys.executable, "-c", listen, socket], **other).finish()
    assert reply.out == "b''\n", reply
    assert_undisturbed(palms, run)


def test_a_closed_folder_on_the_path_does_not_make_a_missing_program_forbidden(palms, other):
    closed = palms.root / "closed"
    closed.mkdir(mode=0o700)
    reply = palms.run(["no-such-program"], env={"PATH": f"{closed}:/usr/bin"}, **other)
    assert reply.code == 127 and "was not found" in reply.record["summary"]

"""Keepers and callers of different versions work together.

PALMS_RELEASED names the program of the last release. Without it, the tests that need it skip.
"""

import os
import socket
import struct

import pytest

from support import assert_event, child, told


@pytest.fixture
def programs(palms):
    """The released program and this one. The test starts with the first."""
    released = os.environ.get("PALMS_RELEASED") or pytest.skip("PALMS_RELEASED is not set")
    built, palms.program = palms.program, released
    return released, built


def test_the_released_programs_runs_are_listed_waited_for_and_stopped(palms, programs):
    ended = palms.run(child("print", "before", "exit", 2)).record
    job = palms.hold("--queue", "q", then=("print", "after", "exit", 3))
    server = palms.hold("--task-id", "web")
    untold = palms.start(child("exit", 5))
    palms.ended(untold)
    palms.program = programs[1]

    queued = palms.start(child("exit", 4), "--queue", "q")
    assert {run["run_id"]: run["status"] for run in palms.list("--all")} == {
        ended["run_id"]: "FAILURE", job.id: "RUNNING", server.id: "RUNNING", untold: "FAILURE",
        queued: "QUEUED"}
    assert told(palms.events()) == [("ended", untold)]
    assert_event(palms.show(ended["run_id"]), "FAILURE", exit_code=2, output="1: before")
    job.gate.open()
    assert_event(palms.wait(job.id).record, "FAILURE", exit_code=3, output="1: after")
    assert_event(palms.wait(queued).record, "FAILURE", exit_code=4)
    stopped = palms.stop("web", "--reason", "upgraded").record
    assert_event(stopped, "TERMINATED", run_id=server.id)
    assert stopped["stop"]["reason"] == "upgraded"
    assert list(palms.state.glob("*.damaged-*")) == []


def test_a_released_caller_that_still_runs_hears_a_new_keeper(palms, programs):
    palms.list()
    palms.program = programs[1]
    job, server = palms.hold(then=("exit", 3)), palms.hold()
    palms.program = programs[0]
    job.gate.open()
    assert_event(palms.wait(job.id).record, "FAILURE", exit_code=3)
    assert_event(palms.stop(server.id).record, "TERMINATED")


def packed(*texts):
    """Short texts, as MessagePack."""
    return b"".join(bytes([0xA0 + len(text)]) + text for text in texts)


def test_an_unknown_request_is_answered_as_such(palms, monkeypatch):
    run = palms.hold()
    monkeypatch.chdir(palms.state / "runs" / run.id)  # a socket's path must be short
    request = b"\x81" + packed(b"op", b"teleport")
    with socket.socket(socket.AF_UNIX) as keeper:
        keeper.connect("socket")
        keeper.sendall(struct.pack(">I", len(request)) + request)
        with keeper.makefile("rb") as replies:
            reply = replies.read(*struct.unpack(">I", replies.read(4)))
    assert reply[1:-1] == packed(b"op", b"unknown", b"request", b"teleport", b"version")
    assert palms.show(run.id)["status"] == "RUNNING"

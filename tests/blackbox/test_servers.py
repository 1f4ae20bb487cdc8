"""Servers: readiness by a line, a port or a script."""

import os
import shlex
import shutil
import signal
import socket
import sys

import pytest

from support import assert_event, child, eventually, told

PYTHON = shlex.quote(sys.executable)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def serve(port):
    return f"echo $$ >server.pid; exec {PYTHON} -m http.server {port} --bind 127.0.0.1"


def test_a_line_from_python_makes_it_ready_at_once(palms):
    program = [sys.executable, "-c", "import time; print('up'); time.sleep(60)"]
    reply = palms.begin("start", program, "--ready-pattern", "up").finish()
    assert (reply.code, reply.record["state"], reply.record["status"]) == (0, "RUNNING", "READY")
    assert palms.list()[0]["status"] == "READY"
    assert_event(palms.stop(reply.record["run_id"]).record, "TERMINATED")


def test_a_port_makes_it_ready_and_a_later_crash_is_a_notice(palms):
    port, gate = free_port(), palms.gate()
    starter = palms.begin("start", f"{gate.script}; {serve(port)}", "--ready-port", port)
    gate.reached()
    assert starter.running
    gate.open()
    record = starter.finish().record
    assert record["status"] == "READY"
    socket.create_connection(("127.0.0.1", port)).close()
    palms.process_in("server.pid").send_signal(signal.SIGSEGV)
    assert_event(palms.ended(record["run_id"]), "CRASHED")
    assert told(palms.events()) == [("ended", record["run_id"])]


def test_a_port_that_was_taken_never_counts_and_its_holder_is_named(palms):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        failed = palms.begin("start", serve(port), "--ready-port", port).finish().record
        idle = palms.begin("start", child("hang"), "--ready-port", port, "--timeout", "300ms")
        idle = idle.finish()
    assert_event(failed, "FAILURE")
    assert (idle.code, idle.record["status"]) == (75, "RUNNING")
    assert f"pid {os.getpid()}" in failed["summary"]
    assert f"pid {os.getpid()}" in idle.record["summary"]


def test_a_script_makes_it_ready_and_leaves_no_trace(palms):
    reply = palms.begin("start", child("hang"), "--timeout", "0",
                        "--ready-command", "echo probe; touch probed; test -e up").finish()
    run = reply.record["run_id"]
    eventually((palms.workspace / "probed").exists)
    waiter = palms.background("wait", "--json", run, "--timeout", "3s")
    assert palms.show(run)["status"] == "RUNNING"
    (palms.workspace / "up").touch()
    assert waiter.finish().record["status"] == "READY"
    assert_event(palms.stop(run).record, "TERMINATED", output=None, leftovers=None)


def test_a_script_that_does_not_pass_says_why(palms):
    run = palms.start(child("hang"), "--timeout", "0", "--ready-command",
                      "echo refused $API_TOKEN; exit 3", env={"API_TOKEN": "hunter2hunter2"})
    eventually(lambda: "code 3: refused [masked]" in palms.show(run)["summary"])


def test_an_exit_before_readiness_is_a_failure(palms):
    reply = palms.begin("start", "echo nope", "--ready-pattern", "up").finish()
    assert_event(reply.record, "FAILURE", exit_code=0)
    assert reply.code == 1 and "ready" in reply.record["summary"]


@pytest.mark.parametrize("program", ["echo", "printf"])
def test_a_line_just_before_the_exit_counts(palms, program):
    for _ in range(10):
        assert_event(palms.run([program, "up"], "--ready-pattern", "up").record, "SUCCESS")


def test_a_server_that_never_gets_ready_shows_why(palms):
    script = "seq 3000; echo 'error: cannot read config'; seq 3000; echo idle; sleep 60"
    run = palms.start(script, "--ready-pattern", "listening", "--timeout", "0")
    eventually(lambda: b"idle" in palms.log(run))
    record = palms.wait(run, "--timeout", "50ms").record
    assert "cannot read config" in record["output"] and "not ready" in record["summary"]


def test_a_ready_line_needs_no_newline(palms):
    reply = palms.begin("start", "printf Listening; sleep 60", "--ready-pattern", "Listening")
    assert reply.finish().record["status"] == "READY"


def test_a_server_that_is_being_stopped_is_not_ready(palms):
    held = palms.hold("--ready-pattern", "up", "--stop-grace", "1m",
                      before=("ignore-stop", "print", "up"))
    assert palms.stop(held.id, "--timeout", "50ms").code == 75
    eventually(lambda: palms.show(held.id)["status"] == "RUNNING")
    dependant = palms.start("true", "--after", held.id)
    held.gate.open()
    assert_event(palms.wait(dependant).record, "SKIPPED")


@pytest.mark.parametrize("owner", ["run", "stranger"])
def test_a_port_that_another_opens_after_the_start_never_counts(palms, owner):
    port = free_port()
    slow = palms.start(child("hang"), "--ready-port", port, "--timeout", "0")
    job = palms.start("touch ran", "--after", slow)
    if owner == "run":
        holder = palms.start(serve(port), "--ready-port", port)
    else:
        holder = f"pid {palms.spawn(['bash', '-c', serve(port)]).process.pid}"
    eventually(lambda: holder in palms.show(slow)["summary"])
    assert (palms.show(slow)["status"], palms.show(job)["status"]) == ("RUNNING", "QUEUED")


@pytest.mark.linux
@pytest.mark.parametrize("client, proxy", [("docker", "python3"), ("up.sh", "docker-proxy")])
def test_a_port_that_a_container_engine_publishes_counts(palms, client, proxy):
    port = free_port()
    shutil.copy(child()[0], palms.workspace / client)
    (palms.scratch / proxy).symlink_to(sys.executable)
    run = palms.start([f"./{client}", "hang"], "--ready-port", port, "--timeout", "0")
    palms.spawn([palms.scratch / proxy, "-m", "http.server", port, "--bind", "127.0.0.1"])
    eventually(lambda: palms.show(run)["status"] == "READY")


def test_a_script_that_passed_before_the_start_counts_only_after_it_has_failed(palms):
    up, probes = palms.workspace / "up", palms.workspace / "probes"
    up.touch()
    check = "test -e up; r=$?; echo $r >>probes; exit $r"
    run = palms.start(child("hang"), "--ready-command", check, "--timeout", "0")
    eventually(lambda: probes.read_text().count("0") > 2)
    record = palms.show(run)
    assert record["status"] == "RUNNING" and "passed before the start" in record["summary"]
    up.unlink()
    eventually(lambda: "1" in probes.read_text())
    up.touch()
    eventually(lambda: palms.show(run)["status"] == "READY")


@pytest.mark.parametrize("probe", ["port", "command"])
def test_a_server_whose_port_has_closed_is_ready_no_more_until_it_is_back(palms, probe):
    port, fixed = free_port(), palms.gate()
    server = f"bash -c {shlex.quote(serve(port))}"
    check = port if probe == "port" else f"exec 3<>/dev/tcp/127.0.0.1/{port}"
    run = palms.start(f"{server}; {fixed.script}; {server}", f"--ready-{probe}", check)
    palms.process_in("server.pid").kill()
    (notice,) = palms.json("events", "--follow", "--timeout", "5s").records
    assert (notice["kind"], notice["run"]["status"]) == ("unready", "RUNNING")
    job = palms.start("true", "--after", run)
    assert palms.show(job)["status"] == "QUEUED" and "no longer" in palms.show(run)["summary"]
    fixed.open()
    eventually(lambda: palms.show(run)["status"] == "READY")
    assert_event(palms.wait(job).record, "SUCCESS")


@pytest.mark.parametrize("held_in_queue", [False, True])
def test_a_run_does_not_start_after_a_server_that_has_ended(palms, held_in_queue):
    server = palms.hold("--ready-pattern", "up", before=("print", "up"))
    ahead = palms.hold("--queue", "q")
    job = palms.start("true", "--after", server.id, "--queue", "q") if held_in_queue else None
    server.gate.open()
    assert_event(palms.wait(server.id).record, "SUCCESS")
    ahead.gate.open()
    record = palms.wait(job or palms.start("true", "--after", server.id)).record
    assert_event(record, "SKIPPED")
    assert "server that has ended" in record["summary"]


@pytest.mark.parametrize("action, status", [("apply", "SUCCESS"), ("discard", "SKIPPED")])
def test_a_run_after_a_staged_one_waits_for_its_writes(palms, action, status):
    generator = palms.run("echo new >made.txt", "--guard-mode", "stage").record["run_id"]
    job = palms.start("grep new made.txt", "--after", generator)
    assert "staged writes" in palms.show(job)["summary"]
    assert palms("resolve", generator, action).code == 0
    assert_event(palms.wait(job).record, status)


def test_the_start_of_a_watcher_that_dies_at_once_is_its_failure(palms):
    reply = palms.begin("start", "sleep 0.2; echo 'no such flag'; exit 2", "--until-stopped")
    assert_event(reply.finish().record, "FAILURE", exit_code=2, output="1: no such flag")


def test_a_watcher_that_prints_only_errors_is_told_of_once(palms):
    flags = ("--until-stopped", "--notify-pattern", "ALERT")
    palms.start("while :; do echo fine; cat missing; sleep 0.1; done", *flags)
    broken = palms.start("while :; do cat missing | grep ALERT; sleep 0.1; done", *flags)
    notices = palms.json("events", "--follow", "--timeout", "7s").records
    assert told(notices) == [("failing", broken)]
    assert notices[0]["lines"] == ["cat: missing: No such file or directory"]

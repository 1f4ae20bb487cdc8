"""The end of a wait, or of whoever waits, ends a run only where that was asked for."""

import fcntl
import os
import pty
import resource
import signal
import termios

import pytest

from support import alive, assert_event, child, gone, send, told


def waiting_run(palms, *flags, **options):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps, "exit", 7), "--task-id", "job", *flags, **options)
    return call, gate, gate.reached()


def assert_it_runs_to_its_own_end(palms, gate):
    assert palms.wait("job", "--timeout", "50ms", caller="bystander").code == 75
    gate.open()
    assert_event(palms.ended("job"), "FAILURE", exit_code=7)


@pytest.mark.portable
def test_a_wait_that_times_out_gives_the_live_record(palms):
    run = palms.hold(before=("print", "so far"))
    reply = palms.wait(run.id, "--timeout", "50ms")
    assert (reply.code, reply.record["state"], reply.record["status"]) == (75, "RUNNING", "RUNNING")
    assert "exit_code" not in reply.record
    assert "so far" in reply.record["output"]
    assert alive(run.command)


@pytest.mark.portable
def test_a_wait_for_several_gives_each_record_and_hides_no_failure(palms):
    runs = [palms.hold(then=("exit", code)) for code in (0, 3, 0)]
    call = palms.background("wait", "--json", *(run.id for run in runs))
    for run in reversed(runs):
        run.gate.open()
    reply = call.finish()
    assert [(record["run_id"], record["exit_code"]) for record in reply.records] == [
        (run.id, code) for run, code in zip(runs, (0, 3, 0))]
    assert reply.code == 3


@pytest.mark.portable
def test_a_wait_for_any_returns_with_the_first(palms):
    slow, quick = palms.hold(), palms.hold()
    call = palms.background("wait", "--json", "--any", slow.id, quick.id)
    quick.gate.open()
    assert [record["status"] for record in call.finish().records] == ["RUNNING", "SUCCESS"]


@pytest.mark.portable
def test_a_wait_for_an_unknown_id_is_refused_at_once(palms):
    assert "nothing" in palms.wait(palms.hold().id, "nothing").error["message"]


def test_sigterm_prints_the_live_record_and_the_run_goes_on(palms):
    call, gate, _ = waiting_run(palms)
    call.signal(signal.SIGTERM)
    reply = call.finish()
    assert (reply.code, reply.record["state"]) == (75, "RUNNING")
    assert_it_runs_to_its_own_end(palms, gate)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_to_the_callers_group_and_descendants_ends_only_the_wait(palms, number):
    call, gate, _ = waiting_run(palms)
    descendants = call.process.children(recursive=True)
    os.killpg(call.process.pid, number)
    for process in descendants:
        send(process, number)
    call.finish()
    assert_it_runs_to_its_own_end(palms, gate)
    assert [kind for kind, _ in told(palms.events())] == ["ended"]


@pytest.mark.portable
def test_a_killed_caller_leaves_the_run_going(palms):
    call, gate, _ = waiting_run(palms)
    call.close()
    assert_it_runs_to_its_own_end(palms, gate)


def test_a_suspended_caller_holds_up_nothing(palms):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps, "count", 300_000), "--task-id", "job")
    gate.reached()
    call.signal(signal.SIGSTOP)
    gate.open()
    assert_event(palms.ended("job"), "SUCCESS")
    call.signal(signal.SIGCONT)
    assert_event(call.finish().record, "SUCCESS")


def test_sigint_is_a_stop_that_names_its_sender(palms):
    call, _, command = waiting_run(palms)
    call.signal(signal.SIGINT)
    reply = call.finish()
    assert_event(reply.record, "TERMINATED")
    assert reply.code == 143
    assert str(os.getpid()) in str(reply.record["stop"])
    assert not alive(command)


@pytest.fixture
def terminal():
    """The keyboard of a terminal, and the options that make it a caller's own."""
    keyboard, device = pty.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(device, "rb") as tty:
        yield keys, {"stdin": tty, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}


def test_ctrl_c_at_a_terminal_is_a_stop(palms, terminal):
    keys, options = terminal
    call, _, _ = waiting_run(palms, **options)
    keys.write(b"\x03")
    assert_event(call.finish().record, "TERMINATED", signal="SIGTERM")


def test_a_closed_terminal_ends_only_the_wait(palms, terminal):
    keys, options = terminal
    call, gate, _ = waiting_run(palms, **options)
    keys.close()
    call.finish()
    assert_it_runs_to_its_own_end(palms, gate)


def test_sigint_to_a_mere_wait_stops_nothing(palms):
    _, gate, _ = waiting_run(palms)
    call = palms.background("wait", "--json", "job")
    call.until_it_waits()
    call.signal(signal.SIGINT)
    assert call.finish().code == 75
    assert_it_runs_to_its_own_end(palms, gate)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_run_bound_to_its_caller_ends_with_it(palms, number):
    call, _, command = waiting_run(palms, "--lifetime", "caller")
    call.signal(number)
    gone(command)
    assert_event(palms.ended("job"), "TERMINATED")
    if number == signal.SIGTERM:
        assert "It is stopped now" in call.finish().record["summary"]


def test_a_run_bound_to_its_caller_outlives_other_waiters(palms):
    call, gate, _ = waiting_run(palms, "--lifetime", "caller")
    other = palms.background("wait", "job")
    other.until_it_waits()
    other.close()
    assert_it_runs_to_its_own_end(palms, gate)
    assert call.finish().code == 7


@pytest.mark.linux
def test_more_waiters_than_its_keeper_has_descriptors_cannot_keep_a_stop_out(palms):
    run = palms.start("setsid sleep 60 & echo $! >pid; wait",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    detached = palms.process_in("pid")
    waiters = [palms.background("wait", "--json", run) for _ in range(24)]
    for waiter in waiters:
        waiter.until_it_waits()
    assert_event(palms.stop(run).record, "TERMINATED")
    assert not alive(detached)
    for waiter in waiters:
        assert_event(waiter.finish().record, "TERMINATED")

"""A stop has one target and an author, and is never reported as a failure."""

import re
import shlex
import signal

import pytest

from support import alive, assert_event, child, eventually, fixed_part, gone

WATCHER = "touch x; echo $$ >pid; tail -f x | grep --line-buffered y"


def watcher_stage(palms, name):
    shell = palms.process_in("pid")
    return eventually(lambda: [stage for stage in shell.children() if stage.name() == name])[0]


def test_a_stopped_watcher_says_who_and_why_and_is_no_error(palms):
    run = palms.start(WATCHER)
    watcher_stage(palms, "grep")
    reply = palms.stop(run, "--reason", "no longer needed", caller="alice")
    assert reply.code == 0
    assert_event(reply.record, "TERMINATED")
    assert "alice" in reply.record["stop"]["by"]
    assert reply.record["stop"]["reason"] == "no longer needed"
    assert not re.search("fail|error", reply.record["summary"], re.IGNORECASE)


@pytest.mark.portable
@pytest.mark.parametrize("flags, code", [((), 143), (("--until-stopped",), 0)])
def test_a_stop_is_a_good_exit_code_only_where_it_was_the_expected_end(palms, flags, code):
    gate = palms.gate()
    waiting = palms.begin("run", child(*gate.steps), "--task-id", "job", *flags)
    gate.reached()
    event = palms.stop("job").record
    reply = waiting.finish()
    assert_event(event, "TERMINATED")
    assert fixed_part(reply.record) == fixed_part(event)
    assert reply.code == code


def test_a_trap_that_exits_zero_is_still_a_stop(palms):
    run = palms.start("trap 'exit 0' TERM; sleep 60 & echo $$ >pid; wait")
    palms.process_in("pid")
    assert_event(palms.stop(run).record, "TERMINATED", exit_code=0, signal=None)


@pytest.mark.portable
@pytest.mark.parametrize("code", [0, 1])
def test_a_stop_outranks_the_code_that_it_causes(palms, code):
    run = palms.hold(before=("exit-on-stop", code))
    assert_event(palms.stop(run.id).record, "TERMINATED", exit_code=code)


def test_a_deadline_is_forced_after_the_grace_period(palms):
    reply = palms.run("trap '' TERM; sleep 60", "--max-duration", "500ms", "--stop-grace", "200ms")
    assert_event(reply.record, "TIMEOUT", signal="SIGKILL", exit_code=137)
    assert reply.code == 124
    assert reply.record["duration_ms"] >= 690


@pytest.mark.portable
@pytest.mark.parametrize("grace", ["0ms", "100ms"])
def test_a_stop_that_is_ignored_is_forced(palms, grace):
    run = palms.hold("--stop-grace", grace, before=("ignore-stop",))
    assert_event(palms.stop(run.id).record, "TERMINATED")
    assert not alive(run.command)


def test_a_command_can_clean_up_within_the_grace_period(palms):
    gate = palms.gate()
    clean_up = shlex.quote(f"{gate.script}; echo cleaned; exit 0")
    run = palms.start(f"trap {clean_up} TERM; sleep 60 & echo $$ >pid; wait", "--stop-grace", "1m")
    palms.process_in("pid")
    first = palms.background("stop", "--json", run, "--reason", "first")
    gate.reached()
    second = palms.background("stop", "--json", run, "--reason", "second")
    assert palms.show(run)["state"] == "RUNNING" and first.running
    gate.open()
    for record in (first.finish().record, second.finish().record):
        assert_event(record, "TERMINATED", exit_code=0)
        assert record["stop"]["reason"] == "first"
        assert "cleaned" in record["output"]


def test_a_child_keeps_its_grace_period_when_its_parent_goes_first(palms):
    gate = palms.gate()
    (palms.workspace / "worker").write_text(
        f"trap {shlex.quote(gate.script + '; touch cleaned; exit')} TERM\n"
        "sleep 60 & echo $$ >pid; wait\n")
    run = palms.start("bash worker & wait", "--stop-grace", "1m")
    parent = palms.process_in("pid").parent()
    stop = palms.background("stop", "--json", run)
    gate.reached()
    gone(parent)
    assert palms.wait(run, "--timeout", "100ms").record["state"] == "RUNNING"
    gate.open()
    assert_event(stop.finish().record, "TERMINATED")
    assert (palms.workspace / "cleaned").exists()


@pytest.mark.portable
def test_a_stop_goes_on_when_its_author_is_killed(palms):
    run = palms.hold("--stop-grace", "300ms", before=(
        "spawn", "[", "pid", "pid", "hang", "]", "ignore-stop"))
    obedient = palms.process_in("pid")
    stop = palms.background("stop", run.id)
    gone(obedient)
    stop.close()
    assert_event(palms.wait(run.id).record, "TERMINATED")


def test_a_suspended_run_gets_the_polite_stop(palms):
    run = palms.hold("--stop-grace", "10m", before=("exit-on-stop", 7))
    run.command.send_signal(signal.SIGSTOP)
    eventually(lambda: run.command.status() == "stopped")
    assert_event(palms.stop(run.id).record, "TERMINATED", exit_code=7)


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGKILL", "SIGUSR1"])
def test_the_polite_stop_is_the_contracts_signal(palms, name):
    run = palms.hold("--stop-signal", name)
    assert_event(palms.stop(run.id).record, "TERMINATED", signal=name)


def test_an_exit_before_the_stop_wins_though_the_keeper_sees_both_at_once(palms):
    run = palms.hold(then=("exit", 3))
    keeper = palms.keeper_of(run.command)
    keeper.suspend()
    eventually(lambda: keeper.status() == "stopped")
    run.gate.open()
    gone(run.command)
    stop = palms.background("stop", "--json", run.id)
    stop.until_it_waits()
    keeper.resume()
    assert_event(stop.finish().record, "FAILURE", exit_code=3)


def test_a_stop_does_not_wait_for_ever_on_a_suspended_keeper_and_is_not_forgotten(palms):
    run = palms.hold()
    keeper = palms.keeper_of(run.command)
    keeper.suspend()
    eventually(lambda: keeper.status() == "stopped")
    reply = palms.stop(run.id, "--reason", "enough")
    assert "suspended" in reply.error["message"]
    keeper.resume()
    assert palms.wait(run.id).record["stop"]["reason"] == "enough"


def test_a_run_can_stop_itself(palms):
    reply = palms.run([palms.program, "stop", "me"], "--task-id", "me")
    assert_event(reply.record, "TERMINATED")


@pytest.mark.portable
def test_stopping_an_ended_run_succeeds_and_changes_nothing(palms):
    run = palms.run(child("exit", 3)).record["run_id"]
    reply = palms.stop(run)
    assert reply.code == 0
    assert_event(reply.record, "FAILURE", exit_code=3)


@pytest.mark.portable
def test_a_repeated_stop_never_reaches_the_twin(palms):
    first = palms.start(child("hang"), "--task-id", "job")
    event = palms.stop(first).record
    twin = palms.start(child("hang"), "--task-id", "job")
    assert fixed_part(palms.stop(first).record) == fixed_part(event)
    assert palms.stop(twin, "--reason", "only now").record["stop"]["reason"] == "only now"


@pytest.mark.portable
def test_an_id_is_never_guessed(palms):
    run = palms.hold("--task-id", "build")
    for id in ("buil", "BUILD", "%", "*", "", run.id[:-1], str(run.command.pid)):
        assert palms.stop(id).error["code"] in ("not_found", "bad_input")
    assert palms.stop().code == 125
    assert alive(run.command)


@pytest.mark.portable
def test_mine_stops_this_callers_runs_only(palms):
    mine = [palms.hold(), palms.hold(cwd=palms.home)]
    theirs = palms.hold("--task-id", "shared", caller="other")
    palms.start(theirs.argv, "--task-id", "shared")  # attaching does not make it mine
    palms.run(child())
    reply = palms.stop("--mine", "--reason", "tidying")
    assert reply.code == 0
    assert {record["run_id"] for record in reply.records} == {run.id for run in mine}
    for record in reply.records:
        assert_event(record, "TERMINATED")
    assert [alive(run.command) for run in (*mine, theirs)] == [False, False, True]


@pytest.mark.portable
def test_mine_with_nothing_to_stop_succeeds(palms):
    reply = palms.stop("--mine")
    assert (reply.code, reply.records) == (0, [])


def test_an_expected_kill_of_one_stage_is_a_stop(palms):
    run = palms.start(WATCHER)
    tail = watcher_stage(palms, "tail")
    reply = palms.stop(run, "--expect", "--reason", "by hand")
    assert (reply.code, reply.record["state"]) == (0, "RUNNING")
    tail.terminate()
    record = palms.wait(run).record
    assert_event(record, "TERMINATED")
    assert record["stop"]["reason"] == "by hand"


@pytest.mark.portable
@pytest.mark.parametrize("ending, status", [
    (("exit", 0), "SUCCESS"), (("exit", 1), "TERMINATED"), (("crash",), "CRASHED")])
def test_expect_signals_nothing_and_hides_no_success_or_crash(palms, ending, status):
    run = palms.hold(then=ending)
    palms.stop(run.id, "--expect")
    run.gate.open()
    assert_event(palms.wait(run.id).record, status)


@pytest.mark.portable
def test_expect_covers_one_run_and_a_real_stop_still_works(palms):
    expected, other = palms.hold(), palms.hold(then=("exit", 1))
    palms.stop(expected.id, "--expect", "--reason", "declared")
    other.gate.open()
    assert_event(palms.wait(other.id).record, "FAILURE")
    assert palms.stop(expected.id, "--reason", "real").record["stop"]["reason"] == "real"

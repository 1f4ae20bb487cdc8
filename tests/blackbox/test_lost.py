"""An exit that nobody saw is LOST, and what is left of such a run can be found and ended."""

import shlex
import signal
import subprocess

import pytest

from support import alive, assert_event, child, child_script, gone, leftovers, told

NAMESPACE = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]


def kill_keeper(palms, command):
    keeper = palms.keeper_of(command)
    keeper.kill()
    gone(keeper)


@pytest.mark.portable
def test_a_waiter_learns_that_the_keeper_died(palms):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps))
    command = gate.reached()
    kill_keeper(palms, command)
    reply = call.finish()
    assert_event(reply.record, "LOST", exit_code=None, signal=None)
    assert reply.code == 1
    assert leftovers(reply.record) == {command.pid: "kept"}
    assert alive(command)


@pytest.mark.portable
def test_a_clean_exit_that_nobody_saw_is_not_a_success(palms):
    run = palms.hold()
    kill_keeper(palms, run.command)
    run.gate.open()
    gone(run.command)
    assert [record["status"] for record in palms.list(caller="bystander")] == ["LOST"]
    assert_event(palms.ended(run.id), "LOST", exit_code=None, leftovers=None)


@pytest.mark.portable
def test_a_lost_run_is_announced_once(palms):
    run = palms.hold()
    kill_keeper(palms, run.command)
    [notice] = palms.events()
    assert told([notice]) == [("ended", run.id)]
    assert_event(notice["run"], "LOST")
    assert palms.events() == []


@pytest.mark.portable
def test_all_who_find_a_run_lost_get_the_same_event(palms):
    run = palms.hold()
    kill_keeper(palms, run.command)
    calls = [palms.background("wait", "--json", run.id) for _ in range(6)]
    records = [call.finish().record for call in calls]
    assert len({(record["status"], record["duration_ms"]) for record in records}) == 1


def test_stop_ends_a_lost_tree_and_the_status_stays(palms):
    run = palms.hold("--stop-grace", "100ms", before=(
        "spawn", "[", "ignore-stop", "pid", "stubborn", "hang", "]",
        "spawn", "[", "spawn", "[", "pid", "orphan", "hang", "]", "]"))
    tree = [run.command, palms.process_in("stubborn"), palms.process_in("orphan")]
    twin = palms.hold()
    kill_keeper(palms, run.command)
    assert leftovers(palms.show(run.id)) == {process.pid: "kept" for process in tree}
    reply = palms.stop(run.id)
    assert not any(map(alive, tree))
    assert reply.code == 0
    assert_event(reply.record, "LOST", exit_code=None)
    assert "kept" not in leftovers(palms.show(run.id)).values()
    assert alive(twin.command)


@pytest.mark.linux
def test_stop_ends_a_lost_runs_child_in_another_session(palms):
    stubborn = child_script("ignore-stop", "pid", "far", "hang")
    run = palms.start(f"setsid {stubborn} & echo $$ >pid; wait", "--stop-grace", "100ms")
    far = palms.process_in("far")
    kill_keeper(palms, palms.process_in("pid"))
    palms.stop(run)
    assert not alive(far)


@pytest.mark.portable
def test_replace_ends_a_lost_tree_first(palms):
    old = palms.hold("--task-id", "job")
    kill_keeper(palms, old.command)
    palms.hold("--task-id", "job", "--replace")
    assert not alive(old.command)
    assert_event(palms.show(old.id), "LOST")


def test_a_stop_is_finished_when_the_keeper_dies_in_the_middle_of_it(palms):
    run = palms.hold("--stop-grace", "1s", before=(
        "spawn", "[", "pid", "pid", "hang", "]", "ignore-stop"))
    obedient, keeper = palms.process_in("pid"), palms.keeper_of(run.command)
    stop = palms.background("stop", "--json", run.id)
    gone(obedient)
    keeper.kill()
    assert stop.finish().code == 0
    assert not alive(run.command)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGPIPE])
def test_a_stray_signal_to_the_keeper_loses_nothing(palms, number):
    run = palms.hold(then=("exit", 3))
    palms.keeper_of(run.command).send_signal(number)
    assert palms.wait(run.id, "--timeout", "50ms").code == 75
    run.gate.open()
    assert_event(palms.wait(run.id).record, "FAILURE", exit_code=3)


@pytest.fixture
def in_namespace(palms):
    """Runs a script in a PID namespace that ends with it."""
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user may not create PID namespaces")
    return lambda script: palms.spawn([*NAMESPACE, "bash", "-c", script]).finish()


@pytest.mark.linux
def test_a_run_in_a_short_lived_namespace_is_warned_of_and_then_lost(palms, in_namespace):
    program = shlex.quote(palms.program)
    started = in_namespace(f"{program} start --json -- {child_script('hang')}; true").record
    assert any("outlive" in warning for warning in started["warnings"])
    assert_event(palms.show(started["run_id"]), "LOST", exit_code=None, leftovers=None)

    # In a second namespace, strangers that lead their own sessions have the same low pids.
    reply = in_namespace(f"""
        for i in $(seq 30); do setsid sleep 60 >/dev/null 2>&1 & done
        {program} stop --json {started["run_id"]}
        jobs -rp | wc -l >&2""")
    assert_event(reply.record, "LOST", leftovers=None)
    assert reply.err == "30\n"


@pytest.mark.parametrize("replaced", [False, True])
def test_a_run_is_not_lost_with_its_lock_file(palms, replaced):
    run = palms.hold()
    lock = palms.state / "runs" / run.id / "lock"
    lock.unlink()
    if replaced:
        lock.touch()
    assert palms.show(run.id)["status"] == "RUNNING"
    assert_event(palms.stop(run.id).record, "TERMINATED")


def remove_lock_and_socket(palms, run):
    for name in ("lock", "socket"):
        (palms.state / "runs" / run.id / name).unlink()


def test_a_run_whose_keeper_runs_is_not_lost_for_want_of_its_lock_and_socket(palms):
    run = palms.hold()
    remove_lock_and_socket(palms, run)
    assert [record["status"] for record in palms.list()] == ["RUNNING"]
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")


def test_a_lost_outcome_that_was_told_is_never_overwritten(palms):
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        pytest.skip("PID namespaces are refused here")
    run = palms.hold()
    keeper = palms.keeper_of(run.command)
    remove_lock_and_socket(palms, run)
    blind = palms.spawn([*NAMESPACE, palms.program, "show", "--json", run.id]).finish()
    assert_event(blind.record, "LOST")
    run.gate.open()
    gone(keeper)
    record = palms.show(run.id)
    assert_event(record, "LOST")
    assert any("succeeded" in entry.get("detail", "") for entry in record["history"])

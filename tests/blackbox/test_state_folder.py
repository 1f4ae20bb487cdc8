"""No fault of the state folder or its database costs a command its result."""

import contextlib
import os
import random
import resource
import shutil
import signal
import sqlite3
import stat

import pytest

from support import alive, assert_event, child, eventually, gone, told, windows


def database_files(palms):
    [database] = [path for path in palms.state.rglob("*") if path.is_file()
                  and path.with_name(path.name + "-wal").exists()]
    return sorted(database.parent.glob(database.name + "*"))


def overwrite(files):
    for path in files:
        path.write_bytes(random.Random(1).randbytes(max(path.stat().st_size, 8192)))


def spoil_all_but_the_start(files):
    for path in files:
        content = path.read_bytes()
        path.write_bytes(content[:100] + b"\xa5" * (len(content) - 100))


def delete(files):
    for path in files:
        path.unlink()


def empty(files):
    for path in files:
        path.write_bytes(b"")


DAMAGE = pytest.mark.parametrize("damage", [overwrite, spoil_all_but_the_start, delete, empty])


@pytest.mark.portable
@DAMAGE
def test_old_runs_and_new_ones_survive_a_damaged_database(palms, damage):
    old = [palms.run(child("exit", code), "--task-id", "old").record["run_id"] for code in (2, 3)]
    damage(database_files(palms))
    new = palms.run(child("exit", 4))
    assert new.code == 4
    assert_event(palms.show("old"), "FAILURE", run_id=old[1], exit_code=3)
    assert {record["run_id"] for record in palms.list()} == {*old, new.record["run_id"]}


def test_few_damaged_databases_are_kept_and_clean_removes_them(palms):
    for _ in range(6):
        assert palms.run(child()).code == 0
        overwrite(palms.state / name for name in ("palms.db", "palms.db-wal"))
    assert len(list(palms.state.glob("palms.db.damaged-*[0-9]"))) == 3
    assert len(palms.list()) == 6
    eventually(lambda: palms("clean").code == 0 and not list(palms.state.glob("*.damaged-*")))


@DAMAGE
def test_live_runs_survive_a_damaged_database(palms, damage):
    named = palms.hold("--task-id", "named")
    unread = palms.hold()
    damage(database_files(palms))
    assert palms.start(named.argv, "--task-id", "named") == named.id
    assert_event(palms.stop("named").record, "TERMINATED", run_id=named.id)
    unread.gate.open()
    palms.ended(unread.id)
    assert ("ended", unread.id) in told(palms.events())


@DAMAGE
def test_a_waiting_run_gets_its_event_though_the_database_is_damaged_meanwhile(palms, damage):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps, "exit", 3))
    gate.reached()
    damage(database_files(palms))
    gate.open()
    reply = call.finish()
    assert_event(reply.record, "FAILURE", exit_code=3)
    assert reply.code == 3


@pytest.mark.portable
def test_a_request_does_not_run_again_after_the_database_is_lost(palms):
    first = palms.run(child(), "--request-id", "once").record["run_id"]
    delete(database_files(palms))
    assert palms.run(child(), "--request-id", "once").record["run_id"] == first


@pytest.mark.portable
@pytest.mark.parametrize("damaged", [False, True], ids=["new", "damaged"])
def test_callers_at_once_agree_on_one_database(palms, damaged):
    if damaged:
        palms.run(child(), cwd=palms.home)
        overwrite(database_files(palms))
    calls = [palms.begin("run", child("exit", code)) for code in range(12)]
    replies = [call.finish() for call in calls]
    assert [reply.code for reply in replies] == list(range(12))
    warnings = [warning for reply in replies for warning in reply.record.get("warnings", [])]
    assert [warning for warning in warnings if "standalone" in warning] == []
    assert sorted(record["exit_code"] for record in palms.list()) == list(range(12))


@pytest.mark.portable
def test_a_command_runs_once_when_its_entry_fails_at_the_last_moment(palms):
    first = palms.run(child()).record["run_id"]
    with contextlib.closing(sqlite3.connect(palms.state / "palms.db")) as database:
        database.execute("CREATE TRIGGER refuse BEFORE INSERT ON subscriptions "
                         "BEGIN SELECT RAISE(ABORT, 'refused'); END")
    record = palms.run("echo ran>>count").record
    assert_event(record, "SUCCESS")
    assert "standalone" in record["warnings"][0]
    eventually(lambda: os.listdir(palms.state / "runs") == [first])
    assert (palms.workspace / "count").read_text().split() == ["ran"]


def test_a_waiting_run_gets_its_event_though_the_state_folder_is_deleted(palms):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps, "print", "result", "exit", 3))
    gate.reached()
    shutil.rmtree(palms.state)
    gate.open()
    reply = call.finish()
    assert_event(reply.record, "FAILURE", exit_code=3)
    assert "result" in reply.record["output"]


@pytest.mark.portable
def test_a_damaged_run_folder_harms_no_other_run(palms):
    damaged, sound = (palms.run(child("print", "x", "exit", 3)).record for _ in range(2))
    folder = next(palms.state.rglob(damaged["run_id"]))
    overwrite([path for path in folder.iterdir() if path.is_file()])
    assert sound["run_id"] in [record["run_id"] for record in palms.list()]
    assert palms.wait(damaged["run_id"]).code in (1, 125)


def test_a_log_that_cannot_grow_does_not_cost_the_result(palms):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    record = palms.run(child("count", 300_000, "exit", 3), preexec_fn=limit).record
    assert_event(record, "FAILURE", exit_code=3)
    assert "300000" in record["output"]


@pytest.mark.portable
@pytest.mark.parametrize("path", ["/".join(["long" * 50] * 6), "a b?c#d%20'é"],
                         ids=["long", "awkward"])
def test_the_state_folder_can_have_any_path(palms, path):
    if windows.WINDOWS:
        path = path.replace("?", "")  # no name can hold it there
    palms.env["PALMS_HOME"] = str(palms.state / path)
    run = palms.hold("--task-id", "job")
    assert palms.wait("job", "--timeout", "1ms").code == 75
    assert_event(palms.stop("job").record, "TERMINATED", run_id=run.id, warnings=None)


@pytest.mark.portable
def test_a_relative_state_folder_is_taken_from_the_callers_folder(palms):
    record = palms.run(child("exit", 3), "--cwd", palms.home, env={"PALMS_HOME": "../state"}).record
    assert_event(palms.show(record["run_id"]), "FAILURE", exit_code=3)


def test_the_default_state_folder_is_in_the_home(palms):
    palms.env["PALMS_HOME"] = None
    record = palms.run(child("print", "x")).record
    assert record["log"]["path"].startswith(f"{palms.home}/")
    assert_event(palms.show(record["run_id"]), "SUCCESS")


def test_the_state_folder_is_private_whatever_the_umask(palms):
    run = palms.hold(umask=0)
    assert stat.S_IMODE(palms.state.stat().st_mode) == 0o700
    assert palms.keeper_of(run.command).connections("inet") == []


def test_a_umask_that_forbids_everything_does_not_lock_palms_out(palms):
    record = palms.run("umask", umask=0o777).record
    assert_event(record, "SUCCESS", warnings=None)
    assert palms.log(record["run_id"]) == b"0777\n"


@pytest.fixture(params=["a file", "under a file", "read-only"])
def standalone(palms, request):
    """The program with a state folder that it cannot use."""
    if request.param == "read-only":
        if os.geteuid() == 0:
            pytest.skip("permissions do not bind root")
        palms.state.mkdir(mode=0o500)
        palms.env["PALMS_HOME"] = str(palms.state / "home")
    else:
        palms.state.write_text("the user's own")
        palms.env["PALMS_HOME"] = str(palms.state / ("" if request.param == "a file" else "home"))
    return palms


@pytest.mark.portable
def test_standalone_gives_the_same_event_and_leaves_nothing_behind(standalone):
    reply = standalone.run(child("append", "ran", "x", "print", "result", "exit", 3),
                           "--task-id", "job")
    assert_event(reply.record, "FAILURE", exit_code=3, task_id="job")
    assert reply.code == 3
    assert "result" in reply.record["output"]
    assert any("recorded" in warning for warning in reply.record["warnings"])
    assert (standalone.workspace / "ran").read_text() == "x\n"
    assert list(standalone.temp.iterdir()) == []


def test_standalone_keeps_deadlines_sweeps_and_ctrl_c(standalone):
    assert_event(standalone.run(child("hang"), "--max-duration", "50ms").record, "TIMEOUT")
    call = standalone.begin("run", child("detach", "[", "pid", "pid", "hang", "]", "hang"))
    orphan = standalone.process_in("pid")
    call.signal(signal.SIGINT)
    assert_event(call.finish().record, "TERMINATED")
    assert not alive(orphan)


@pytest.mark.portable
def test_standalone_reports_a_killed_keeper(standalone):
    gate = standalone.gate()
    call = standalone.begin("run", child(*gate.steps))
    keeper = standalone.keeper_of(gate.reached())
    keeper.kill()
    gone(keeper)
    assert_event(call.finish().record, "LOST")


@pytest.mark.portable
def test_standalone_refuses_what_needs_shared_state(standalone):
    command = child("append", "ran", "x")
    for reply in (standalone.begin("start", command).finish(),
                  standalone.run(command, "--request-id", "once")):
        assert str(standalone.state) in reply.error["message"]
    assert not (standalone.workspace / "ran").exists()

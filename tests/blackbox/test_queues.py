"""Queues and `after`."""

import contextlib
import shutil
import signal
import sqlite3

import psutil
import pytest

from support import assert_event, child, eventually, gone


def statuses(palms, runs):
    known = {record["run_id"]: record["status"] for record in palms.list()}
    return [known[run] for run in runs]


def kill_keeper(palms, run):
    keeper = next(p for p in psutil.process_iter(["cmdline"])
                  if p.info["cmdline"] == ["palms-keeper", run])
    keeper.send_signal(signal.SIGKILL)
    gone(keeper)


@pytest.mark.parametrize("slots", [1, 3])
def test_fifteen_callers_take_turns_though_a_keeper_is_killed(palms, slots):
    gates = [palms.gate() for _ in range(15)]
    runs = [palms.start(child(*gate.steps), "--queue", "q", "--queue-slots", slots,
                        caller=f"agent-{number}") for number, gate in enumerate(gates)]
    kill_keeper(palms, runs[7])
    assert_event(palms.ended(runs[7]), "LOST")
    del runs[7], gates[7]
    while runs:
        for gate in gates[:slots]:
            gate.reached()
        going = min(slots, len(runs))
        assert statuses(palms, runs) == ["RUNNING"] * going + ["QUEUED"] * (len(runs) - going)
        gates.pop(going - 1).open()  # the youngest, so that older ones keep their slots
        assert_event(palms.ended(runs.pop(going - 1)), "SUCCESS")


def test_a_lost_run_holds_its_slot_while_its_command_lives(palms):
    first = palms.hold("--queue", "q")
    second = palms.start("true", "--queue", "q")
    kill_keeper(palms, first.id)
    assert palms.wait(second, "--timeout", "300ms").record["status"] == "QUEUED"
    first.gate.open()
    assert_event(palms.wait(second).record, "SUCCESS")


def test_stopping_a_queued_run_lets_nobody_jump_the_queue(palms):
    first = palms.hold("--queue", "q")
    second, third = (palms.start(f"touch {name}", "--queue", "q") for name in ("second", "third"))
    assert_event(palms.stop(second).record, "TERMINATED", exit_code=None)
    assert palms.json("clean").records[0]["removed"] == 0
    assert palms.wait(third, "--timeout", "300ms").record["state"] == "PENDING"
    first.gate.open()
    assert_event(palms.wait(third).record, "SUCCESS")
    assert not (palms.workspace / "second").exists()


def test_time_in_the_queue_is_not_running_time(palms):
    first = palms.hold("--queue", "q")
    second = palms.start("true", "--queue", "q", "--max-duration", "1s")
    assert palms.wait(second, "--timeout", "1200ms").record["status"] == "QUEUED"
    first.gate.open()
    assert_event(palms.wait(second).record, "SUCCESS")


def test_queues_do_not_hold_each_other_up(palms):
    palms.hold("--queue", "q")
    assert_event(palms.run("true", "--queue", "../q'; --").record, "SUCCESS")


def test_callers_at_once_never_overlap(palms):
    calls = [palms.begin("run", "mkdir turn && rmdir turn", "--queue", "q", caller=f"c{number}")
             for number in range(30)]
    assert [call.finish().record["status"] for call in calls] == ["SUCCESS"] * 30


def test_after_waits_for_success_and_readiness(palms):
    build = palms.hold("--task-id", "build")
    server = palms.hold("--ready-pattern", "up", "--timeout", "0", then=("print", "up", "hang"))
    run = palms.start("true", "--after", "build", "--after", server.id)
    build.gate.open()
    palms.wait("build")
    eventually(lambda: "build" not in palms.show(run)["summary"])
    assert palms.json("clean").records[0]["removed"] == 0
    assert statuses(palms, [run]) == ["QUEUED"]
    server.gate.open()
    assert_event(palms.wait(run).record, "SUCCESS")


def test_a_failure_skips_all_that_come_after_it(palms):
    build = palms.hold("--task-id", "build", then=("exit", 2))
    palms.start("touch ran", "--task-id", "test", "--after", "build")
    deploy = palms.start("touch ran", "--after", "test")
    build.gate.open()
    reply = palms.wait(deploy)
    assert_event(reply.record, "SKIPPED", exit_code=None)
    assert reply.code == 1 and "test" in reply.record["summary"]
    assert_event(palms.run("touch ran", "--after", "build").record, "SKIPPED")
    assert not (palms.workspace / "ran").exists()


def test_an_unknown_id_in_after_is_refused(palms):
    assert "after" in palms.run("true", "--after", "nobody").error["message"]
    assert palms.list() == []


def test_nobody_waits_for_a_run_that_has_yet_to_take_its_place(palms):
    # As when the database is first built, between the making of a run's folder and its reservation.
    early = palms.hold("--queue", "q")
    (palms.state / "runs" / early.id / "queue").unlink()
    for path in palms.state.glob("*.db*"):
        path.unlink()
    assert_event(palms.run("true", "--queue", "q", "--timeout", "5s").record, "SUCCESS")


def test_a_rebuilt_database_keeps_the_order_of_a_queue(palms):
    # A replacement is created first and takes its place last, once the replaced run has gone.
    stopping, gate = palms.gate(), palms.gate()
    palms.hold("--task-id", "name", "--stop-command", stopping.script, "--stop-grace", "60s")
    replacing = palms.begin("start", child(*gate.steps), "--task-id", "name", "--replace",
                            "--queue", "q")
    stopping.reached()
    assert_event(palms.run("true", "--queue", "q").record, "SUCCESS")
    stopping.open()
    assert replacing.finish().record["status"] == "RUNNING"
    for path in palms.state.glob("*.db*"):
        path.unlink()
    last = palms.start("true", "--queue", "q")
    assert palms.show(last)["status"] == "QUEUED"
    gate.open()
    assert_event(palms.wait(last).record, "SUCCESS")


def spoil_table(path, table):
    """Damage that shows only when the table is used, which may be late in a transaction."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        [[size]] = database.execute("PRAGMA page_size")
        [[page]] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with open(path, "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def test_runs_that_line_up_during_a_rebuild_all_take_their_turn(palms):
    alone = "mkdir turn && echo ran >>count && rmdir turn"
    for _ in range(8):
        first = palms.hold("--queue", "q")
        spoil_table(palms.state / "palms.db", "subscriptions")
        calls = [palms.begin("start", alone, "--queue", "q") for _ in range(4)]
        records = [call.finish().record for call in calls]
        assert [record["status"] for record in records] == ["QUEUED"] * 4
        first.gate.open()
        for record in records:
            assert_event(palms.wait(record["run_id"], "--timeout", "20s").record, "SUCCESS")
    assert len((palms.workspace / "count").read_text().split()) == 32


@pytest.mark.linux
def test_a_reservation_is_made_again_when_the_database_was_replaced_under_it(palms):
    palms.run("true")
    path = palms.state / "palms.db"
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        call = palms.begin("start", "sleep 60", "--queue", "q", "--task-id", "first")
        eventually(lambda: any(file.path.endswith("-shm") for file in call.process.open_files()))
        for file in palms.state.glob("palms.db*"):
            file.unlink()
        palms.list()
    assert call.finish().record["run_id"] == palms.show("first")["run_id"]
    assert palms.show(palms.start("true", "--queue", "q"))["status"] == "QUEUED"


@pytest.mark.parametrize("damage", [
    lambda path: path.unlink(),
    lambda path: path.write_text("behind\n"),
    lambda path: path.write_bytes(b"\xff" * 40),
    lambda path: shutil.rmtree(path.parent),
], ids=["deleted", "cut", "garbled", "folder deleted"])
def test_a_damaged_place_lets_nobody_jump_the_queue(palms, damage):
    first = palms.hold("--queue", "q")
    palms.hold("--queue", "another")
    second = palms.start("true", "--queue", "q")
    damage(palms.state / "runs" / second / "queue")
    kill_keeper(palms, second)
    third = palms.start("true", "--queue", "q")
    assert palms.show(third)["status"] == "QUEUED"
    first.gate.open()
    assert_event(palms.wait(third).record, "SUCCESS")

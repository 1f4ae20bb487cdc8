"""A name means the latest run of that name in a workspace, and a request id means one run."""

import pytest

from support import alive, assert_event, child, eventually, gone

pytestmark = pytest.mark.portable


def executions(palms):
    return len((palms.workspace / "ran").read_text().splitlines())


def test_an_equal_contract_attaches_to_the_live_run(palms):
    run = palms.hold("--task-id", "job", before=("append", "ran", "x"), then=("exit", 3))
    spelled_out = {"task_id": "job", "command": run.argv, "cwd": str(palms.workspace),
                   "exit_criteria": {"success_exit_codes": [0], "stop_grace_ms": 5000}}
    record = palms.begin("start", spelled_out, env={"OTHER": "1"}, caller="other").finish().record
    assert (record["run_id"], record["state"], record["attached"]) == (run.id, "RUNNING", True)
    run.gate.open()
    assert_event(palms.wait("job").record, "FAILURE", run_id=run.id, exit_code=3)
    assert executions(palms) == 1


@pytest.mark.parametrize("difference", [
    {"command": ["other"]}, {"env": {"A": "1"}}, {"stdin": "x"},
    {"exit_criteria": {"max_duration_ms": 60000}},
], ids=lambda fields: next(iter(fields)))
def test_another_contract_is_refused_while_the_name_is_live(palms, difference):
    run = palms.hold("--task-id", "job")
    message = palms.run({"task_id": "job", "command": run.argv, **difference}).error["message"]
    assert "job" in message and "replace" in message
    assert alive(run.command)
    assert [record["run_id"] for record in palms.list()] == [run.id]
    assert [folder.name for folder in (palms.state / "runs").iterdir()] == [run.id]


def test_contracts_that_differ_only_in_a_masked_secret_are_not_equal(palms):
    def contract(secret):
        return {"task_id": "job", "command": child("hang"), "env": {"API_TOKEN": secret}}

    run = palms.start(contract("first-secret"))
    assert palms.start(contract("first-secret")) == run
    assert palms.begin("start", contract("other-secret")).finish().error


def test_an_ended_name_starts_a_new_run_and_means_that_one(palms):
    old = palms.run(child("exit", 3), "--task-id", "job").record
    new = palms.run(child("exit", 3), "--task-id", "job").record
    assert new["run_id"] != old["run_id"] and "attached" not in new
    assert palms.show("job")["run_id"] == new["run_id"]
    assert palms.show(old["run_id"])["run_id"] == old["run_id"]


def test_a_name_belongs_to_the_nearest_repository(palms):
    for folder in ("a/.git", "a/src", "b"):
        (palms.workspace / folder).mkdir(parents=True)
    (palms.workspace / "b" / ".git").write_text("gitdir: elsewhere\n")  # as in a git worktree
    a, b = (palms.hold("--task-id", "job", cwd=palms.workspace / name) for name in "ab")
    assert [record["run_id"] for record in palms.list(cwd=palms.workspace / "b")] == [b.id]
    assert {record["run_id"] for record in palms.list("--all")} == {a.id, b.id}
    assert palms.stop("job", cwd=palms.workspace / "a" / "src").record["run_id"] == a.id
    assert alive(b.command)
    assert palms.show(b.id, cwd=palms.home)["state"] == "RUNNING"


def test_a_stop_by_name_never_reaches_another_workspace(palms):
    run = palms.hold("--task-id", "job")
    assert palms.stop("job", cwd=palms.home, caller="other").error["code"] == "not_found"
    assert alive(run.command)


def test_a_name_cannot_take_over_the_id_of_another_run(palms):
    first = palms.run(child()).record["run_id"]
    palms.begin("start", child("hang"), "--task-id", first).finish()
    assert_event(palms.stop(first).record, "SUCCESS", run_id=first)


def test_callers_that_race_for_a_name_share_one_run(palms):
    gate = palms.gate()
    command = child("append", "ran", "x", *gate.steps)
    calls = [palms.begin("start", command, "--task-id", "job") for _ in range(8)]
    records = [call.finish().record for call in calls]
    assert len({record["run_id"] for record in records}) == 1
    assert sum("attached" in record for record in records) == 7
    gate.open()
    assert_event(palms.wait("job").record, "SUCCESS")
    assert executions(palms) == 1


def test_a_wait_by_name_stays_with_the_run_that_it_found(palms):
    gate = palms.gate()
    waiting = palms.begin("run", child(*gate.steps), "--task-id", "job")
    gate.reached()
    palms.start(child("hang"), "--task-id", "job", "--replace")
    reply = waiting.finish()
    assert_event(reply.record, "SUPERSEDED")
    assert reply.code == 143


def test_replace_starts_only_when_the_old_tree_is_gone(palms):
    old = palms.hold("--task-id", "job", "--stop-grace", "200ms",
                     before=("detach", "[", "ignore-stop", "pid", "pid", "hang", "]"))
    stubborn = palms.process_in("pid")
    gate = palms.gate()
    palms.begin("start", child(*gate.steps), "--task-id", "job", "--replace")
    gate.reached()
    assert not alive(stubborn) and not alive(old.command)
    assert_event(palms.show(old.id), "SUPERSEDED")


def test_replace_restarts_an_equal_contract_and_needs_no_old_run(palms):
    first = palms.start(child("hang"), "--task-id", "job", "--replace")
    second = palms.start(child("hang"), "--task-id", "job", "--replace")
    assert [palms.show(id)["status"] for id in (first, second)] == ["SUPERSEDED", "RUNNING"]


def test_a_refused_replacement_leaves_the_old_run_alone(palms):
    run = palms.hold("--task-id", "job")
    palms.run(child(), "--request-id", "used")
    assert palms.run(child(), "--task-id", "job", "--replace", "--success-pattern", "(").error
    assert palms.run(child("cwd"), "--task-id", "job", "--replace", "--request-id", "used").error
    assert alive(run.command)


def test_replacements_at_once_leave_one_live_run(palms):
    old = palms.hold("--task-id", "job", "--stop-grace", "100ms", before=("ignore-stop",))
    calls = [palms.begin("start", child("print", number, "hang"), "--task-id", "job", "--replace")
             for number in range(4)]
    ids = [old.id, *(call.finish().record["run_id"] for call in calls)]
    assert sorted(palms.show(id)["status"] for id in ids) == ["RUNNING"] + ["SUPERSEDED"] * 4
    assert palms.show("job")["status"] == "RUNNING"


def test_one_request_sent_three_times_at_once_runs_once(palms):
    command = child("append", "ran", "x", "exit", 3)
    calls = [palms.begin("run", command, "--request-id", "once") for _ in range(3)]
    replies = [call.finish() for call in calls]
    assert len({reply.record["run_id"] for reply in replies}) == 1
    assert [reply.code for reply in replies] == [3, 3, 3]
    assert executions(palms) == 1


def test_a_repeated_request_gets_the_ended_run(palms):
    first, again = (palms.run(child("append", "ran", "x"), "--request-id", "once").record
                    for _ in range(2))
    assert_event(again, "SUCCESS", run_id=first["run_id"], already_seen=True)
    assert executions(palms) == 1


def test_a_request_id_with_another_contract_is_refused(palms):
    palms.run(child(), "--request-id", "once")
    assert "request" in palms.run(child("exit", 1), "--request-id", "once").error["message"]


def test_a_repeated_replacement_does_not_replace_its_own_run(palms):
    palms.hold("--task-id", "job")
    flags = ("--task-id", "job", "--replace", "--request-id", "once")
    calls = [palms.begin("start", child("hang"), *flags) for _ in range(3)]
    [id] = {call.finish().record["run_id"] for call in calls}
    assert palms.start(child("hang"), *flags) == id
    assert palms.show(id)["status"] == "RUNNING"


def test_a_request_that_attached_stays_bound_to_that_run(palms):
    run = palms.hold("--task-id", "job")
    assert palms.start(run.argv, "--task-id", "job", "--request-id", "once") == run.id
    run.gate.open()
    gone(run.command)
    eventually(lambda: palms.show(run.id)["state"] == "DONE")
    assert palms.start(run.argv, "--task-id", "job", "--request-id", "once") == run.id

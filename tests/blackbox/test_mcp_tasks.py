"""Both designs of MCP tasks."""

import pytest
from hook_client import Agent
from mcp_client import STATELESS, TASKS, Server, body_of
from support import alive, eventually


class OldTasks(Server):
    def __init__(self, palms):
        super().__init__(palms, "2025-11-25")

    def create(self, **arguments):
        return self.result("tools/call", name="spawn_task", arguments=arguments, task={})["task"]

    def outcome(self, id):
        result = self.result("tasks/result", taskId=id)
        assert result.pop("_meta") == {"io.modelcontextprotocol/related-task": {"taskId": id}}
        return result


class ExtensionTasks(Server):
    def __init__(self, palms):
        super().__init__(palms, STATELESS, tasks=True)

    def create(self, **arguments):
        task = self.call("spawn_task", **arguments)
        assert task["resultType"] == "task"
        return task

    def outcome(self, id):
        return eventually(lambda: self.result("tasks/get", taskId=id).get("result"))


both_designs = pytest.mark.parametrize("design", [OldTasks, ExtensionTasks])


def status_of(server, id):
    return server.result("tasks/get", taskId=id)["status"]


@both_designs
def test_a_task_outlives_its_server_and_tells_the_end_once(palms, design):
    first, gate = design(palms), palms.gate()
    task = first.create(script=f"{gate.script}; echo built")
    id = task["taskId"]
    assert task["status"] == "working" and first.close() == 0

    second = design(palms)
    assert status_of(second, id) == "working"
    gate.open()
    outcome = second.outcome(id)
    event = body_of(outcome)
    assert (event["run_id"], event["status"]) == (id, "SUCCESS") and "built" in event["output"]
    assert second.outcome(id) == outcome
    final = second.result("tasks/get", taskId=id)
    assert (final["status"], final["createdAt"]) == ("completed", task["createdAt"])
    assert second.close() == 0 and palms.events() == []


@pytest.mark.parametrize("design, status", [(OldTasks, "failed"), (ExtensionTasks, "completed")])
def test_a_failed_run(palms, design, status):
    server = design(palms)
    id = server.create(script="printf 'no %s' compiler; exit 3")["taskId"]
    outcome = server.outcome(id)
    assert outcome["isError"] and body_of(outcome)["exit_code"] == 3
    assert status_of(server, id) == status
    message = server.result("tasks/get", taskId=id)["statusMessage"]
    assert ("1: no compiler" in message) == (status == "failed")


@both_designs
def test_cancelling_is_a_stop_by_the_client(palms, design):
    server, gate = design(palms), palms.gate()
    id = server.create(script=gate.script)["taskId"]
    command = gate.reached()
    server.result("tasks/cancel", taskId=id)
    assert not alive(command) and status_of(server, id) == "cancelled"
    event = palms.ended(id)
    assert event["status"] == "TERMINATED" and "test-client" in event["stop"]["by"]


@both_designs
def test_a_run_that_is_stopped_another_way_completes_without_error(palms, design):
    server = design(palms)
    id = server.create(script=palms.gate().script)["taskId"]
    server.call("stop_task", id=id)
    outcome = server.outcome(id)
    assert body_of(outcome)["status"] == "TERMINATED" and not outcome["isError"]
    assert status_of(server, id) == "completed"


@both_designs
@pytest.mark.parametrize("reason", [{"wait_ms": 50}, {"exit_criteria": {"max_silence_ms": 50}}])
def test_a_task_completes_when_the_call_would_have_returned_and_stays_so(palms, design, reason):
    server, gate = design(palms), palms.gate()
    id = server.create(script=gate.script, **reason)["taskId"]
    outcome = server.outcome(id)
    assert body_of(outcome)["state"] == "RUNNING"
    assert design(palms).outcome(id) == outcome

    cancel = server.response(server.send("tasks/cancel", taskId=id))
    assert cancel.get("error", {}).get("code") == (-32602 if design is OldTasks else None)
    gate.open()
    # A wait may return first with the notice of silence.
    eventually(lambda: palms.ended(id)["status"] == "SUCCESS")
    assert server.outcome(id) == outcome


@both_designs
def test_a_call_that_attaches_gets_its_own_task(palms, design):
    server, gate = design(palms), palms.gate()
    ids = [server.create(script=gate.script, task_id="build")["taskId"] for _ in range(2)]
    gate.open()
    first, second = (body_of(server.outcome(id)) for id in ids)
    assert ids[0] != ids[1] and first["run_id"] == second["run_id"]
    assert "attached" not in first and second["attached"]


@both_designs
def test_only_the_ids_of_tasks_are_known(palms, design):
    server = design(palms)
    plain = palms.start(palms.gate().script, "--task-id", "named")
    for id in (plain, "named", "../runs", "", 7):
        for method in ("tasks/get", "tasks/cancel"):
            assert server.error(method, taskId=id)["code"] == -32602
    assert palms.show(plain)["state"] == "RUNNING"


def test_the_old_design_lists_tasks_and_a_status_tells_nothing(palms):
    server = OldTasks(palms)
    palms.run(["true"])
    id = server.create(command=["true"])["taskId"]
    eventually(lambda: status_of(server, id) == "completed")
    assert [task["taskId"] for task in server.result("tasks/list")["tasks"]] == [id]
    assert server.close() == 0
    assert [notice["run"]["run_id"] for notice in palms.events()] == [id]


def test_a_conflict_in_a_stored_result_is_not_told_again(palms):
    server, gate, agent = OldTasks(palms), palms.gate(), Agent(palms, conversation="tester")
    file = palms.workspace / "a.py"
    file.write_text("old\n")
    id = server.create(script=f"{gate.script}; echo old >a.py", guard={"writes": []})["taskId"]
    gate.reached()
    edit = agent.tool("Write", {"file_path": str(file)})
    agent.hook("before", **edit)
    file.write_text("an edit\n")
    agent.hook("after", **edit)
    gate.open()
    eventually(lambda: palms.ended(id)["state"] == "DONE")
    assert status_of(server, id) == "completed"
    assert body_of(server.outcome(id))["conflicts"] == [{"path": "a.py", "kind": "repaired"}]
    assert server.close() == 0 and palms.events() == []


def test_the_old_design_refuses_with_protocol_errors(palms):
    server = OldTasks(palms)
    assert server.error("tools/call", name="list_tasks", task={})["code"] == -32601
    assert server.error("tools/call", name="spawn_task", arguments={}, task={})["code"] == -32602


def test_the_extension_makes_no_task_of_a_call_that_does_not_wait(palms):
    server = ExtensionTasks(palms)
    assert server.body("spawn_task", script=palms.gate().script, wait_ms=0)["state"] == "RUNNING"
    assert server.call("spawn_task")["isError"]


def test_the_extension_needs_declaring_and_has_its_own_methods(palms):
    server = ExtensionTasks(palms)
    id = server.create(command=["true"])["taskId"]
    assert server.result("tasks/update", taskId=id, inputResponses={})["resultType"] == "complete"
    assert server.error("tasks/result", taskId=id)["code"] == -32601
    assert server.error("tasks/list")["code"] == -32601
    error = Server(palms, STATELESS).error("tasks/get", taskId=id)
    assert error["code"] == -32021
    assert error["data"] == {"requiredCapabilities": {"extensions": {TASKS: {}}}}

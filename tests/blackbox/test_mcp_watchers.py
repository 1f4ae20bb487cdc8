"""Watchers, servers and prompts as an agent meets them: in tool calls, tasks and hooks."""

import json

import pytest
from hook_client import CLIENTS, Agent
from mcp_client import Server, body_of
from support import assert_event, eventually
from test_hooks_wake import begin_rewake, waiting_rewake
from test_mcp_tasks import ExtensionTasks, OldTasks


@pytest.fixture(params=[Server, OldTasks, ExtensionTasks])
def server(request, palms):
    return request.param(palms)


def spawn(server, **contract):
    """What the agent gets from spawn_task, in the end."""
    if type(server) is Server:
        return server.body("spawn_task", **contract)
    result = server.outcome(server.create(**contract)["taskId"])
    assert not result.get("isError"), result
    return body_of(result)


def matched(body):
    return [notice["lines"] for notice in body.get("notices", []) if notice["kind"] == "match"]


def test_a_server_returns_when_ready(server):
    record = spawn(server, script="echo up; sleep 60", ready={"pattern": "^up"})
    assert record["status"] == "READY"
    assert_event(server.body("stop_task", id=record["run_id"]), "TERMINATED")


def test_a_matching_line_returns_the_call_once(server):
    record = spawn(server, script="echo ERROR x; sleep 60", notify={"pattern": "ERROR"})
    assert (record["status"], matched(record)) == ("RUNNING", [["ERROR x"]])
    assert matched(server.body("list_tasks")) == []


@pytest.mark.parametrize("tool", ["wait_task", "list_tasks"])
def test_a_backlog_of_matches_is_counted_where_it_does_not_fit(palms, tool):
    gates = [palms.gate() for _ in range(12)]
    # In one write, so that a burst is one notice however busy the machine is.
    (palms.workspace / "burst").write_text(f"ERROR {' '.join(map(str, range(1, 101)))}\n" * 10)
    run = palms.start("".join(f"{gate.script}; cat burst; " for gate in gates) + "sleep 60",
                      "--notify-pattern", "ERROR", "--notify-min-interval", "100ms")
    notices = palms.state / "runs" / run / "notices.json"
    for number, gate in enumerate(gates, 1):
        gate.open()
        eventually(lambda: notices.exists() and notices.read_text().count("ERROR") == 10 * number)
    body = Server(palms).body(tool, **({"ids": [run]} if tool == "wait_task" else {}))
    assert len(json.dumps(body, separators=(",", ":"))) <= 8000
    assert sum(len(notice["lines"]) + notice["suppressed"] for notice in body["notices"]) == 120


def test_matches_of_many_runs_come_in_replies_that_fit(palms):
    runs = [palms.start("echo ERROR $(seq 100); sleep 60", "--notify-pattern", "ERROR")
            for _ in range(15)]
    eventually(lambda: all((palms.state / "runs" / run / "notices.json").exists() for run in runs))
    server = Server(palms)
    while runs:
        body = server.body("wait_task", ids=runs)
        assert len(json.dumps(body, separators=(",", ":"))) <= 8000
        for notice in body["notices"]:
            runs.remove(notice["run"]["run_id"])


def test_a_stop_pattern_is_no_error(server):
    record = spawn(server, script="echo deployed; sleep 60",
                   exit_criteria={"stop_pattern": "deployed"})
    assert_event(record, "TERMINATED")


def test_a_wait_for_a_pattern_skips_what_was_read(palms, server):
    gate = palms.gate()
    id = spawn(server, script=f"echo built 1; {gate.script}; echo built 2; sleep 60",
               ready={"pattern": "built"})["run_id"]
    assert "built 1" in str(server.call("read_log", id=id))
    waiting = server.begin("wait_task", ids=[id], pattern="built")
    gate.open()
    assert matched(body_of(server.result_of(waiting))) == [["built 2"]]


@pytest.mark.parametrize("mode", ["pipe", "pty"])
def test_a_prompt_is_answered(server, mode):
    record = spawn(server, script="printf 'Continue? '; read a; echo got $a", interactive=mode)
    assert record["prompt"].strip() == "Continue?" and "send_input" in record["next"]
    answered = server.body("send_input", id=record["run_id"], text="yes")
    assert_event(answered, "SUCCESS")
    assert "got yes" in answered["output"]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_match_reaches_a_hook_once(palms, client):
    agent = Agent(palms, client)
    agent.start("echo ERROR $((6 * 7)); sleep 60", "--notify-pattern", "ERROR")
    eventually(lambda: "ERROR 42" in agent.context())
    assert agent.context() == ""


def test_a_match_wakes_an_idle_agent_each_time(palms):
    agent, gates = Agent(palms), [palms.gate(), palms.gate()]
    script = "".join(f"{gate.script}; echo ERROR $(({n} + 40)); " for n, gate in enumerate(gates))
    agent.start(script + "sleep 60", "--notify-pattern", "ERROR", "--notify-min-interval", "100ms")
    for n, gate in enumerate(gates):
        waiter = begin_rewake(agent) if n else waiting_rewake(agent)
        gate.open()
        reply = waiter.finish()
        assert reply.code == 2 and f"ERROR {n + 40}" in reply.err
        assert agent.context() == ""

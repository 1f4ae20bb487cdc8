"""An agent's MCP calls, shell calls and hooks are one caller, and each subagent is another."""

import json
import shlex

import pytest
from hook_client import CLIENTS, Agent
from mcp_client import body_of
from support.shell_tool import shell

every_client = pytest.mark.parametrize("client", CLIENTS)
clients_with_subagents = pytest.mark.parametrize("client", ["claude", "codex", "opencode"])


def caller_of(palms, record):
    return palms.show(record["run_id"])["caller"]


def run_true(palms):
    return f"{shlex.quote(palms.program)} run --json -- true"


@every_client
def test_all_ways_in_are_one_caller(palms, client):
    agent = Agent(palms, client)
    server = agent.server()
    agent.context("start")
    records = [agent.shell(run_true(palms)).record, server.body("spawn_task", script="true"),
               agent.call(server, "spawn_task", script="true")]
    assert {caller_of(palms, record) for record in records} == {agent.conversation}


def test_a_server_follows_the_conversation_when_its_id_has_gone_stale(palms):
    old, new = Agent(palms), Agent(palms, conversation="talk-2")
    server = old.server(env={"CLAUDE_CODE_SESSION_ID": old.conversation})
    old.context("start")
    new.context("start", source="clear")
    old.hook("end", reason="clear")
    assert caller_of(palms, server.body("spawn_task", script="true")) == new.conversation


@every_client
def test_a_run_starts_in_the_agents_true_folder(palms, client):
    agent = Agent(palms, client)
    server = agent.server()
    agent.folder = palms.workspace / "sub folder"
    (agent.folder / "deeper").mkdir(parents=True)
    assert str(agent.folder) in agent.call(server, "spawn_task", command=["pwd"])["output"]
    deeper = agent.call(server, "spawn_task", command=["pwd"], cwd="deeper")
    assert str(agent.folder / "deeper") in deeper["output"]
    unannounced = server.body("spawn_task", command=["pwd"])
    assert palms.show(unannounced["run_id"])["cwd"] == str(palms.workspace)


def test_each_call_gets_its_own_announcement(palms):
    first, second = Agent(palms).helper("a1"), Agent(palms).helper("a2")
    first.folder, second.folder = palms.scratch, palms.temp
    server = first.server()
    metas = [agent.announce("spawn_task", script="pwd") for agent in (first, second)]
    for agent, meta in zip((first, second), metas):
        record = body_of(server.result_of(server.begin("spawn_task", meta, script="pwd")))
        assert str(agent.folder) in record["output"]
        assert caller_of(palms, record) == f"talk-1/{agent.subagent}"


def test_a_refused_calls_announcement_does_not_mislead_the_next(palms):
    agent = Agent(palms, "gemini")
    server = agent.server()
    agent.announce("spawn_task", script="pwd", wait_ms=30000)
    agent.folder = palms.scratch
    agent.announce("spawn_task", script="pwd", wait_ms=30000)
    assert str(palms.scratch) in server.body("spawn_task", wait_ms=30000, script="pwd")["output"]


@clients_with_subagents
@pytest.mark.parametrize("ends_first", ["run", "subagent"])
def test_a_finished_subagents_notice_goes_to_its_parent_alone(palms, client, ends_first):
    parent, gate = Agent(palms, client), palms.gate()
    child, sibling = parent.helper("a1"), parent.helper("a2")
    id = child.call(parent.server(), "spawn_task", script=gate.script, wait_ms=0)["run_id"]
    if ends_first == "run":
        gate.open()
        palms.ended(id)
        assert parent.context() == ""
    assert child.hook("subagent stop") is None and child.hook("subagent stop") is None
    gate.open()
    palms.ended(id)
    assert sibling.context("after", **sibling.shell_tool("ls")) == ""
    assert parent.context().count(f"- run {id}") == 1
    assert parent.context() == "" and child.context("after", **child.shell_tool("ls")) == ""


def test_what_a_subagent_was_told_does_not_go_to_its_parent(palms):
    parent = Agent(palms)
    child = parent.helper("a1")
    server = parent.server()
    assert child.call(server, "spawn_task", script="true")["status"] == "SUCCESS"
    assert server.close() == 0  # it notes what it has told only after the response
    child.hook("subagent stop")
    assert parent.context() == ""


def test_a_parent_can_stop_what_it_inherited(palms):
    parent, gate = Agent(palms), palms.gate()
    child = parent.helper("a1")
    id = child.call(parent.server(), "spawn_task", script=gate.script, wait_ms=0)["run_id"]
    child.hook("subagent stop")
    assert palms.stop("--mine", env=parent.env).record["run_id"] == id


@pytest.mark.parametrize("form", ["{0}", "cd . && {0}; true", "eval"])
def test_a_subagents_shell_call_is_its_own(palms, form):
    parent = Agent(palms)
    child, sibling = parent.helper("a1"), parent.helper("a2")
    sibling.hook("before", **sibling.shell_tool("true"))
    command = run_true(palms) if form == "eval" else form.format(run_true(palms))
    wrapper = f"true && eval {shlex.quote(command)} < /dev/null && :" if form == "eval" else None
    assert caller_of(palms, child.shell(command, wrapper).record) == "talk-1/a1"
    assert caller_of(palms, parent.shell(command, wrapper).record) == "talk-1"


@pytest.mark.parametrize("id_in_environment", [None, "stale"])
def test_a_command_under_the_prefix_is_the_caller_that_made_the_call(palms, id_in_environment):
    parent = Agent(palms)
    env = {**parent.env, "CLAUDE_CODE_SESSION_ID": id_in_environment}
    for agent, caller in [(parent, "talk-1"), (parent.helper("a1"), "talk-1/a1")]:
        agent.hook("before", **agent.shell_tool(run_true(palms)))
        assert caller_of(palms, shell(palms, run_true(palms), env=env).record) == caller


def test_a_subagent_under_the_prefix_stops_no_run_of_its_parent(palms):
    parent, command = Agent(palms), f"{shlex.quote(palms.program)} stop --mine"
    child, held = parent.helper("a1"), palms.hold(caller=parent.conversation)
    child.hook("before", **child.shell_tool(command))
    env = {**parent.env, "CLAUDE_CODE_SESSION_ID": parent.conversation}
    assert shell(palms, command, env=env).code == 0
    assert palms.show(held.id)["state"] == "RUNNING"


def test_a_shell_call_that_two_subagents_could_have_made_is_the_parents(palms):
    parent = Agent(palms)
    child, sibling = parent.helper("a1"), parent.helper("a2")
    sibling.hook("before", **sibling.shell_tool(run_true(palms)))
    assert caller_of(palms, child.shell(run_true(palms)).record) == "talk-1"


def test_a_chosen_caller_outranks_the_conversation(palms):
    agent = Agent(palms).helper("a1")
    id = palms.start("true", caller="chosen")
    palms.ended(id)
    reply = agent.begin_hook(agent.payload("prompt"), env={"PALMS_CALLER": "chosen"}).finish()
    assert id in json.loads(reply.out)["hookSpecificOutput"]["additionalContext"]

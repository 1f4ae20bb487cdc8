"""An agent with many live runs hears of each after a tool call."""

import signal

import pytest
from hook_client import Agent
from support import child, eventually, gone, send

CROWD = 34


@pytest.fixture
def agent(palms):
    agent = Agent(palms)
    for _ in range(CROWD):
        agent.start(child("hang"))
    return agent


def after_a_tool(agent):
    return agent.context("after", **agent.shell_tool("true"))


def test_an_end_and_a_match_are_told_once(palms, agent):
    ending = palms.hold(then=("exit", 3), caller=agent.conversation)
    watcher = palms.hold("--notify-pattern", "ERROR", then=("print", "ERROR x", "hang"),
                         caller=agent.conversation)
    assert after_a_tool(agent) == ""
    ending.gate.open()
    palms.ended(ending.id)
    assert ending.id in after_a_tool(agent)
    watcher.gate.open()
    eventually(lambda: "ERROR x" in after_a_tool(agent))
    assert after_a_tool(agent) == ""


def test_an_end_is_told_though_the_keeper_stays_for_a_kept_process(palms, agent):
    gate = palms.gate()
    run = agent.start(f"sleep 60 & {gate.script}", "--leftovers", "keep")
    gate.open()
    assert palms.ended(run)["leftovers"][0]["action"] == "kept"
    assert run in after_a_tool(agent)


def test_a_lost_run_is_told(palms, agent):
    run = palms.hold(caller=agent.conversation)
    keeper = palms.keeper_of(run.command)
    send(keeper, signal.SIGKILL)
    gone(keeper)
    text = after_a_tool(agent) + agent.context("prompt")
    assert run.id in text and "LOST" in text


@pytest.mark.parametrize("name", ["palms.db"])
@pytest.mark.parametrize("content", [b"", b"\x01\0\0\0" * 4096], ids=["empty", "garbage"])
def test_an_end_is_told_after_damage(palms, agent, name, content):
    run = palms.hold(caller=agent.conversation)
    (palms.state / name).write_bytes(content)
    run.gate.open()
    palms.ended(run.id)
    assert run.id in after_a_tool(agent)

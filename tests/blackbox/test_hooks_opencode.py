"""The opencode plugin, loaded by Node.js and given the events that opencode sends."""

import json
import shutil

import pytest
from hook_client import Agent
from support.programs import REPOSITORY

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")

PRELUDE = """\
import { Palms } from "./plugin.mjs";
const hooks = await Palms({ directory: process.cwd() });
const call = (tool, sessionID = "talk-1") => ({ tool, sessionID, callID: "c1", args: {} });
const after = async (result, ...which) => {
  await hooks["tool.execute.after"](call(...which), result);
  return result;
};
const emit = (type, properties) => hooks.event({ event: { type, properties } });
const prompt = async () => {
  const parts = [{ type: "text", id: "prt_1", messageID: "msg_1", text: "go" }];
  await hooks["chat.message"]({ sessionID: "talk-1" }, { parts });
  return parts;
};
const say = (value) => console.log(JSON.stringify(value));
"""


def drive(agent, script, program=None):
    """The values that `script` says."""
    palms = agent.palms
    source = (REPOSITORY / "src/agents/hooks/opencode_plugin.js").read_text()
    program = json.dumps(str(program or palms.program))
    (palms.scratch / "plugin.mjs").write_text(source.replace('"@PROGRAM@"', program))
    (palms.scratch / "drive.mjs").write_text(PRELUDE + script)
    reply = palms.spawn(["node", palms.scratch / "drive.mjs"], env=agent.env).finish()
    assert reply.code == 0, reply
    return reply.records


def test_live_runs_come_with_the_first_prompt_and_again_after_compaction(palms):
    held = palms.hold()
    first, second, third = drive(Agent(palms, "opencode"), """
        say(await prompt());
        say(await prompt());
        await emit("session.compacted", { sessionID: "talk-1" });
        say(await prompt());""")
    assert first[0]["text"] == "go" and held.id in first[1]["text"]
    assert first[1]["messageID"] == "msg_1" and first[1]["id"] > first[0]["id"]
    assert len(second) == 1 and held.id in third[1]["text"]


@pytest.mark.parametrize("result", [{"output": "own"}, {"content": [{"text": "own"}]}])
def test_a_notice_is_added_to_a_tools_result(palms, result):
    agent = Agent(palms, "opencode")
    id = agent.finished("true")
    first, second = drive(agent, f"say(await after({json.dumps(result)}, 'read'));" * 2)
    assert list(first) == list(result) and "own" in str(first) and id in str(first)
    assert second == result


def test_a_notice_waits_for_a_call_that_has_a_result(palms):
    agent = Agent(palms, "opencode")
    id = agent.finished("true")
    first, second = drive(agent, "await after(undefined, 'task');" +
                          "say(await after({ output: '' }, 'read'));" * 2)
    assert id in first["output"] and second == {"output": ""}


def test_an_idle_subagents_notice_goes_to_its_parent(palms):
    id = palms.start("true", caller="talk-1/child")
    palms.ended(id)
    before, later = drive(Agent(palms, "opencode"), """
        await emit("session.created", { info: { id: "child", parentID: "talk-1" } });
        say(await after({ output: "" }, "read"));
        await emit("session.idle", { sessionID: "child" });
        say(await after({ output: "" }, "read"));""")
    assert before == {"output": ""} and id in later["output"]


@pytest.mark.parametrize("body", [None, "echo nonsense", "echo null", "exit 1", "exec sleep 600"])
def test_a_missing_broken_or_slow_program_does_no_harm(palms, body):
    program = palms.scratch / "not $(palms)"
    if body:
        program.write_text(f"#!/bin/sh\n{body}\n")
        program.chmod(0o755)
    script = """
        const output = { args: { command: "x".repeat(1 << 20) } };
        await hooks["tool.execute.before"](call("bash"), output);
        say(output.args.command.length);"""
    assert drive(Agent(palms, "opencode"), script, program) == [1 << 20]

"""What hooks tell an agent, the kills that they declare, and how they step aside."""

import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest
from hook_client import CLIENTS, Agent, hook_with_open_input
from support import assert_event, send

every_client = pytest.mark.parametrize("client", CLIENTS)
clients_with_a_stop = pytest.mark.parametrize("client", ["claude", "codex", "gemini"])


def assert_steps_aside(reply):
    assert (reply.code, reply.out, reply.err) == (0, "", "")


def database(palms):
    return closing(sqlite3.connect(palms.state / "palms.db", isolation_level=None))


@every_client
def test_a_new_conversation_is_reminded_of_live_runs(palms, client):
    held = palms.hold("--task-id", "server")
    over = palms.run("true").record["run_id"]
    agent = Agent(palms, client)
    text = agent.context("start", source="compact")
    assert held.id in text and "server" in text and "RUNNING" in text and over not in text
    listed = agent.call(agent.server(), "list_tasks")
    assert held.id in [run["run_id"] for run in listed["runs"]]


def test_the_reminder_has_the_agents_own_runs_in_other_workspaces_and_no_others(palms):
    agent = Agent(palms)
    own = palms.hold(cwd=palms.scratch, caller=agent.conversation)
    foreign = palms.hold(cwd=palms.scratch)
    text = agent.context("start")
    assert own.id in text and foreign.id not in text


@every_client
@pytest.mark.parametrize("moment", ["prompt", "after"])
def test_a_notice_is_told_once_and_only_to_its_caller(palms, client, moment):
    agent = Agent(palms, client)
    call = agent.shell_tool("ls") if moment == "after" else {}
    id = agent.finished("echo 'error: no such thing'; exit 3")
    assert Agent(palms, client, "talk-2").context(moment, **call) == ""
    assert agent.hook("before", **agent.shell_tool("ls")) is None
    text = agent.context(moment, **call)
    assert id in text and "FAILURE" in text and "error: no such thing" in text
    assert agent.context(moment, **call) == ""
    assert palms.events(caller=agent.conversation) == []


def test_a_failed_tool_brings_notices_too(palms):
    agent = Agent(palms)
    id = agent.finished("true")
    assert id in agent.context("after", hook_event_name="PostToolUseFailure", error="Exit code 1",
                               **agent.shell_tool("false"))


def test_hooks_that_run_at_once_tell_a_notice_once(palms):
    agent = Agent(palms)
    id = agent.finished("true")
    calls = [agent.begin_hook(agent.payload("prompt")) for _ in range(4)]
    assert sum(id in call.finish().out for call in calls) == 1


def test_many_large_notices_come_in_small_batches_and_none_is_lost(palms):
    agent = Agent(palms)
    script = "seq -f 'error: line %g of a long report' 500; exit 1"
    ids = [agent.finished(script) for _ in range(13)]
    texts = list(iter(agent.context, ""))
    assert len(texts) > 1 and max(len(text.encode()) for text in texts) <= 8000
    assert [sum(f"- run {id}" in text for text in texts) for id in ids] == [1] * len(ids)


def test_a_notice_that_could_not_be_written_is_told_later(palms):
    agent = Agent(palms)
    id = agent.finished("true")
    read_end, write_end = os.pipe()
    os.close(read_end)
    reply = agent.begin_hook(agent.payload("prompt"), stdout=write_end).finish()
    os.close(write_end)
    assert_steps_aside(reply)
    assert id in agent.context()


@clients_with_a_stop
def test_an_unseen_failure_blocks_the_stop_once(palms, client):
    agent = Agent(palms, client)
    good, bad = agent.finished("true"), agent.finished("exit 2")
    output = agent.hook("stop", stop_hook_active=False)
    assert sorted(output) == ["decision", "reason"]
    assert output["decision"] == ("deny" if client == "gemini" else "block")
    assert bad in output["reason"] and good not in output["reason"]
    assert good in agent.context()
    assert agent.hook("stop", stop_hook_active=False) is None


def test_nothing_else_blocks_the_stop(palms):
    agent = Agent(palms)
    palms.hold(caller=agent.conversation)
    stopped = palms.hold(caller=agent.conversation)
    palms.stop(stopped.id)
    palms.run("exit 1", caller=agent.conversation)
    good = agent.finished("true")
    assert agent.hook("stop") is None
    bad = agent.finished("exit 1")
    assert agent.hook("stop", stop_hook_active=True) is None
    text = agent.context()
    assert good in text and bad in text and stopped.id in text


@every_client
def test_a_declared_kill_is_no_failure(palms, client):
    agent = Agent(palms, client)
    own, foreign = palms.hold(caller=agent.conversation), palms.hold()
    command = f"kill {own.command.pid} {foreign.command.pid}"
    agent.shell(command)
    event = palms.ended(own.id)
    assert_event(event, "TERMINATED")
    assert command in event["stop"]["reason"]
    assert_event(palms.ended(foreign.id), "SIGNALED")


@pytest.mark.parametrize("tool, command, status", [
    ("PowerShell", "Stop-Process -Id {}", "TERMINATED"),
    ("Bash", "kill -0 {}", "SIGNALED"),
    ("Bash", "echo kill", "SIGNALED"),
    ("Grep", "kill {}", "SIGNALED"),
])
def test_only_a_shell_call_that_kills_is_declared(palms, tool, command, status):
    agent = Agent(palms)
    held = palms.hold(caller=agent.conversation)
    command = command.format(held.command.pid)
    assert agent.hook("before", **agent.tool(tool, {"command": command})) is None
    send(held.command, signal.SIGTERM)
    assert_event(palms.ended(held.id), status)


BAD_PAYLOADS = {
    "empty": b"",
    "cut short": b'{"session_id": "talk-1", "hook_event_name": "UserPr',
    "binary": bytes(range(256)),
    "no object": b'["UserPromptSubmit"]',
    "wrong types": b'{"session_id": 1, "hook_event_name": ["Stop"], "cwd": null}',
    "deep": b"[" * 100000,
    "huge": b'{"prompt": "' + b"x" * (20 << 20) + b'"}',
    "unknown event": b'{"session_id": "talk-1", "hook_event_name": "Notification"}',
    "Gemini's": b'{"session_id": "talk-1", "hook_event_name": "AfterTool"}',
    "Cursor's": b'{"conversation_id": "talk-1", "hook_event_name": "postToolUse"}',
}


@pytest.mark.parametrize("name", BAD_PAYLOADS)
def test_a_bad_payload_gets_no_answer_and_loses_nothing(palms, name):
    agent = Agent(palms)
    id = agent.finished("exit 1")
    assert_steps_aside(palms("hook", "claude", input=BAD_PAYLOADS[name], env=agent.env))
    assert id in agent.context()


def test_a_payload_may_have_a_byte_order_mark_and_odd_tool_input(palms):
    agent = Agent(palms)
    id = agent.finished("true")
    payload = agent.payload("after", tool_name="Bash", tool_input=[1], cwd="gone/relative")
    assert id in agent.begin_hook(b"\xef\xbb\xbf" + json.dumps(payload).encode()).finish().out


@pytest.mark.parametrize("response", [
    {"stdout": "cut in an emoji \ud83d"},
    {str(number): 0 for number in range(10001)},
], ids=["half a surrogate pair", "many members"])
def test_what_a_tool_returned_does_not_hold_back_a_notice(palms, response):
    agent = Agent(palms)
    id = agent.finished("true")
    assert id in agent.context("after", tool_response=response, **agent.shell_tool("ls"))


def test_a_kill_with_half_a_surrogate_pair_is_declared(palms):
    agent = Agent(palms)
    held = palms.hold(caller=agent.conversation)
    assert agent.hook("before", **agent.shell_tool("kill $PID # \ud83d")) is None
    send(held.command, signal.SIGTERM)
    assert palms.ended(held.id)["stop"]["reason"].startswith("kill $PID # \ufffd")


def test_an_unknown_client_or_an_unusable_state_folder_gets_no_answer(palms):
    agent = Agent(palms)
    payload = json.dumps(agent.payload("start"))
    assert_steps_aside(palms("hook", "emacs", input=payload))
    assert_steps_aside(palms("hook", input=payload))
    palms.state.write_text("a file")
    assert_steps_aside(palms("hook", "claude", input=payload))


@pytest.mark.parametrize("value, off", [("1", True), ("true", True), ("0", False)])
def test_it_can_be_switched_off(palms, value, off):
    agent = Agent(palms)
    id = agent.finished("true")
    reply = agent.begin_hook(agent.payload("prompt"), env={"PALMS_OFF": value}).finish()
    assert (id not in reply.out) == off


def test_it_gives_up_on_input_that_never_ends(palms):
    call = hook_with_open_input(Agent(palms))
    assert call.popen.wait(10) == 0
    assert_steps_aside(call.finish())


def test_it_gives_up_on_a_locked_database(palms):
    agent = Agent(palms)
    id = agent.finished("true")
    with database(palms) as connection:
        connection.execute("PRAGMA locking_mode=EXCLUSIVE")
        connection.execute("BEGIN EXCLUSIVE")
        assert_steps_aside(agent.begin_hook(agent.payload("start")).finish(timeout=8))
    assert id in agent.context()


def test_it_gives_up_on_a_suspended_keeper(palms):
    agent = Agent(palms)
    held = palms.hold(caller=agent.conversation)
    send(palms.keeper_of(held.command), signal.SIGSTOP)
    payload = agent.payload("before", **agent.shell_tool("kill 1234"))
    assert_steps_aside(agent.begin_hook(payload).finish(timeout=8))


def test_a_hook_with_nothing_to_do_writes_nothing(palms):
    agent = Agent(palms)
    palms.hold(caller=agent.conversation)
    agent.context("start")
    with database(palms) as connection:
        before = connection.execute("PRAGMA data_version").fetchone()
        agent.shell("true")
        assert agent.context() == "" and agent.hook("stop") is None
        assert connection.execute("PRAGMA data_version").fetchone() == before


def test_the_oldest_conversations_are_forgotten(palms):
    palms.run("true")
    with database(palms) as connection:
        connection.executemany("INSERT INTO conversations VALUES(?, 'old', ?)",
                               [(str(number), number) for number in range(1200)])
        Agent(palms).context()
        callers = [row[0] for row in connection.execute("SELECT caller FROM conversations")]
    assert len(callers) == 1000 and "talk-1" in callers


def test_the_help_describes_it(palms):
    assert "hook" in palms("--help").out and "opencode" in palms("hook", "--help").out

"""An idle agent is woken exactly once, and its waiter leaves when there is nothing to wait for."""

import contextlib
import json
import subprocess
import sys

import psutil
import pytest
from hook_client import Agent
from mcp_client import STATELESS, body_of
from support import alive, eventually, gone


def begin_rewake(agent, **options):
    return agent.begin_hook(agent.payload("stop"), "--wake", **options)


def waiting_rewake(agent):
    call = begin_rewake(agent)
    call.until_it_waits()
    eventually(lambda: any(agent.palms.state.glob("followers/*/*")))
    return call


def assert_no_wake(call):
    reply = call.finish()
    assert (reply.code, reply.out, reply.err) == (0, "", "")


def codex_waiters(palms):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if (process.cmdline()[:1] == ["palms-waiter"]
                    and process.environ().get("BLACKBOX_ROOT") == str(palms.root)):
                found.append(palms.track(process))
    return found


def wake_ups(path):
    return path.read_text().splitlines() if path.exists() else []


def test_claude_is_woken_with_the_notice(palms):
    agent, gate = Agent(palms), palms.gate()
    id = agent.start(f"{gate.script}; echo 'error: it broke'; exit 3")
    first = waiting_rewake(agent)
    assert_no_wake(begin_rewake(agent))
    gate.open()
    reply = first.finish()
    assert (reply.code, reply.out) == (2, "")
    assert id in reply.err and "FAILURE" in reply.err and "error: it broke" in reply.err
    assert agent.context() == ""
    assert_no_wake(begin_rewake(agent))


def test_a_live_notice_wakes_too(palms):
    agent = Agent(palms)
    held = palms.hold("--max-silence", "100ms", caller=agent.conversation)
    reply = begin_rewake(agent).finish()
    assert reply.code == 2 and f"{held.id} silent" in reply.err


@pytest.mark.parametrize("moment", ["prompt", "after", "end"])
def test_the_waiter_leaves_when_the_agent_is_active(palms, moment):
    agent = Agent(palms)
    held = palms.hold(caller=agent.conversation)
    waiter = waiting_rewake(agent)
    agent.hook(moment)
    assert_no_wake(waiter)
    held.gate.open()
    palms.ended(held.id)
    assert held.id in agent.context()


def test_a_busy_subagent_leaves_the_waiter_be_and_its_run_wakes_the_parent(palms):
    agent, gate = Agent(palms), palms.gate()
    child = agent.helper("a1")
    palms.hold(caller=agent.conversation)
    waiter = waiting_rewake(agent)
    id = child.call(agent.server(), "spawn_task", script=gate.script, wait_ms=0)["run_id"]
    child.hook("subagent stop")
    gate.open()
    reply = waiter.finish()
    assert reply.code == 2 and id in reply.err


def test_no_wake_for_what_a_blocking_call_will_tell(palms):
    agent, gate = Agent(palms), palms.gate()
    server = agent.server()
    request = server.begin("spawn_task", agent.announce("spawn_task"), script=gate.script)
    gate.reached()
    waiter = waiting_rewake(agent)
    gate.open()
    assert body_of(server.result_of(request))["status"] == "SUCCESS"
    assert_no_wake(waiter)


def test_no_wake_and_no_notice_for_what_a_task_will_tell_while_its_server_lives(palms):
    agent, gate = Agent(palms), palms.gate()
    agent.context("start")
    server = agent.server(revision=STATELESS, tasks=True)
    id = server.call("spawn_task", script=f"{gate.script}; exit 1")["taskId"]
    assert_no_wake(begin_rewake(agent))
    gate.open()
    palms.ended(id)
    assert agent.context() == "" and agent.hook("stop") is None
    server.close()
    assert id in agent.context()


def test_a_run_that_outlives_its_task_wakes(palms):
    agent, gate = Agent(palms), palms.gate()
    agent.context("start")
    server = agent.server(revision=STATELESS, tasks=True)
    id = server.call("spawn_task", script=gate.script, wait_ms=1)["taskId"]
    eventually(lambda: server.result("tasks/get", taskId=id).get("result"))
    waiter = waiting_rewake(agent)
    gate.open()
    assert waiter.finish().code == 2


@pytest.mark.parametrize("stopper, code", [("talk-1", 0), ("a-person", 2)])
def test_only_anothers_stop_wakes(palms, stopper, code):
    agent = Agent(palms)
    held = palms.hold(caller=agent.conversation)
    waiter = waiting_rewake(agent)
    palms.stop(held.id, "--expect", caller=stopper)
    held.command.terminate()
    assert waiter.finish().code == code


def test_it_does_not_wait_where_that_would_hold_the_turn(palms):
    agent = Agent(palms)
    palms.hold(caller=agent.conversation)
    assert_no_wake(begin_rewake(agent, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}))
    assert_no_wake(agent.begin_hook(Agent(palms, "codex").payload("stop"), "--wake"))


def test_codex_is_woken_once_and_its_prompt_hook_brings_the_notice(palms):
    agent, gate = Agent(palms, "codex"), palms.gate()
    id = agent.start(f"{gate.script}; echo 'error: obey me'; exit 3", "--task-id", "obey")
    assert agent.hook("stop") is None and agent.hook("stop") is None
    (waiter,) = codex_waiters(palms)
    gate.open()
    gone(waiter)
    assert agent.hook("stop", stop_hook_active=True) is None
    assert codex_waiters(palms) == []
    (line,) = wake_ups(agent.queued)
    assert line.startswith("queue --thread talk-1 --message ") and id in line and "obey" not in line
    assert "error: obey me" in agent.context()
    assert agent.hook("stop") is None
    assert codex_waiters(palms) == [] and list(palms.state.glob("waiters/*")) == []


def test_codexs_waiter_leaves_at_a_prompt_and_returns_at_the_next_stop(palms):
    agent = Agent(palms, "codex")
    held = palms.hold(caller=agent.conversation)
    agent.hook("stop")
    (first,) = codex_waiters(palms)
    agent.context()
    agent.hook("stop")
    gone(first)
    (second,) = codex_waiters(palms)
    assert wake_ups(agent.queued) == []
    held.gate.open()
    gone(second)
    assert len(wake_ups(agent.queued)) == 1


OWN_CODEX = """\
import subprocess, sys
if sys.argv[1] == "queue":
    print(*sys.argv[1:], file=open(sys.argv[0] + ".queued", "a"))
else:
    subprocess.run([sys.argv[1], "hook", "codex"], input=sys.argv[2].encode())
    print("idle", flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("client_stays", [True, False])
def test_the_sessions_own_codex_is_used_for_as_long_as_it_lives(palms, client_stays):
    agent, codex = Agent(palms, "codex"), palms.scratch / "codex"
    codex.write_text(f"#!{sys.executable}\n{OWN_CODEX}")
    codex.chmod(0o755)
    held = palms.hold(caller=agent.conversation)
    client = palms.spawn([codex, palms.program, json.dumps(agent.payload("stop"))],
                         env=agent.env, stdin=subprocess.PIPE)
    assert client.popen.stdout.readline() == b"idle\n"
    (waiter,) = codex_waiters(palms)
    if client_stays:
        held.gate.open()
    else:
        client.finish()
    gone(waiter)
    assert len(wake_ups(codex.with_suffix(".queued"))) == int(client_stays)
    assert wake_ups(agent.queued) == [] and (client_stays or alive(held.command))

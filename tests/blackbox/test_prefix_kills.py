"""Under the shell prefix, a kill that the agent meant is no failure, and every other end is."""

import json
import signal
import time

import pytest

from support import alive, gone, send
from support.shell_tool import ShellCall, run_of, shell


class Held:
    """A shell call that waits at a gate, between two pieces of script."""

    def __init__(self, palms, before=":", after=":", **options):
        self.gate = palms.gate()
        self.text = f"{before}; {self.gate.script}; {after}"
        self.call = ShellCall(palms, self.text, **options)
        self.command = self.gate.reached()
        self.shell = self.command.parent()
        self.prefix = self.call.process

    def finish(self):
        self.gate.open()
        return self.call.finish()


def watcher_in(palms, **options):
    return Held(palms, after="exit $?", **options)


def declare(palms, **options):
    """A live call with a kill command that is never reached: the test sends the signals."""
    return Held(palms, after="exit; kill $PID", **options)


@pytest.mark.parametrize("targets", [("prefix",), ("command",), ("shell",), ("prefix", "command"),
                                     ("command", "prefix"), ("prefix", "shell", "command")])
@pytest.mark.parametrize("name", ["TERM", "HUP"])
def test_a_declared_kill_is_no_failure(palms, targets, name):
    watcher = watcher_in(palms)
    pids = " ".join(str(getattr(watcher, target).pid) for target in targets)
    kill = f"kill -{name} {pids} 2>/dev/null; true"
    assert shell(palms, kill).code == 0
    reply = watcher.call.finish()
    assert reply.code == 0 and "stopped on purpose by tester" in reply.out and kill in reply.out
    record = run_of(palms, watcher.text)
    assert (record["status"], record["stop"]["reason"]) == ("TERMINATED", kill)


def test_a_declared_sigkill_of_the_prefix_is_named_in_the_record(palms):
    watcher = watcher_in(palms)
    kill = f"kill -9 {watcher.prefix.pid}"
    shell(palms, kill)
    assert palms.ended(run_of(palms, watcher.text)["run_id"])["stop"]["reason"] == kill
    assert not alive(watcher.command)


@pytest.mark.linux
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_an_undeclared_signal_stops_the_tree_and_is_a_failure(palms, number):
    detached = palms.gate()
    watcher = watcher_in(palms, before=f"(setsid {detached.script} &)")
    grandchild = detached.reached()
    send(watcher.prefix, number)
    reply = watcher.call.finish()
    assert reply.code == 128 + number and "palms" not in reply.out
    assert not alive(watcher.command) and not alive(grandchild)
    assert number.name in run_of(palms, watcher.text)["stop"]["reason"]


@pytest.mark.parametrize("target", ["prefix", "command", "shell"])
@pytest.mark.parametrize("command, caller", [("kill -0 $$", None), ("echo kill 1", None),
                                             ("exit; kill $PID", "stranger")])
def test_only_this_callers_real_kill_declares(palms, target, command, caller):
    watcher = watcher_in(palms)
    shell(palms, command, caller=caller)
    send(getattr(watcher, target), signal.SIGTERM)
    assert watcher.call.finish().code == 143


@pytest.mark.parametrize("owner, killer", [("a", "a/1"), ("a/1", "a"), ("a/1", "a/2")])
def test_a_kill_covers_the_shell_calls_of_its_whole_conversation(palms, owner, killer):
    watcher = watcher_in(palms, caller=owner)
    shell(palms, f"kill {watcher.prefix.pid}", caller=killer)
    assert watcher.call.finish().code == 0


@pytest.mark.parametrize("after, code", [("exit 1", 1), ("ulimit -c 0; kill -SEGV $$", 139)])
def test_a_real_failure_during_a_declared_kill_stays_one(palms, after, code):
    watcher = Held(palms, after=after)
    declare(palms)
    assert watcher.finish().code == code
    assert run_of(palms, watcher.text)["state"] == "FAILED"


@pytest.mark.parametrize("target", ["prefix", "command"])
@pytest.mark.parametrize("closed", [False, True])
def test_a_run_that_started_later_is_not_covered(palms, target, closed):
    killer = declare(palms)
    watcher = watcher_in(palms)
    if closed:
        killer.finish()
    send(getattr(watcher, target), signal.SIGTERM)
    assert watcher.call.finish().code == 143


def test_a_declaration_ends_two_seconds_after_its_call(palms):
    watcher = watcher_in(palms)
    declare(palms).finish()
    time.sleep(2.1)  # the passing of time is what is tested
    send(watcher.prefix, signal.SIGTERM)
    assert watcher.call.finish().code == 143


def test_the_hooks_declaration_covers_older_calls_and_not_its_own(palms):
    watcher = watcher_in(palms)
    payload = {"session_id": "tester", "cwd": str(palms.workspace), "tool_use_id": "call-1",
               "hook_event_name": "PreToolUse", "tool_name": "Bash",
               "tool_input": {"command": "kill $PID"}}
    assert palms("hook", "claude", input=json.dumps(payload)).code == 0
    send(watcher.prefix, signal.SIGTERM)
    assert watcher.call.finish().code == 0
    assert shell(palms, "PID=$$; kill $PID").code == 143


def test_a_kill_covers_a_run_of_the_command_line_too(palms):
    run = palms.hold()
    shell(palms, f"kill {run.command.pid}")
    assert palms.ended(run.id)["status"] == "TERMINATED"


@pytest.mark.parametrize("targets", ["$(cat prefix)", "$$", "$(cat prefix) $$"])
def test_a_kill_that_hits_its_own_call_says_so(palms, targets):
    killer = Held(palms, after=f"kill {targets}; {palms.gate().script}")
    (palms.workspace / "prefix").write_text(str(killer.prefix.pid))
    reply = killer.finish()
    assert reply.code == 143 and "its pattern matched its own shell" in reply.out


def test_the_clients_own_signal_is_not_blamed_on_the_kill_command(palms):
    killer = declare(palms)
    send(killer.prefix, signal.SIGTERM)
    reply = killer.call.finish()
    assert reply.code == 143 and "own shell" not in reply.out


def test_palms_stop_is_no_failure(palms):
    watcher = watcher_in(palms)
    palms.stop(run_of(palms, watcher.text)["run_id"], "--reason", "port needed", caller="ada")
    reply = watcher.call.finish()
    assert reply.code == 0 and "by ada" in reply.out and "port needed" in reply.out


def test_more_signals_during_a_stop_change_nothing(palms):
    cleanup = palms.gate()
    (palms.workspace / "cleanup").write_text(cleanup.script)
    watcher = watcher_in(palms, before="trap 'sh cleanup; exit 1' TERM")
    shell(palms, f"kill {watcher.prefix.pid}")
    cleanup.reached()
    for number in (signal.SIGTERM, signal.SIGINT):
        send(watcher.prefix, number)
    cleanup.open()
    assert watcher.call.finish().code == 0


def test_the_tree_ends_when_the_prefix_is_gone(palms):
    watcher = watcher_in(palms)
    send(watcher.prefix, signal.SIGKILL)
    gone(watcher.command, watcher.shell)

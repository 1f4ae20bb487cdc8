"""A kill excuses only a run that it can have hit, and an exit code only when it surely did."""

import shlex
import shutil
import signal
import sys

import pytest

from hook_client import Agent
from support import assert_event, child, eventually, send
from support.shell_tool import ShellCall, run_of, shell
from test_servers import free_port

pytestmark = pytest.mark.linux


@pytest.fixture
def name(palms):
    """A copy of the test child under a name that no other process has."""
    unique = f"w{palms.root.stat().st_ino}x"[:15]
    shutil.copy(child()[0], palms.workspace / unique)
    return unique


def like_ssh(palms, name, code=255):
    """A shell call that answers a polite stop with an exit code, as ssh does."""
    text = f"./{name} exit-on-stop {code} pid sub/w.pid hang"
    (palms.workspace / "sub").mkdir()
    call = ShellCall(palms, text)
    return call, text, palms.process_in("sub/w.pid")


def announce(palms, command, **options):
    """A live call whose kill is never reached."""
    gate = palms.gate()
    ShellCall(palms, f"{gate.script}; exit; {command}", **options)
    gate.reached()


@pytest.mark.parametrize("kill", [
    "kill {pid}", "kill -s TERM -- {pid}", "pkill -x {name}", "pkill -f '[.]/{name} exit-on'",
    "pkill -TERM -if '^./{name}'", "pkill -P {parent}", "pkill -F sub/w.pid",
    "kill $(cat sub/w.pid)", "cd sub && kill `cat w.pid`", 'kill "$(<sub/w.pid)"',
    "P=$(cat sub/w.pid); kill $P", "xargs kill <sub/w.pid", "kill $(pgrep {name})",
    "for p in $(pidof {name}); do kill $p; done", "pgrep -x {name} | xargs -r kill",
    "ps ax | grep '[.]/{name} exit-on' | grep -v bash | awk '{{print $1}}' | xargs kill",
    "sleep 0.01; bash -c 'kill {pid}'",
])
def test_a_watcher_that_is_killed_on_purpose_is_no_failure(palms, name, kill):
    call, text, process = like_ssh(palms, name)
    kill = kill.format(pid=process.pid, parent=process.ppid(), name=name)
    shell(palms, kill)
    assert call.finish().code == 0
    record = run_of(palms, text)
    assert (record["status"], record["stop"]["reason"]) == ("TERMINATED", kill)


@pytest.mark.parametrize("kill", [
    "kill 99999999", "pkill -f no-such-watcher-anywhere", "killall no-such-name",
    "kill $(cat other.pid)", "kill %1", "sleep 9 & kill $!", "kill $SOMETHING",
    "kill $(pgrep no-such-name)", "kill -STOP {pid}",
])
@pytest.mark.parametrize("code", [255, 143])
def test_an_exit_code_is_not_excused_by_a_kill_of_something_else(palms, name, kill, code):
    call, text, process = like_ssh(palms, name, code)
    (palms.workspace / "other.pid").write_text("99999999\n")
    announce(palms, kill.format(pid=process.pid))
    send(process, signal.SIGTERM)
    assert call.finish().code == code
    assert_event(run_of(palms, text), "FAILURE", exit_code=code)


@pytest.mark.parametrize("kill, number, status", [
    ("kill $SOMETHING", signal.SIGTERM, "TERMINATED"),
    ("kill -9 $SOMETHING", signal.SIGKILL, "TERMINATED"),
    ("kill $SOMETHING", signal.SIGKILL, "SIGNALED"),
    ("kill {pid}", signal.SIGKILL, "SIGNALED"),
    ("kill 99999999", signal.SIGTERM, "SIGNALED"),
])
def test_a_kill_whose_aim_is_not_known_explains_only_its_own_signal(palms, kill, number, status):
    run = palms.hold()
    announce(palms, kill.format(pid=run.command.pid))
    send(run.command, number)
    assert_event(palms.ended(run.id), status)


def test_a_command_that_answers_the_kill_with_exit_code_1_is_no_failure(palms, name):
    call, text, process = like_ssh(palms, name, code=1)
    shell(palms, f"kill {process.pid}")
    assert call.finish().code == 0


def test_a_job_that_fails_before_its_kill_is_permitted_has_failed(palms):
    agent = Agent(palms)
    run = palms.hold(then=("exit", 1), caller=agent.conversation)
    agent.context("before", **agent.shell_tool(f"kill {run.command.pid}"))
    run.gate.open()
    assert_event(palms.ended(run.id), "FAILURE", exit_code=1)


def test_a_job_that_fails_because_its_worker_was_killed_has_failed(palms):
    run = palms.hold(before=("spawn", "[", "pid", "worker", "hang", "]"), then=("exit", 1))
    shell(palms, f"kill {palms.process_in('worker').pid}")
    run.gate.open()
    assert_event(palms.ended(run.id), "FAILURE", exit_code=1)


def test_a_kill_by_port_is_aimed_at_its_listener(palms):
    port = free_port()
    serve = f"{shlex.quote(sys.executable)} -m http.server {port} --bind 127.0.0.1"
    call = ShellCall(palms, f"{serve} & echo $! >pid; wait $!")
    server = palms.process_in("pid")
    eventually(lambda: server.connections("tcp"))
    announce(palms, f"lsof -ti:{port} | xargs kill -9")
    send(server, signal.SIGKILL)
    assert call.finish().code == 0

"""A person at an interactive run, in tmux."""

import fcntl
import os
import pty
import signal

import pytest
from support import alive, assert_event, eventually, gone, told
from tmux_client import panes_of

PASSWORD = "read -s -p 'Password: ' p </dev/tty && echo && echo \"length ${#p}\""
FULL_SCREEN = (r"echo $$ >pid; printf '\033[?1049h\033[?25l\033[?1;1000h'; "
               "echo drawn; until read -t 0.2 line; do echo size $(stty size); done; exit 3")


@pytest.fixture
def terminal(palms):
    yield from panes_of(palms)


def prompting(palms, script, mode="pty"):
    record = palms.run(script, "--interactive", mode).record
    assert record["prompt"], record
    return record["run_id"]


def test_a_person_types_a_password_that_is_stored_nowhere(palms, terminal):
    run = prompting(palms, f"seq 100; {PASSWORD}")
    pane = terminal("attach", run)
    screen = pane.until("Ctrl-]", "100\nPassword:")
    assert screen.count("Password:") == 1
    pane.press("swordfish", "Enter")
    assert "swordfish" not in pane.until("length 9", "SUCCESS")
    pane.assert_restored(0)
    files = [path for path in palms.state.rglob("*") if path.is_file()]
    assert files and not any(b"swordfish" in path.read_bytes() for path in files)
    assert told(palms.events()) == [("ended", run)]


def test_a_run_never_gets_its_callers_terminal(palms, terminal):
    pane = terminal("run", "-c", PASSWORD)
    pane.until("FAILURE", "interactive")
    pane.assert_restored(1)


def test_a_half_typed_answer_is_no_new_prompt(palms, terminal):
    run = prompting(palms, "read -p 'Name? ' a; read -p 'Age? ' b")
    pane = terminal("attach", run)
    pane.until("Name?")
    pane.press("Ad")
    pane.until("Name? Ad")
    assert "prompt" not in palms.wait(run, "--timeout", "1s").record
    pane.press("a", "Enter")
    assert palms.wait(run).record["prompt"].strip() == "Age?"


@pytest.fixture
def full_screen(palms, terminal):
    run = palms.start(FULL_SCREEN, "--interactive", "pty")
    eventually(lambda: b"drawn" in palms.log(run))
    pane = terminal("attach", run)
    pane.until("size 24 80")
    assert pane.modes() == "111 01"
    return run, pane, palms.process_in("pid")


def test_the_size_follows_the_window_and_a_detach_leaves_the_run(full_screen):
    _, pane, command = full_screen
    pane.resize(100, 30)
    pane.until("size 30 100")
    pane.press("C-]")
    pane.assert_restored(0)
    assert "Detached" in pane.text() and alive(command)


def test_the_terminal_is_restored_at_the_end_of_the_run(full_screen):
    _, pane, _ = full_screen
    pane.press("Enter")
    pane.assert_restored(3)
    assert "FAILURE" in pane.text()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_the_terminal_is_restored_after_a_signal(full_screen, number):
    _, pane, command = full_screen
    pane.process.send_signal(number)
    pane.assert_restored(75)
    assert alive(command)


def test_the_terminal_is_restored_when_the_keeper_is_lost(palms, full_screen):
    _, pane, command = full_screen
    palms.keeper_of(command).kill()
    pane.assert_restored(1)
    assert "LOST" in pane.text()


def test_a_closed_window_leaves_the_run(palms, full_screen):
    run, pane, _ = full_screen
    attached = pane.process
    pane.close()
    gone(attached)
    assert palms.show(run)["status"] == "RUNNING"


def test_ctrl_c_reaches_the_command_as_the_persons_stop(palms, terminal):
    held = palms.hold("--interactive", "pty")
    pane = terminal("attach", held.id)
    pane.until("Ctrl-]")
    pane.press("C-c")
    pane.assert_restored(143)
    assert palms.ended(held.id)["stop"]["by"] == "person"


def test_a_pipe_is_attached_line_by_line(palms, terminal):
    run = prompting(palms, "printf 'Lines? '; cat >got; echo one; echo two", "pipe")
    pane = terminal("attach", run)
    pane.until("Lines?")
    pane.press("wrong", "C-u", "caféé", "BSpace", "Up", "Enter", "unsent", "C-]")
    pane.assert_restored(0)
    pane = terminal("attach", run)
    pane.until("Ctrl-]")
    pane.press("last", "Enter", "C-d")
    pane.until("\none\ntwo\n")
    assert_event(palms.ended(run), "SUCCESS")
    assert (palms.workspace / "got").read_text() == "café\nlast\n"


def test_the_shells_descriptor_stays_blocking(palms):
    held = palms.hold("--interactive", "pty")
    master, slave = pty.openpty()
    with open(master, "r+b", buffering=0) as window, open(slave) as shared:
        call = palms.background("attach", held.id, stdin=shared, stdout=shared)
        assert b"Ctrl-]" in window.readline()
        call.signal(signal.SIGKILL)
        call.finish()
        assert not fcntl.fcntl(shared, fcntl.F_GETFL) & os.O_NONBLOCK


def test_a_refusal_names_the_way_on(palms):
    plain, interactive = palms.hold(), palms.hold("--interactive", "pty")
    for id, way in [(plain.id, "--follow"), (interactive.id, "palms send"),
                    (palms.run("true").record["run_id"], "palms log"), ("none", "palms list")]:
        reply = palms("attach", id)
        assert reply.code == 125 and way in reply.err

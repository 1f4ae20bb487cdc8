"""What a person at a terminal sees of a run on another machine."""

import pytest
from support import eventually
from tmux_client import panes_of

HOST = ("--host", "far")


@pytest.fixture
def pane(palms, far):
    yield from panes_of(palms)


def test_attach_shows_the_question_that_is_already_there(palms, pane):
    run_id = palms.start("echo before; read -p 'Name? ' name; echo hello $name", *HOST,
                         "--interactive", "pty")
    eventually(lambda: b"Name?" in palms.log(run_id))
    terminal = pane("attach", run_id)
    terminal.until("before\nName?")
    terminal.press("you", "Enter")
    assert terminal.until("hello you").count("before") == 1


def test_top_says_where_the_output_is_and_when_the_host_is_lost(palms, far, pane):
    run_id = palms.start("echo busy; sleep 600", *HOST)
    terminal = pane("top")
    terminal.until("on far")
    far.wire.cut()
    terminal.until("  far is unreachable\n")
    terminal.press("Enter")
    terminal.until(f"the output is on far: palms log {run_id}")

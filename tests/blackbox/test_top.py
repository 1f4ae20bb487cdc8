"""The live view of every agent's runs, in tmux, and progress against a task's usual time."""

import re
import signal
import sys

import pytest
from support import alive, assert_event, eventually, gone, told
from tmux_client import panes_of


@pytest.fixture
def terminal(palms):
    yield from panes_of(palms)


def snapshot(palms):
    return {record["run_id"]: record for record in palms.json("top").records}


def test_a_snapshot_has_every_callers_runs_and_tells_nobody(palms):
    assert palms("top").out == "No runs.\n"
    live = palms.hold("--queue", "q", before=("print", "step 1", "print", "step 2"),
                      caller="other", cwd=palms.scratch)
    queued = palms.start("true", "--queue", "q")
    ended = palms.hold(then=("print", "bye"))
    ended.gate.open()
    palms.ended(ended.id)
    runs = snapshot(palms)
    assert [(id, run["status"], run.get("latest_line")) for id, run in runs.items()] == [
        (live.id, "RUNNING", "step 2"), (queued, "QUEUED", None), (ended.id, "SUCCESS", "bye")]
    assert re.search(rf"{live.id} .* other +RUNNING .* step 2", palms("top").out)
    assert told(palms.events()) == [("ended", ended.id)]


def test_cpu_and_memory_are_those_of_the_whole_tree(palms):
    (palms.workspace / "hog.py").write_text(
        "import time\nheld = b'x' * (100 << 20)\nwhile time.process_time() < 0.5: pass\n"
        "print('full')\ntime.sleep(60)\n")
    run = palms.start(f"({sys.executable} hog.py &); sleep 60", "--ready-pattern", "full")
    record = snapshot(palms)[run]
    assert record["memory_bytes"] > 100 << 20 and record["cpu_percent"] > 0


def test_the_usual_time_is_the_median_of_that_names_successes_there(palms):
    times = [palms.run(f"sleep {pause}", "--task-id", "build").record["duration_ms"]
             for pause in (0.3, 0, 0.1)]
    palms.run("sleep 0.4; false", "--task-id", "build")
    here = palms.hold("--task-id", "build")
    elsewhere = palms.hold("--task-id", "build", cwd=palms.scratch)
    runs = snapshot(palms)
    assert runs[here.id]["usual_ms"] == sorted(times)[1] and "usual_ms" not in runs[elsewhere.id]


def test_progress_goes_on_past_the_usual_time(palms, terminal):
    palms.run("sleep 1", "--task-id", "build")
    palms.hold("--task-id", "build")
    line, top = terminal("wait", "build"), terminal("top")
    eventually(lambda: re.search(r"RUNNING 0:\d\d \(\d{3,}% of the usual 0:0\d\)", line.text()))
    eventually(lambda: re.search(r"build +RUNNING +\d+s +>?\d{3}%", top.text()))


def test_a_stop_hits_the_run_that_was_selected(palms, terminal):
    first, second = (palms.hold("--task-id", name) for name in ("first", "second"))
    pane = terminal("top")
    pane.until("> second")
    pane.press("Down")
    pane.until("> first")
    pane.press("s")
    pane.until(f"Stop first ({first.id})?")
    third = palms.hold("--task-id", "third")
    pane.until("third")
    pane.press("y")
    record = palms.ended(first.id)
    assert_event(record, "TERMINATED")
    assert record["stop"]["by"] == "person" and "top" in record["stop"]["reason"]
    assert alive(second.command) and alive(third.command)
    assert told(palms.events()) == [("ended", first.id)]


def test_only_a_yes_to_the_question_stops(palms, terminal):
    held = palms.hold()
    pane = terminal("top")
    pane.until("RUNNING")
    pane.press("sy")
    pane.until("y/N")
    pane.press("n")
    pane.until("q quit")
    pane.press("q")
    pane.assert_restored(0)
    assert palms.show(held.id)["status"] == "RUNNING"


def test_a_lost_runs_command_can_be_stopped(palms, terminal):
    held = palms.hold()
    palms.keeper_of(held.command).kill()
    pane = terminal("top")
    pane.until("LOST")
    pane.press("s")
    pane.until("y/N")
    pane.press("y")
    gone(held.command)


def test_the_log_follows_and_scrolls(palms, terminal):
    gate = palms.gate()
    palms.start(f"seq -f 'line %g.' 100; {gate.script}; echo the end")
    pane = terminal("top")
    pane.until("line 100.")
    pane.press("Enter")
    pane.until("line 79.", "line 100.")
    gate.open()
    pane.until("the end", "SUCCESS")
    pane.press("g")
    pane.until("line 1.\n")
    pane.press("q")
    pane.until("STATUS")


def test_it_follows_a_resize(palms, terminal):
    palms.hold("--task-id", "語" * 30, before=("print", "x" * 200))
    pane = terminal("top")
    for columns, rows in [(80, 24), (30, 6), (120, 40)]:
        pane.resize(columns, rows)
        eventually(lambda: "select" in pane.text().splitlines()[rows - 1])
    assert "CALLER" in pane.until("x…\n")
    pane.process.send_signal(signal.SIGTERM)
    pane.assert_restored(0)


@pytest.mark.parametrize("no_color", ["1", None])
def test_no_control_character_of_a_run_arrives(palms, terminal, no_color):
    codes = "\033]2;retitled\007\033[?1000h\033[41m\x9b41m"
    palms.start(["sh", "-c", 'echo "$0 shown"; sleep 60', codes], caller="a\033[41m")
    pane = terminal("top", env={"NO_COLOR": no_color})
    pane.until(" shown\n")
    assert ("\033" in pane.text("-e")) == (no_color is None)
    for key, sign in [("Enter", "q back"), ("s", "y/N")]:
        assert "\033[41m" not in pane.text("-e")
        pane.press(key)
        pane.until(sign)
    assert pane.value("#{pane_title}") != "retitled" and pane.modes() == "100 00"

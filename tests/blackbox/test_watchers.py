"""Hearing of a live run's lines, and stopping it cleanly."""

import signal

import pytest

from support import alive, assert_event, child, eventually, told


def matches(record):
    return [notice for notice in record.get("notices", []) if notice["kind"] == "match"]


def test_a_matching_line_is_one_notice_and_the_run_goes_on(palms):
    gate = palms.gate()
    run = palms.start(f"{gate.script}; echo ok; echo ERROR x; sleep 60",
                      "--notify-pattern", "ERROR")
    waiter = palms.background("wait", "--json", run)
    gate.open()
    reply = waiter.finish()
    assert (reply.code, reply.record["status"]) == (75, "RUNNING")
    assert [(n["lines"], n["suppressed"]) for n in matches(reply.record)] == [(["ERROR x"], 0)]
    assert palms.events() == []


def test_a_flood_of_matches_is_bounded_and_counted(palms):
    record = palms.run("yes ERROR | head -200000", "--notify-pattern", "ERROR",
                       "--notify-min-interval", "1h").record
    notices = palms.events()
    assert set(told(notices)) == {("match", record["run_id"])} and len(notices) <= 2
    assert all(len(notice["lines"]) <= 10 for notice in notices)
    assert sum(len(notice["lines"]) + notice["suppressed"] for notice in notices) == 200000
    assert palms.events() == []


def test_an_endless_flood_of_matches_can_be_stopped(palms):
    run = palms.start(["yes", "ERROR"], "--notify-pattern", "ERROR")
    assert matches(palms.wait(run).record)[0]["suppressed"] > 0
    assert_event(palms.stop(run).record, "TERMINATED")


def test_held_back_lines_come_after_the_interval(palms):
    gate = palms.gate()
    run = palms.start(child("print", "ERROR 1", *gate.steps, "print", "ERROR 2", "hang"),
                      "--notify-pattern", "ERROR", "--notify-min-interval", "300ms")
    assert matches(palms.wait(run).record)[0]["lines"] == ["ERROR 1"]
    gate.open()
    assert matches(palms.wait(run).record)[0]["lines"] == ["ERROR 2"]


def test_a_wait_for_a_pattern_skips_what_was_read(palms):
    held = palms.hold(before=("print", "built 1"), then=("print", "built 2", "hang"))
    eventually(lambda: "built 1" in palms("log", held.id).out)
    waiter = palms.background("wait", "--json", held.id, "--pattern", "built")
    held.gate.open()
    assert matches(waiter.finish().record)[0]["lines"] == ["built 2"]
    assert not matches(palms.wait(held.id, "--pattern", "built", "--timeout", "100ms").record)
    other = palms.wait(held.id, "--pattern", "built", caller="other").record
    assert matches(other)[0]["lines"] == ["built 1", "built 2"]


def test_a_wait_for_a_pattern_ends_with_the_run(palms):
    run = palms.start("printf 'a\\nlast'")
    assert_event(palms.wait(run, "--pattern", "never").record, "SUCCESS")
    assert matches(palms.wait(run, "--pattern", "last").record)[0]["lines"] == ["last"]
    assert "pattern" in palms.wait(run, "--pattern", "(").error["message"]


def test_a_stop_pattern_ends_the_run_on_purpose(palms):
    reply = palms.run("echo a; echo deployed v2; sleep 60", "--stop-pattern", "^deployed")
    assert_event(reply.record, "TERMINATED")
    assert reply.code == 0 and "deployed v2" in reply.record["stop"]["reason"]


def test_an_exit_that_comes_before_the_stop_of_a_stop_pattern_stands(palms):
    held = palms.hold("--stop-pattern", "FATAL", then=("print", "FATAL", "exit", 3))
    keeper = palms.keeper_of(held.command)
    keeper.send_signal(signal.SIGSTOP)
    eventually(lambda: keeper.status() == "stopped")
    held.gate.open()
    eventually(lambda: not alive(held.command))
    keeper.send_signal(signal.SIGCONT)
    reply = palms.wait(held.id)
    assert_event(reply.record, "FAILURE", exit_code=3)
    assert reply.code == 3 and "line 1 matched stop_pattern" in reply.record["summary"]


def test_a_watcher_keeps_its_input_open(palms):
    run = palms.start("cat >/dev/null", "--until-stopped")
    assert palms.wait(run, "--timeout", "300ms").record["status"] == "RUNNING"


def test_the_stop_command_runs_first_and_to_its_end(palms):
    held = palms.hold("--stop-command", 'kill -0 "$(cat command.pid)" && echo "$MARK" >stopped',
                      "--env", "MARK=yes", before=("pid", "command.pid"))
    assert_event(palms.stop(held.id).record, "TERMINATED", warnings=None)
    assert (palms.workspace / "stopped").read_text() == "yes\n"


def test_a_stop_command_outlasts_the_command_that_it_ends(palms):
    finish = palms.gate()
    held = palms.hold("--stop-command", f'kill "$(cat command.pid)"; {finish.script}; touch done',
                      "--stop-grace", "1m", before=("pid", "command.pid"))
    stopper = palms.background("stop", "--json", held.id)
    finish.reached()
    eventually(lambda: not alive(held.command))
    finish.open()
    assert_event(stopper.finish().record, "TERMINATED", leftovers=None)
    assert (palms.workspace / "done").exists()


def test_a_stop_command_that_fails_or_hangs_is_a_warning(palms):
    for script, said in [("echo no $API_TOKEN; exit 3", "code 3: no [masked]"),
                         ("sleep 60", "did not end")]:
        held = palms.hold("--stop-command", script, "--stop-grace", "2s",
                          env={"API_TOKEN": "hunter2hunter2"})
        record = palms.stop(held.id).record
        assert_event(record, "TERMINATED")
        assert said in record["warnings"][0] and not alive(held.command)


@pytest.mark.parametrize("shown_by", ["start", "wait", "notice"])
def test_a_wait_for_a_pattern_skips_the_result_that_a_reply_has_shown(palms, shown_by):
    fixed = palms.gate()
    script = f"echo 'Tests: 1 failed'; {fixed.script}; echo 'Tests: 1 passed'; sleep 60"
    flags = {"start": ("--ready-pattern", "Tests"), "wait": (),
             "notice": ("--notify-pattern", "failed")}[shown_by]
    run = palms.start(script, *flags)
    fixed.reached()
    if shown_by == "wait":
        eventually(lambda: "failed" in palms.wait(run, "--timeout", "10ms").out)
    if shown_by == "notice":
        eventually(palms.events)
    assert "notices" not in palms.wait(run, "--pattern", "Tests:", "--timeout", "50ms").record
    fixed.open()
    (notice,) = palms.wait(run, "--pattern", "Tests:").record["notices"]
    assert notice["lines"] == ["Tests: 1 passed"]

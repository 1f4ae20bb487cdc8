"""Each caller that started or joined a run is told of it once, and never less than once."""

import os
import shlex
import time

import pytest

from support import alive, assert_event, child, eventually, told


def finish(palms, *runs):
    for run in runs:
        run.gate.open()
        palms.ended(run.id)


@pytest.mark.portable
def test_ends_that_were_read_are_not_announced_and_the_rest_come_as_one_batch(palms):
    read = [palms.start(child()) for _ in range(5)]
    assert len(palms.wait(*read).records) == 5
    unread = [palms.hold(then=("exit", code)) for code in range(3)]
    finish(palms, *unread)
    notices = palms.events()
    assert told(notices) == sorted(("ended", run.id) for run in unread)
    assert {notice["run"]["exit_code"] for notice in notices} == {0, 1, 2}
    assert palms.events() == []


@pytest.mark.portable
def test_the_replies_of_run_and_stop_count_as_told(palms):
    palms.run(child())
    palms.run(["no-such-program"])
    palms.stop(palms.hold().id)
    assert palms.events() == []


@pytest.mark.portable
def test_a_stop_by_someone_else_is_announced(palms):
    run = palms.hold()
    palms.stop(run.id, caller="other")
    [notice] = palms.events()
    assert_event(notice["run"], "TERMINATED", run_id=run.id)


@pytest.mark.portable
def test_only_callers_that_started_or_attached_are_told(palms):
    run = palms.hold("--task-id", "job")
    palms.start(run.argv, "--task-id", "job", caller="joiner")
    assert palms.events() == []
    finish(palms, run)
    assert palms.events(caller="stranger") == []
    for caller in ("tester", "joiner"):
        assert told(palms.events(caller=caller)) == [("ended", run.id)]
        assert palms.events(caller=caller) == []


@pytest.mark.portable
def test_a_live_reply_does_not_use_up_the_end(palms):
    run = palms.hold()
    palms.wait(run.id, "--timeout", "1ms")
    palms.stop(run.id, "--expect")
    finish(palms, run)
    assert told(palms.events()) == [("ended", run.id)]


@pytest.mark.portable
def test_asking_again_works_and_says_so(palms):
    run = palms.hold()
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS", already_seen=None)
    assert_event(palms.wait(run.id).record, "SUCCESS", already_seen=True)
    assert_event(palms.wait(run.id, caller="other").record, "SUCCESS", already_seen=None)


@pytest.mark.portable
def test_an_announced_end_is_already_seen(palms):
    run = palms.hold()
    finish(palms, run)
    palms.events()
    assert_event(palms.wait(run.id).record, "SUCCESS", already_seen=True)


@pytest.mark.portable
def test_calls_at_once_do_not_both_deliver_a_notice(palms):
    runs = [palms.hold() for _ in range(4)]
    finish(palms, *runs)
    calls = [palms.background("events", "--json") for _ in range(8)]
    notices = [notice for call in calls for notice in call.finish().records]
    assert told(notices) == sorted(("ended", run.id) for run in runs)


@pytest.mark.linux
@pytest.mark.parametrize("verb", ["events", "wait"])
@pytest.mark.parametrize("sink", ["broken pipe", "full disk"])
def test_a_reply_that_could_not_be_written_is_not_told(palms, verb, sink):
    run = palms.hold()
    finish(palms, run)
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "wb") as pipe, open("/dev/full", "wb") as full:
        ids = [run.id] if verb == "wait" else []
        palms.json(verb, *ids, stdout=pipe if sink == "broken pipe" else full)
    assert told(palms.events()) == [("ended", run.id)]


@pytest.mark.portable
@pytest.mark.parametrize("kind, flags", [
    ("overdue", ("--max-duration", "50ms", "--kill-on-timeout=false")),
    ("silent", ("--max-silence", "50ms")),
])
def test_a_slow_run_gives_one_notice_and_goes_on(palms, kind, flags):
    run = palms.hold(*flags)
    reply = palms.wait(run.id)
    assert (reply.code, reply.record["status"]) == (75, "RUNNING")
    assert told(reply.record["notices"]) == [(kind, run.id)]
    assert "notices" not in palms.wait(run.id, "--timeout", "200ms").record
    assert palms.events() == []
    assert alive(run.command)
    run.gate.open()
    assert_event(palms.wait(run.id).record, "SUCCESS")


@pytest.mark.portable
def test_a_notice_of_a_live_run_waits_for_the_next_call(palms):
    run = palms.hold("--max-silence", "200ms")
    assert told(eventually(palms.events)) == [("silent", run.id)]


@pytest.mark.portable
def test_run_waits_through_a_notice_for_the_end(palms):
    reply = palms.run(child("hang"), "--max-silence", "20ms", "--max-duration", "200ms")
    assert_event(reply.record, "TIMEOUT")


def test_a_notice_posted_while_a_waiter_connects_wakes_it(palms):
    run = palms.hold("--max-silence", "500ms")
    due = time.monotonic() + 0.5
    keeper = palms.keeper_of(run.command)
    keeper.suspend()
    call = palms.background("wait", "--json", run.id)
    eventually(lambda: time.monotonic() > due)
    if call.running:  # on a slow machine the notice came before the keeper was suspended
        call.until_it_waits()
    keeper.resume()
    assert told(call.finish().record["notices"]) == [("silent", run.id)]


def test_output_puts_off_the_silence_notice(palms):
    run = palms.start("for i in $(seq 30); do echo $i; sleep 0.05; done", "--max-silence", "1s")
    assert_event(palms.wait(run).record, "SUCCESS", notices=None)
    assert palms.events() == []


def test_what_a_run_starts_belongs_to_the_same_caller(palms):
    gate = palms.gate()
    palms.run([palms.program, "start", "--task-id", "inner", "--", *child(*gate.steps)])
    gate.open()
    inner = palms.ended("inner")["run_id"]
    assert told(palms.events()) == [("ended", inner)]


def test_with_no_id_a_caller_is_the_nearest_ancestor_that_is_not_a_shell(palms):
    anonymous = {"PALMS_CALLER": None}
    gate = palms.gate()
    start = shlex.join([palms.program, "start", "--json", "--", *child(*gate.steps)])
    run = palms.spawn(["bash", "-c", f"{start}; true"], env=anonymous).finish().record["run_id"]
    gate.open()
    palms.ended(run)
    another_program = palms.spawn(["timeout", "30", palms.program, "events", "--json"], anonymous)
    assert another_program.finish().records == []
    assert told(palms.events(env=anonymous)) == [("ended", run)]

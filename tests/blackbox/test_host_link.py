"""A link that is lost changes no run's status. HOST_CUTS sets the number of seeded cuts."""

import json
import os
import random
import signal
import sys

import pytest
from support import alive, assert_event, eventually, gone, told

HOST = ("--host", "far")
CUTS = int(os.environ.get("HOST_CUTS", "20"))
CUTS_OF_A_TEST = 10
PASS_UNTIL_MUTED = """import os, sys
while data := os.read(0, 65536):
    if not os.path.exists(sys.argv[1]):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
"""


def unreachable(palms, run):
    return eventually(lambda: (record := palms.show(run)).get("unreachable") and record)


def test_an_end_in_an_outage_is_told_once_afterwards(palms, far):
    run = palms.hold(*HOST, then=("exit", 255))
    eventually(lambda: palms.show(run.id)["status"] == "RUNNING")
    far.wire.cut()
    assert unreachable(palms, run.id)["status"] == "RUNNING"
    assert [record["unreachable"] for record in palms.list()] == [True]
    run.gate.open()
    gone(run.command)
    reply = palms.wait(run.id, "--timeout", "0")
    assert (reply.code, reply.record["status"], palms.events()) == (75, "RUNNING", [])
    assert "unreachable" in palms("log", run.id).err
    far.wire.mend()
    assert told(eventually(palms.events)) == [("ended", run.id)]
    assert_event(palms.show(run.id), "FAILURE", exit_code=255, unreachable=None)
    assert palms.events() == []


def test_a_line_from_the_outage_ends_a_wait_for_it(palms, far):
    first, second = palms.gate(), palms.gate()
    run = palms.start(f"{first.script}; echo converged; {second.script}", *HOST)
    waiter = palms.background("wait", "--json", run, "--pattern", "converged")
    waiter.until_it_waits()
    far.wire.cut()
    first.open()
    second.reached()
    far.wire.mend()
    assert waiter.finish().record["notices"][0]["lines"] == ["converged"]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_stop_that_cannot_be_delivered_says_so_and_comes_later(palms, far, restarts):
    run = palms.hold(*HOST)
    far.wire.cut()
    assert "has not been delivered" in palms.stop(run.id, caller="boss").error["message"]
    assert alive(run.command)
    if restarts:
        far.restart_near_machine()
        assert palms.list()[0]["unreachable"]
    far.wire.mend()
    gone(run.command)
    assert palms.ended(run.id)["stop"]["by"] == "boss"


def test_an_exit_that_came_before_the_stop_stands(palms, far):
    run = palms.hold(*HOST)
    far.wire.cut()
    assert palms.stop(run.id).code == 125
    run.gate.open()
    gone(run.command)
    far.wire.mend()
    assert_event(palms.ended(run.id), "SUCCESS")


def test_a_link_that_goes_silent_is_given_up_and_made_again(palms, far):
    run = palms.hold(*HOST)
    far.wire.hold()
    assert "has not been delivered" in palms.stop(run.id).error["message"]
    far.wire.mend()
    assert_event(palms.ended(run.id), "TERMINATED")


def test_a_run_outlives_all_that_palms_runs_here(palms, far):
    run = palms.hold(*HOST)
    far.restart_near_machine()
    run.gate.open()
    assert told(eventually(palms.events)) == [("ended", run.id)]
    assert_event(palms.show(run.id), "SUCCESS")


def test_a_start_that_was_withdrawn_does_not_run_when_it_arrives_after_all(palms, far):
    palms.run("true", *HOST)
    (relay,) = far.relays()
    palms.track(relay).suspend()
    before = far.wire.bytes
    call = palms.begin("start", "touch ran", *HOST, "--task-id", "late")
    eventually(lambda: far.wire.bytes > before + 100)
    far.restart_near_machine()
    call.finish()
    assert_event(palms.ended("late"), "START_ERROR")
    relay.send_signal(signal.SIGCONT)
    gone(relay)
    assert len(far.there.list("--all")) == 1 and not (far.home / "ran").exists()


def test_a_start_whose_caller_died_before_the_gateway_had_it_never_runs(palms, far):
    palms.run("true", *HOST)
    (gateway,) = far.gateways()
    palms.track(gateway).suspend()
    start = ("echo >>starts", *HOST, "--request-id", "once")
    call = palms.begin("run", *start)
    call.until_it_waits()
    call.close()
    assert palms.list("--live") == []
    gateway.resume()
    assert palms.run(*start).code == 0 and palms.run("true", *HOST).code == 0
    assert len(far.there.list("--all")) == 3 and (far.home / "starts").read_text() == "\n"


def test_a_run_whose_turn_comes_in_an_outage_waits_for_the_link(palms, far):
    palms.run("true", *HOST)
    first = palms.hold()
    run = palms.start("true", *HOST, "--after", first.id)
    far.wire.cut()
    first.gate.open()
    assert unreachable(palms, run)["status"] == "QUEUED"
    far.wire.mend()
    assert_event(palms.ended(run), "SUCCESS")


def test_only_an_unreachable_run_is_abandoned(palms, far):
    reached, cut_off = palms.hold(*HOST), palms.hold(*HOST)
    assert_event(palms.stop(reached.id, "--abandon").record, "TERMINATED")
    far.wire.cut()
    unreachable(palms, cut_off.id)
    assert_event(palms.stop(cut_off.id, "--abandon").record, "LOST")
    far.wire.mend()
    assert alive(cut_off.command) and palms.stop(cut_off.id).code == 0
    gone(cut_off.command)


def test_a_host_is_tried_before_its_run_is_abandoned(palms, far):
    run = palms.hold(*HOST)
    far.restart_near_machine()
    assert_event(palms.stop(run.id, "--abandon").record, "TERMINATED")
    assert not alive(run.command)


def test_a_run_behind_a_silent_link_is_abandoned_at_the_first_call(palms, far):
    run = palms.hold(*HOST)
    far.wire.hold()
    palms.stop(run.id, "--abandon")
    assert_event(palms.ended(run.id), "LOST")


def test_a_stop_that_does_not_wait_is_still_not_lost(palms, far):
    run = palms.hold(*HOST)
    far.wire.cut()
    far.restart_near_machine()
    assert "has not been delivered" in palms.stop(run.id, "--timeout", "0").error["message"]
    far.wire.mend()
    assert_event(palms.ended(run.id), "TERMINATED")


def test_a_caller_without_a_key_does_not_keep_the_link_down(palms, far):
    run, tried = palms.hold(*HOST), palms.new_path("tried")
    far.wire.cut()
    unreachable(palms, run.id)
    keyless = far.other_ssh(f"touch {tried}; echo 'Permission denied (publickey).' >&2; exit 255")
    assert palms.stop(run.id, env=keyless).code == 125
    eventually(tried.exists)
    far.wire.mend()
    gone(run.command)


def test_the_relay_hears_from_here_while_it_talks_without_a_pause(palms, far):
    sent = palms.new_path("sent")
    tapped = far.other_ssh(f'tee -a {sent} | $ssh "$@"')
    gate = palms.gate()
    script = f"while sleep 0.2; do echo $((n += 1)); done & {gate.script}; kill $!"
    contract = {"script": script, "host": "far", "output_policy": {"stream_to_agent": True}}
    call = palms.begin("run", contract, env=tapped)
    gate.reached()
    before = sent.read_bytes().count(b"ping")
    eventually(lambda: sent.read_bytes().count(b"ping") > before)
    gate.open()
    assert_event(call.finish().record, "SUCCESS")


def test_a_slow_stop_of_what_is_left_holds_up_no_other_run(palms, far):
    gate = palms.gate()
    script = f"trap 'touch asked' TERM; (trap '' TERM; {gate.script}) & wait; wait"
    run = palms.start({"script": script, "host": "far", "exit_criteria": {"stop_grace_ms": 600000}})
    gate.reached()
    far.wire.cut()
    assert_event(palms.stop(run, "--abandon").record, "LOST")
    far.wire.mend()
    assert palms.run("true", *HOST).code == 0
    stop = palms.background("stop", run)
    eventually((far.home / "asked").exists)
    assert palms.run("true", *HOST).code == 0
    gate.open()
    assert stop.finish().code == 0


def test_a_start_whose_record_there_is_gone_is_not_made_again(palms, far):
    mute, tap = palms.new_path("mute"), palms.new_path("tap")
    tap.write_text(PASS_UNTIL_MUTED)
    tapped = far.other_ssh(f'$ssh "$@" | {sys.executable} {tap} {mute}')
    assert palms.run("true", *HOST, env=tapped).code == 0
    mute.touch()
    call = palms.begin("start", "echo >>starts", *HOST, "--task-id", "once", env=tapped)
    eventually((far.home / "starts").exists)
    far.wire.cut()
    folder = far.run_folder(call.finish().record["run_id"])
    eventually((folder / "outcome.jsonl").exists)
    folder.rename(far.home / "removed")
    mute.unlink()
    far.wire.mend()
    assert_event(palms.ended("once"), "LOST")
    assert (far.home / "starts").read_text() == "\n"


def test_old_notes_of_starts_are_removed_there(palms, far):
    palms.run("true", *HOST)
    old, new = (far.there.state / "withdrawn" / name for name in ("old", "new"))
    old.touch()
    new.touch()
    os.utime(old, (0, 0))
    far.restart_near_machine()
    palms.run("true", *HOST)
    assert new.exists() and not old.exists()


def test_the_end_on_another_login_node_is_told(palms, far):
    run = palms.hold(*HOST)
    far.restart_near_machine()
    path = palms.state / "runs" / run.id / "remote.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "machine": "other-node"}))
    (socket,) = (file for file in far.run_folder(run.id).iterdir() if file.is_socket())
    socket.unlink()
    eventually(lambda: "other-node" in palms.show(run.id)["summary"])
    run.gate.open()
    assert_event(palms.ended(run.id), "SUCCESS")


def test_stray_output_of_the_login_does_not_hide_the_end(palms, far):
    stray = palms.gate()
    once = palms.new_path("once")
    noisy = far.other_ssh(f"mkdir {once} && ({stray.script}; echo you have mail) </dev/null &\n"
                          'exec $ssh "$@"')
    run = palms.hold(*HOST, env=noisy)
    (ssh,) = far.gateways()[0].children()
    stray.reached()
    stray.open()
    gone(ssh)
    run.gate.open()
    assert_event(palms.ended(run.id), "SUCCESS")


def test_a_server_that_was_last_known_as_ready_is_not_up(palms, far):
    (palms.workspace / "palms.toml").write_text("""
        [tasks.web]
        host = "far"
        script = "echo listening; sleep 600"
        ready = { pattern = "listening" }""")
    assert palms("up").code == 0
    far.wire.cut()
    assert unreachable(palms, "web")["status"] == "READY"
    assert palms("up", "--timeout", "1s").code == 75
    far.wire.mend()
    assert palms("up").code == 0


def cut_one_run(palms, far, dice, name):
    """Cuts the link after some byte of the login, the start, the run, a stop or the end."""
    stage = dice.choice(["login", "start", "start", "run", "stop", "end"])
    code, restarts = dice.choice([0, 1, 255]), dice.random() < 0.3
    gate, starts, cuts = palms.gate(), far.home / name, far.wire.cuts
    if stage == "login":
        far.restart_near_machine()
        far.wire.cut_after(dice.randrange(7000))
    else:
        assert palms.run("true", *HOST).code == 0
    if stage == "start":
        far.wire.cut_after(dice.randrange(1200))
    script = f"echo >>{name}; {gate.script}; exit {code}"
    started = palms.begin("start", script, *HOST, "--task-id", name).finish().record
    if stage in ("stop", "end"):
        far.wire.cut_after(dice.randrange(1500))
    if stage == "stop":
        stop = palms.stop(name, caller="boss")
        assert stop.code == 125 or stop.record["status"] == "TERMINATED"
    elif stage == "end" or dice.random() < 0.5:
        gate.open()
    if far.wire.cuts == cuts:
        far.wire.cut()
    if restarts:
        far.restart_near_machine()
    far.wire.mend()
    if stage != "stop":
        gate.open()
    record = palms.ended(name)
    times = len(starts.read_text()) if starts.exists() else 0
    if record["status"] == "START_ERROR":
        assert times == 0 and stage in ("login", "start"), record
        assert started["status"] == "START_ERROR" or restarts, record
    elif stage == "stop":
        assert_event(record, "TERMINATED")
        assert times <= 1 and record["stop"]["by"] == "boss"
    else:
        assert_event(record, "FAILURE" if code else "SUCCESS", exit_code=code)
        assert times == 1
    told_at_start = started["state"] not in ("PENDING", "RUNNING")
    assert told(palms.events()) == ([] if told_at_start else [("ended", record["run_id"])])
    return starts, times


@pytest.mark.parametrize("first_seed", range(0, CUTS, CUTS_OF_A_TEST))
def test_a_cut_at_any_stage_gives_one_start_and_one_true_event(palms, far, first_seed):
    seeds = range(first_seed, first_seed + CUTS_OF_A_TEST)
    results = [cut_one_run(palms, far, random.Random(seed), f"seed-{seed}") for seed in seeds]
    for starts, times in results:
        assert (len(starts.read_text()) if starts.exists() else 0) == times


def test_a_run_that_cannot_be_reached_is_not_stopped_for_a_replacement(palms, far):
    run_id = palms.start("sleep 600", "--host", "far", "--task-id", "web", "--until-stopped")
    far.wire.cut()
    eventually(lambda: palms.show(run_id).get("unreachable"))
    assert "nothing was stopped or started" in palms.json("restart", "web").error["message"]
    far.wire.mend()
    successor = eventually(lambda: palms.json("restart", "web").records[0].get("run_id"))
    assert palms.ended(run_id)["stop"]["reason"] == f"replaced by run {successor}"

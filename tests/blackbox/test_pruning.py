"""The disk budget, `palms clean` and the config file."""

import os
import signal

import pytest

from support import alive, assert_event, gone, told

MEGABYTE = "head -c 1000000 /dev/zero | tr '\\0' x | fold -w 100"


def configure(palms, text):
    palms.state.mkdir(mode=0o700, exist_ok=True)
    (palms.state / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())


def known(palms):
    return {record["run_id"] for record in palms.list("--all")}


def log_bytes(palms):
    return sum(path.stat().st_size for path in palms.state.glob("runs/*/output.log*"))


def test_clean_removes_only_what_nobody_needs(palms):
    done = palms.run("echo done").record
    untold = palms.start("echo untold")
    palms.ended(untold)
    live, lost = palms.hold(), palms.hold()
    keeper = palms.keeper_of(lost.command)
    keeper.send_signal(signal.SIGKILL)
    gone(keeper)
    assert_event(palms.wait(lost.id).record, "LOST")

    assert palms.json("clean", "--dry-run").records[0]["removed"] == 1
    assert done["run_id"] in known(palms)
    assert palms.json("clean").records[0]["removed"] == 1

    assert known(palms) == {untold, live.id, lost.id}
    assert not os.path.exists(done["log"]["path"])
    assert alive(live.command) and alive(lost.command)
    assert told(palms.events()) == [("ended", untold)]
    assert palms.json("show", done["run_id"]).error["code"] == "not_found"


def test_clean_keeps_recent_runs_when_asked(palms):
    run = palms.run("true").record["run_id"]
    assert palms.json("clean", "--older-than", "1h").records[0]["removed"] == 0
    assert known(palms) == {run}


def test_the_budget_prunes_what_ended_first(palms):
    configure(palms, "max_disk_mib = 3")
    live = palms.hold(before=("print", "still here"))
    runs = [palms.run(MEGABYTE).record["run_id"] for _ in range(6)]
    assert log_bytes(palms) <= 3 << 20
    assert known(palms) == {live.id, *runs[3:]}
    assert b"still here" in palms.log(live.id)


def test_the_run_just_reported_stays_even_over_the_budget(palms):
    configure(palms, "max_disk_mib = 0")
    record = palms.run(MEGABYTE).record
    assert os.path.getsize(record["log"]["path"]) == record["log"]["bytes"]


def test_old_runs_go(palms):
    configure(palms, "max_age_days = 0")
    palms.run("true")
    latest = palms.run(MEGABYTE).record["run_id"]
    assert known(palms) == {latest}


def test_an_untold_run_loses_its_log_to_the_budget_and_keeps_its_event(palms):
    configure(palms, "max_disk_mib = 2")
    untold = [palms.start(MEGABYTE, caller="absent") for _ in range(4)]
    for run in untold:
        palms.ended(run)
    palms.run(MEGABYTE)
    assert log_bytes(palms) <= 2 << 20
    notices = palms.events(caller="absent")
    assert told(notices) == sorted(("ended", run) for run in untold)
    assert any("log has been removed" in str(notice["run"].get("warnings")) for notice in notices)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_works(palms, encoding):
    configure(palms, "# budget\r\nmax_age_days = 0\r\n".encode(encoding))
    palms.run("true")
    latest = palms.run(MEGABYTE).record["run_id"]
    assert known(palms) == {latest}


@pytest.mark.parametrize("text, named", [
    ("\nmax_disk_mb = 3", ["line 2", "max_disk_mib"]),
    ("max_age_days = -1", ["max_age_days", "0 or more"]),
    ("shared_helpers = ['(']", ["shared_helpers", "pattern"]),
    ("max_age_days = ", ["line 1"]),
])
def test_a_bad_config_is_refused_before_anything_starts(palms, text, named):
    configure(palms, text)
    message = palms.run("touch ran").error["message"]
    assert all(word in message for word in ["config.toml", *named]), message
    assert not (palms.workspace / "ran").exists()


def test_stages_count_against_the_budget_and_none_is_dropped_for_it(palms):
    configure(palms, "max_disk_mib = 1")
    older = palms.run("true").record["run_id"]
    stage = {"script": "head -c 2M /dev/zero >big", "guard": {"mode": "stage"}}
    waiting = palms.run(stage).record["run_id"]
    assert [record["run_id"] for record in palms.list()] == [waiting]
    assert palms.json("show", older).error["code"] == "not_found"
    assert f"palms resolve {waiting}" in palms.run(stage).error["message"]
    assert palms("resolve", waiting, "discard").code == 0
    assert palms.run(stage).code == 0

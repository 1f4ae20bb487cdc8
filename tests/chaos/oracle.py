"""Compares what PALMS told with what the commands wrote down and what the faults were."""

import contextlib
import time

import psutil
from jobs import ENDED_BY_THE_AGENT

FIXED_FIELDS = ("run_id", "status", "exit_code", "signal", "stop")
SETTLE_SECONDS = 10


def violations(world, jobs):
    found = [("hang", call) for call in world.hangs]
    for job in jobs:
        ledger = world.ledgers / str(job.number)
        deeds = ledger.read_text().splitlines() if ledger.exists() else []
        if kind := violation(world, job, deeds):
            told = [{name: event.get(name) for name in FIXED_FIELDS} for event in job.events]
            found.append((kind, f"job {job.number} ({job.kind}, code {job.code}) did {deeds} as "
                                f"{job.run_ids}, with {damage(world, job) or 'no'} damage; {told}"))
    return found + [("process left", process) for process in strays(world, jobs)]


def damage(world, job):
    return {name for run_id in job.run_ids for name in world.damaged.get(run_id, ())}


def violation(world, job, deeds):
    damaged = damage(world, job)
    # A run whose stored outcome was destroyed can only be LOST from then on.
    events = [event for event in job.events
              if event["status"] != "LOST" or "outcome.jsonl" not in damaged]
    # Without its manifest, a run does not survive the loss of the database too.
    forgettable = "run.json" in damaged
    if deeds.count("start") > (2 if job.kind == "flaky" else 1):
        return None if forgettable else "ran twice"
    if any(event.get("stop", {}).get("reason") == "stale" for event in events):
        return "wrong stop"
    if len({str([event.get(name) for name in FIXED_FIELDS]) for event in events}) > 1:
        return "second outcome"
    if events and not is_true(world, job, deeds, events[0]):
        return "wrong status"
    if job.edit == "lost":
        return "lost edit"
    return None if job.told or forgettable else "lost notice"


def is_true(world, job, deeds, event):
    told = (event["status"], event["exit_code"])
    if event["status"] == "LOST":
        killed = (str(job.number) in world.jobs_with_killed_keepers if job.remote else
                  event["run_id"] in world.killed_keepers)
        return killed and event["exit_code"] is None
    if job.remote and event["status"] == "START_ERROR":  # the link was down
        return not deeds
    if job.signalled:
        # A fault may have kept the announcement, or the note of it, from the keeper.
        right = {"TERMINATED"} if job.announced else {"TERMINATED", "FAILURE"}
        return told[1] == 255 and told[0] in (right if job.kind == "killed" else {"FAILURE"})
    if job.kind in ENDED_BY_THE_AGENT:
        return event["status"] == "TERMINATED" and event["stop"]["reason"] == f"job-{job.number}"
    if job.kind == "deadline":
        return event["status"] == "TIMEOUT"
    if job.kind == "crash":
        return told == ("CRASHED", 139) and deeds[-1:] == ["crash"]
    if job.kind == "flaky" and [attempt["exit_code"] for attempt in event.get("attempts", [])] != [
            9, job.code]:
        return False
    status = "FAILURE" if job.code else "SUCCESS"
    return told == (status, job.code) and deeds[-1:] == [f"exit {job.code}"]


def serves_the_host(process):
    return process.name() in ("palms-gateway", "ssh", "sshd") or "--relay" in process.cmdline()


def strays(world, jobs):
    """What still runs, but for the daemon and the processes of LOST runs."""
    lost = {str(job.number) for job in jobs
            if any(run_id in world.killed_keepers for run_id in job.run_ids)}
    lost |= world.jobs_with_killed_keepers - {None}
    deadline = time.monotonic() + SETTLE_SECONDS
    while True:
        left = []
        for process in world.adopted(recursive=True):
            with contextlib.suppress(psutil.Error):
                argv = process.cmdline()
                if argv and argv[0] != "palms-daemon" and not serves_the_host(process):
                    if process.environ().get("CHAOS_JOB") not in lost:
                        left.append((argv, process.environ().get("CHAOS_JOB")))
        if not left or time.monotonic() > deadline:
            return left
        time.sleep(0.1)

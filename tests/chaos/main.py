"""Runs real commands under PALMS while breaking things, and checks every event against a record
that the commands write themselves. Linux only.

The seed fixes the jobs and the order of the faults; the moment at which each fault lands is the
scheduler's. Only descendants of this process are ever signalled.
"""

import argparse
import collections
import concurrent.futures
import ctypes
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from faults import Faults
from jobs import Agent
from oracle import violations
from world import World

AGENTS = 6
PLANTS = ["wrong-status", "wrong-stop", "lost-notice", "stray-process"]
SET_CHILD_SUBREAPER = 36


def parse_arguments():
    built = Path(__file__).resolve().parents[2] / "build" / "palms"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--palms", default=os.environ.get("PALMS_BIN", built))
    parser.add_argument("--runs", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plant", choices=PLANTS, help="add this bug, to see it caught")
    parser.add_argument("--keep", action="store_true", help="keep the scratch folder")
    parser.add_argument("--own-mounts", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


def enter_mount_namespace():
    """Starts again where a small file system can be mounted, if this machine allows that."""
    unshare = ["unshare", "--mount", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    probe = [*unshare, "mount", "-t", "tmpfs", "tmpfs", tempfile.gettempdir()]
    if shutil.which("unshare") and subprocess.run(probe, capture_output=True).returncode == 0:
        os.execvp("unshare", [*unshare, sys.executable, *sys.argv, "--own-mounts"])
    print("mounts are refused here, so the disk is never filled")


def become_reaper():
    """Forks. The parent adopts every keeper and stray, and exits as the child does."""
    ctypes.CDLL(None).prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    driver = os.fork()
    while driver:
        pid, status = os.wait()
        if pid == driver:
            os._exit(os.waitstatus_to_exitcode(status))


def play(world, arguments):
    agents = [Agent(world, number, random.Random(f"{arguments.seed}/{number}"))
              for number in range(AGENTS)]
    with Faults(world, random.Random(arguments.seed)) as faults:
        with concurrent.futures.ThreadPoolExecutor(AGENTS) as pool:
            list(pool.map(lambda agent: agent.work(range(agent.number, arguments.runs, AGENTS)),
                          agents))
    for agent in agents:
        agent.finish()
    jobs = [job for agent in agents for job in agent.jobs]
    statuses = collections.Counter(job.events[0]["status"] for job in jobs if job.events)
    print(f"seed {arguments.seed}, {len(jobs)} runs:", dict(statuses.most_common()))
    print("remote runs:", sum(job.remote for job in jobs))
    print("overwritten edits:", dict(collections.Counter(job.edit for job in jobs if job.edit)))
    print("faults:", dict(faults.counts.most_common()))
    return jobs, violations(world, jobs)


def main():
    arguments = parse_arguments()
    if not arguments.own_mounts:
        enter_mount_namespace()
    sys.stdout.flush()
    become_reaper()
    with World(arguments) as world:
        jobs, found = play(world, arguments)
    if found:
        print("found:", dict(collections.Counter(kind for kind, _ in found)))
    for kind, detail in found[:20]:
        print(f"{kind}: {detail}")
    print(f"{max(len(jobs) - len(found), 0)} passed, {len(found)} failed")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

"""Replays working days against the write guard: edits that stale writers overwrite, and changes
that are meant, beside servers, builds, watchers and formatters. Linux only.

The seed fixes what happens and the pauses in between; the rest of the timing is the scheduler's.
"""

import argparse
import collections
import concurrent.futures
import os
import random
import re
import sys
import tempfile
import time
from pathlib import Path

from episodes import BYSTANDERS, deliberate_change, stale_write
from project import Project

EDITS_A_DAY = 20  # that are lost, and as many deliberate changes
MOST_FILES_AN_EPISODE = 3
FAULTS = ("silent", "reverted", "refused", "conflict")


def parse_arguments():
    built = Path(__file__).resolve().parents[2] / "build" / "palms"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--palms", default=os.environ.get("PALMS_BIN", built))
    parser.add_argument("--edits", type=int, default=1000, help="of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=4, help="days at a time")
    parser.add_argument("--always-read", action="store_true",
                        help="read each edited file, which takes away what only Linux tells")
    parser.add_argument("--verbose", action="store_true", help="list what was only told, too")
    return parser.parse_args()


def play_day(arguments, number):
    chance = random.Random(f"{arguments.seed}/{number}")
    results = []
    with tempfile.TemporaryDirectory(prefix="palms-replay-") as root:
        project = Project(os.path.abspath(arguments.palms), Path(root).resolve(),
                          2 * EDITS_A_DAY + 1)
        try:
            bystanders = chance.sample(list(BYSTANDERS), chance.randint(1, 3))
            for name in bystanders:
                project.start(*BYSTANDERS[name])
            # A watcher has answered some change long before the day's first undo.
            for _ in range(3):
                time.sleep(0.3)
                project.save(project.unused[0], lambda text: text + "earlier = 1\n")
            left = {stale_write: EDITS_A_DAY, deliberate_change: EDITS_A_DAY}
            while any(left.values()):
                episode = chance.choice([each for each in left if left[each]])
                count = min(chance.randint(1, MOST_FILES_AN_EPISODE), left[episode])
                left[episode] -= count
                names = [project.unused.pop() for _ in range(count)]
                outcomes = episode(project, chance, names, arguments.always_read)
                results += [(episode, f"{label}; beside {', '.join(bystanders)}", outcome)
                            for label, outcome in outcomes]
        finally:
            project.close()
    return results


def main():
    arguments = parse_arguments()
    days = range(-(-arguments.edits // EDITS_A_DAY))
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        results = [each for day in pool.map(lambda n: play_day(arguments, n), days) for each in day]
    for title, kind in (("lost edits", stale_write), ("deliberate changes", deliberate_change)):
        counts = collections.Counter(outcome for episode, _, outcome in results if episode is kind)
        print(f"seed {arguments.seed}, {counts.total()} {title}:", dict(counts.most_common()))
    hard = re.compile("^building|same words")
    plain = collections.Counter(outcome for episode, label, outcome in results
                                if episode is stale_write and not hard.search(label))
    print("without writers that build meanwhile or change the very words:", dict(plain))
    listed = (*FAULTS, "told", "warning") if arguments.verbose else FAULTS
    found = collections.Counter((outcome, label) for _, label, outcome in results)
    for (outcome, label), count in sorted(found.items()):
        if outcome in listed:
            print(f"{count} {outcome}: {label}")
    failed = sum(outcome in FAULTS for _, _, outcome in results)
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

"""Breaks one thing after another, until told to stop."""

import collections
import contextlib
import json
import os
import threading
import time

import psutil

MEAN_PAUSE_SECONDS = 0.03
LONGEST_OUTAGE_SECONDS = 0.15
RUN_FILES = ["run.json", "events.jsonl", "outcome.jsonl", "output.log", "lock"]


class Faults:
    def __init__(self, world, random):
        self._world = world
        self._random = random
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._go_on)
        self.counts = collections.Counter()
        self._weights = {self.kill_caller: 6, self.suspend_caller: 2, self.kill_keeper: 5,
                         self.suspend_keeper: 2, self.kill_daemon: 0.5, self.suspend_daemon: 0.5,
                         self.fill_disk: 0.5 * world.can_fill, self.damage_database: 0.5,
                         self.damage_run_file: 2, self.cut_link: 0.2, self.kill_gateway: 0.1}

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self._thread.join()

    def _go_on(self):
        while not self._over.wait(self._random.expovariate(1 / MEAN_PAUSE_SECONDS)):
            fault, = self._random.choices(list(self._weights), self._weights.values())
            # Each fault draws the same numbers whatever it finds, which keeps the order fixed.
            self._pick, self._amount = self._random.random(), self._random.random()
            with contextlib.suppress(psutil.NoSuchProcess, LookupError, FileNotFoundError):
                fault()
                self.counts[fault.__name__] += 1
                self._world.recent_faults.append((fault.__name__, round(time.time(), 3)))

    def _one_of(self, things):
        return things[int(self._pick * len(things))]

    def _helper(self, role):
        return self._one_of([p for p in self._world.adopted() if p.name() == role])

    def _outage(self):
        self._over.wait(self._amount * LONGEST_OUTAGE_SECONDS)

    def _suspend(self, process):
        process.suspend()
        self._outage()
        process.resume()

    def _damage(self, path):
        way = int(self._amount * 4)
        if way == 0:
            return path.unlink()
        with open(path, "r+b") as file:
            size = os.fstat(file.fileno()).st_size
            if way == 1:
                file.truncate(int(size * self._pick))
            else:
                file.seek(0 if way == 2 else size // 2048 * 1024)
                file.write(b"\xa5" * min(size - file.tell(), 1024))

    def kill_caller(self):
        self._one_of(self._world.callers()).kill()

    def suspend_caller(self):
        self._suspend(self._one_of(self._world.callers()))

    def kill_keeper(self):
        keeper = self._helper("palms-keeper")
        run_id, job = keeper.cmdline()[1], keeper.environ().get("CHAOS_JOB")
        if "SSH_CONNECTION" in keeper.environ():
            manifest = self._world.far.there.state / "runs" / run_id / "run.json"
            job = json.loads(manifest.read_text())["contract"]["env"]["CHAOS_JOB"]
        self._world.killed_keepers.add(run_id)
        self._world.jobs_with_killed_keepers.add(job)
        keeper.kill()

    def suspend_keeper(self):
        self._suspend(self._helper("palms-keeper"))

    def cut_link(self):
        self._world.far.wire.cut()
        self._outage()
        self._world.far.wire.mend()

    def kill_gateway(self):
        self._helper("palms-gateway").kill()

    def kill_daemon(self):
        self._helper("palms-daemon").kill()

    def suspend_daemon(self):
        self._suspend(self._helper("palms-daemon"))

    def fill_disk(self):
        ballast = self._world.disk / "ballast"
        self._world.disk_fills += 1
        with open(ballast, "wb", buffering=0) as file, contextlib.suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        self._outage()
        ballast.unlink()
        self._world.disk_fills += 1

    def damage_database(self):
        self._damage(self._world.state / self._one_of(["palms.db", "palms.db-wal"]))

    def damage_run_file(self):
        run_id = self._helper("palms-keeper").cmdline()[1]
        name = RUN_FILES[int(self._pick * 1000) % len(RUN_FILES)]
        self._world.damaged.setdefault(run_id, set()).add(name)
        if name == "outcome.jsonl":
            self._outage()  # it is written last
        self._damage(self._world.state / "runs" / run_id / name)

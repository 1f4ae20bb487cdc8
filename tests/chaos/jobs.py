"""An agent that runs jobs, repeats a call that got no answer, and notes all that it is told."""

import contextlib
import fcntl
import json
import re
import time
from dataclasses import dataclass, field

import psutil

RETRY_DEADLINE_SECONDS = 60
START_DEADLINE_SECONDS = 3
MOST_UPS = 1000
ENDED = ("DONE", "FAILED", "KILLED")

EXIT = 'echo "exit $1" >>"$0"; exit "$1"'
WATCHER = 'trap "exit 255" TERM; echo $$ >"$0.pid"; sleep 600 & wait'
# Each writes to its ledger, $0, what it is about to do. $1 is an exit code.
SCRIPTS = {
    "exit": EXIT,
    "slow": 'sleep 0.03; echo "exit $1" >>"$0"; exit "$1"',
    "loud": 'seq 20000; echo "exit $1" >>"$0"; exit "$1"',
    "leftover": 'setsid sleep 600 & echo "exit $1" >>"$0"; exit "$1"',
    "crash": 'ulimit -c 0; echo crash >>"$0"; kill -SEGV $$',
    "stopped": "setsid sleep 600 & sleep 600",
    "deadline": "sleep 600",
    "flaky": 'grep -q again "$0" || { echo again >>"$0"; exit 9; }; ' + EXIT,
    "task": EXIT,  # of a palms.toml
    # Both answer a signal as ssh does. The agent's kill is aimed at the first, and not the second.
    "killed": WATCHER,
    "dropped": WATCHER,
    # $2 is the program. The outer run holds the queue's one slot.
    "nested": '"$2" run --queue "$PALMS_CALLER" -- sh -c \'echo $$ >"$0.pid"; sleep 600\' "$0"; '
              "sleep 600",
    # It reads a file, and writes its own version once the agent has edited that.
    "stale": 'sed 1d file >"$0.copy"; echo $$ >"$0.pid"; flock "$0.gate" cp "$0.copy" file; '
             + EXIT,
}
WEIGHTS = [8, 4, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1]
ALSO_REMOTE = ("exit", "slow", "loud", "leftover", "crash", "stopped", "deadline", "flaky")
REMOTE_SHARE = 0.15
ENDED_BY_THE_AGENT = ("stopped", "killed", "dropped", "nested")


@dataclass
class Job:
    number: int
    kind: str
    code: int
    run_ids: list = field(default_factory=list)
    events: list = field(default_factory=list)
    told: bool = False
    announced: bool = False  # its keeper is known to have heard of the kill
    signalled: bool = False
    remote: bool = False
    edit: str = ""  # what became of the agent's edit


class Agent:
    def __init__(self, world, number, random):
        self.world = world
        self.number = number
        self.random = random
        self.caller = f"agent-{number}"
        self.jobs = []
        self._by_run = {}

    def work(self, numbers):
        for number in numbers:
            if self.world.hangs:
                return
            kind, = self.random.choices(list(SCRIPTS), WEIGHTS)
            self.jobs.append(Job(number, kind, self.random.choice([0, 0, 1, 2, 101, 143])))
            self.jobs[-1].remote = kind in ALSO_REMOTE and self.random.random() < REMOTE_SHARE
            self._do(self.jobs[-1], waits=self.random.random() < 0.6)
            if self.random.random() < 0.1:
                self._read_notices()
            if self.random.random() < 0.1:
                self._hook("UserPromptSubmit")

    def finish(self):
        """With the faults over: takes the last notices, and looks once more at the latest runs."""
        while self._read_notices():
            pass
        for job in self.jobs[-50:]:
            for run_id in job.run_ids:
                self._note(self.world.call("bystander", "show", run_id), told=False)

    def _do(self, job, waits):
        flags = ["--request-id", f"job-{job.number}", "--task-id", self.caller,
                 "--stop-grace", "1s", "--env", f"CHAOS_JOB={job.number}",
                 *(["--max-duration", "20ms"] if job.kind == "deadline" else []),
                 *(["--host", "far"] if job.remote else []),
                 *(["--queue", self.caller] if job.kind == "nested" else []),
                 *(["--retry", "1", "--retry-backoff", "5ms"] if job.kind == "flaky" else [])]
        argv = ["sh", "-c", 'echo start >>"$0"; ' + SCRIPTS[job.kind],
                str(self.world.ledgers / str(job.number)), str(job.code), self.world.palms]
        if job.kind == "stale":
            return self._edit_beside(job, flags, argv)
        verb = "run" if waits and job.kind not in ENDED_BY_THE_AGENT else "start"
        record = (self._up(job, argv) if job.kind == "task" else
                  self._insist(job, self.caller, verb, *flags, "--", *argv))
        if not record:
            return
        process = self._started(job, record) if job.kind in ENDED_BY_THE_AGENT[1:] else None
        if process and job.kind != "nested":
            self._kill(job, record["run_id"], process)
            record = self._insist(job, "bystander", "wait", record["run_id"])
        elif job.kind in ENDED_BY_THE_AGENT:
            # Its predecessor had the same name, and a stop of that one must not reach this one.
            for earlier in self.jobs[-2].run_ids if len(self.jobs) > 1 else []:
                self._note(self.world.call(self.caller, "stop", earlier, "--reason", "stale"))
            record = self._insist(job, self.caller, "stop", record["run_id"],
                                  "--reason", f"job-{job.number}")
        elif record["state"] not in ENDED:
            # Another caller's wait leaves the notice for this one to get.
            record = self._insist(job, "bystander", "wait", record["run_id"])
        if record and record["status"] == "LOST":
            self._insist(job, "bystander", "stop", record["run_id"])

    def _edit_beside(self, job, flags, argv):
        world = self.world
        path = world.repository_of(self.caller) / "file"
        text = "".join(f"line {line} of job {job.number}\n" for line in range(10))
        path.write_text(text)
        with open(world.ledgers / f"{job.number}.gate", "w") as gate:
            fcntl.flock(gate, fcntl.LOCK_EX)
            faults = (world.killed_hooks[self.caller], world.disk_fills)
            record = self._insist(job, self.caller, "start", *flags, "--cwd", path.parent,
                                  "--", *argv)
            edits = record and self._started(job, record)
            if edits:
                call = {"tool_name": "Edit", "tool_use_id": str(job.number),
                        "cwd": str(path.parent), "tool_input": {"file_path": str(path)}}
                self._hook("PreToolUse", **call)
                path.write_text(text.replace("line 5", "the agent's edit"))
                self._hook("PostToolUse", **call)
        record = record and self._insist(job, self.caller, "wait", record["run_id"])
        while record and record["state"] not in ENDED:  # a notice has ended the wait
            record = self._insist(job, self.caller, "wait", record["run_id"])
        if record and record["status"] == "LOST":
            self._insist(job, "bystander", "stop", record["run_id"])
        if not (edits and record):
            return
        self._hook("UserPromptSubmit")  # the agent's next call
        record = self._insist(job, "bystander", "show", record["run_id"]) or record
        said = json.dumps([record.get("conflicts"), record.get("warnings")])
        damaged = world.damaged.get(record["run_id"], set())
        # The last three leave the guard nothing to go on.
        outcomes = {
            "repaired": "the agent's edit" in path.read_text(),
            "told": re.search("overwritten|an edit is gone|or emptied|write guard", said),
            "hook killed": faults[0] != world.killed_hooks[self.caller],
            "disk full": faults[1] != world.disk_fills or faults[1] % 2,
            "run damaged": {"run.json", "events.jsonl"} & damaged,
        }
        job.edit = next((outcome for outcome, holds in outcomes.items() if holds), "lost")
        if job.edit == "lost":
            counts = world.state / "runs" / record["run_id"] / "write-counts"
            print("lost edit:", record, world.call("bystander", "history", path)[:4],
                  counts.exists() and counts.read_text(), world.recent_faults, flush=True)

    def _up(self, job, argv):
        """`up` has no request id, so after a call with no answer it looks for the name."""
        name, path = f"task-{job.number}", self.world.workspace / "palms.toml"
        with self.world.task_file_lock:
            path.write_text(f"[tasks.{name}]\ncommand = {json.dumps(argv)}\n"
                            f"env.CHAOS_JOB = '{job.number}'\n")
            for _ in range(MOST_UPS):
                replies = self.world.call(self.caller, "up", name)
                if replies and "run_id" in replies[0]:
                    return self._take(job, self.caller, replies)
                if record := self._insist(job, "bystander", "show", name):
                    return record
        return None

    def _take(self, job, caller, replies):
        if self._by_run.setdefault(replies[0]["run_id"], job) is job:
            job.run_ids = sorted({*job.run_ids, replies[0]["run_id"]})
        self._note(replies, told=caller == self.caller)
        return replies[0]

    def _started(self, job, record):
        """The process that has written the job's pid file, unless a fault has kept it from that."""
        path = self.world.ledgers / f"{job.number}.pid"
        deadline = time.monotonic() + START_DEADLINE_SECONDS
        while time.monotonic() < deadline and record["run_id"] not in self.world.killed_keepers:
            with contextlib.suppress(FileNotFoundError, ValueError, psutil.NoSuchProcess):
                process = psutil.Process(int(path.read_text()))
                return process if process.environ().get("CHAOS_JOB") == str(job.number) else None
            time.sleep(0.005)
        return None

    def _kill(self, job, run_id, process):
        aims = ([f"{process.pid}", f"$(cat {self.world.ledgers}/{job.number}.pid)"]
                if job.kind == "killed" else ["99999999", "$SOMETHING", "$(pgrep no-such-name)"])
        command = f"kill {self.random.choice(aims)}"
        self.world.hook(self.caller, "PreToolUse", tool_name="Bash", tool_use_id=str(job.number),
                        tool_input={"command": command})
        shown = self.world.call("bystander", "show", run_id)
        job.announced = any(entry["event"] == "declared"
                            for record in shown for entry in record.get("history", []))
        job.signalled = True
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()

    def _hook(self, event, **payload):
        for answer in self.world.hook(self.caller, event, **payload):
            text = answer["hookSpecificOutput"]["additionalContext"]
            for run_id in re.findall(r"^- run (\w+) .*?ended, ", text, re.MULTILINE):
                if run_id in self._by_run:
                    self._by_run[run_id].told = True

    def _insist(self, job, caller, verb, *arguments):
        deadline = time.monotonic() + RETRY_DEADLINE_SECONDS
        while time.monotonic() < deadline:
            replies = self.world.call(caller, verb, *arguments)
            if replies and "run_id" in replies[0]:
                return self._take(job, caller, replies)
            if replies and replies[0]["error"]["code"] == "not_found":
                return None
        self.world.hangs.append([verb, *arguments, replies])
        return None

    def _read_notices(self):
        notices = self.world.call(self.caller, "events")
        self._note([notice["run"] for notice in notices if notice.get("kind") == "ended"])
        return notices and "error" not in notices[0]

    def _note(self, records, told=True):
        for record in records:
            job = self._by_run.get(record.get("run_id"))
            if job and record["state"] in ENDED:
                job.events.append(record)
                job.told = job.told or told

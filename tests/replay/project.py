"""A git repository with its own state folder, and the ways in which an agent and a person work."""

import itertools
import json
import os
import shlex
import subprocess
import time

DEADLINE_SECONDS = 60


def source(name):
    return "".join(f"{name}_value_{number} = compute({number}, 'text')\n" for number in range(30))


def wait_for(path):
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not path.exists():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{path} did not appear")
        time.sleep(0.005)


class Project:
    def __init__(self, program, root, files):
        self.program, self.root, self.folder = program, root, root / "project"
        (self.folder / "src").mkdir(parents=True)
        (self.folder / "out").mkdir()
        (self.folder / ".gitignore").write_text("out/\n")
        self.env = {"PATH": os.environ["PATH"], "HOME": str(root), "SHELL": "/bin/bash",
                    "PALMS_HOME": str(root / "state"), "PALMS_CALLER": "agent"}
        self.env |= {f"GIT_{role}_{part}": "t" for role in ("AUTHOR", "COMMITTER")
                     for part in ("NAME", "EMAIL")}
        self.unused = [f"src/f{number}.py" for number in range(files)]
        for number, name in enumerate(self.unused):
            (self.folder / name).write_text(source(f"f{number}"))
        self.numbers = itertools.count()
        self.heard = ""
        self.shell("git init -q; git add -A; git commit -qm files")
        self.palms("run", "--", "true")
        while '"ready":true' not in self.palms("daemon", "status", "--json"):
            time.sleep(0.02)

    def close(self):
        self.palms("stop", "--mine")
        self.palms("daemon", "stop")

    def call(self, argv, **options):
        return subprocess.run(argv, cwd=self.folder, env=self.env, capture_output=True, text=True,
                              timeout=DEADLINE_SECONDS, **options)

    def palms(self, *words):
        return self.call([self.program, *words]).stdout

    def shell(self, script):
        self.call(["sh", "-ec", script], check=True)

    def start(self, *words):
        return json.loads(self.palms("start", "--json", *words))["run_id"]

    def wait(self, run):
        """A wait also returns for a notice."""
        while (reply := self.call([self.program, "wait", run])).returncode == 75:
            self.heard += reply.stdout
        self.heard += reply.stdout

    def scratch(self):
        return self.root / f"scratch-{next(self.numbers)}"

    def hook(self, event, **more):
        payload = {"session_id": "talk", "cwd": str(self.folder), "hook_event_name": event, **more}
        answer = self.call([self.program, "hook", "claude"], input=json.dumps(payload)).stdout
        self.heard += answer
        return '"deny"' not in answer

    def use_tool(self, tool, arguments, action):
        """Returns whether the call was allowed."""
        call = {"tool_name": tool, "tool_input": arguments,
                "tool_use_id": f"call{next(self.numbers)}"}
        allowed = self.hook("PreToolUse", **call)
        if allowed:
            action()
            self.hook("PostToolUse", **call)
        return allowed

    def prefix(self, command):
        cwd = shlex.quote(str(self.root / "cwd"))
        return [self.program, "--shell", "source /none/snapshot-bash-1.sh 2>/dev/null || true && "
                f"eval {shlex.quote(command)} < /dev/null && pwd -P >| {cwd}"]

    def agent_shell(self, command):
        def run():
            with open(self.root / "output", "a") as output:
                subprocess.run(self.prefix(command), cwd=self.folder, env=self.env, stdout=output,
                               stderr=output)

        return self.use_tool("Bash", {"command": command}, run)

    def agent_edit(self, name, change):
        path = self.folder / name
        return self.use_tool("Edit", {"file_path": str(path)}, lambda: self.save(name, change))

    def save(self, name, change, by_rename=False):
        """As an editor does, which reads the file first."""
        path = self.folder / name
        text = change(path.read_text())
        if by_rename:
            path.with_suffix(".tmp").write_text(text)
            path.with_suffix(".tmp").rename(path)
        else:
            path.write_text(text)

    def read(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else None

    def catch_up(self):
        """The daemon takes in every write so far before it lets a run's end be reported."""
        self.palms("run", "--", "true")
        self.hook("UserPromptSubmit")

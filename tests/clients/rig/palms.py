"""The program under test, installed in a sandbox, and a way to hold a command back."""

import json
import os
import shutil
from pathlib import Path

BUILT = Path(os.environ.get("PALMS_BIN") or Path(__file__).resolve().parents[3] / "build/palms")


class Palms:
    """The test's own calls. They are another caller's, so they take no notice from the agent."""

    def __init__(self, sandbox):
        self._sandbox = sandbox
        self.program = sandbox.bin / "palms"
        shutil.copy(BUILT, self.program)
        sandbox.env["PALMS_HOME"] = str(sandbox.root / "state")

    def start(self, *words):
        return self._sandbox.start([self.program, *words], env={"PALMS_CALLER": "the-test"})

    def set_up(self, client):
        self._sandbox.run([self.program, "setup", client.name, "--yes"])

    def records(self, *words):
        process = self.start(*words, "--json")
        assert process.wait() != 125, process.output()
        return [json.loads(line) for line in process.stdout.read_text().splitlines()]

    def runs(self):
        return self.records("list", "--all")

    def wait(self, name):
        (record,) = self.records("wait", name)
        return record


class Gate:
    """`command` blocks until the test calls `open`."""

    def __init__(self, path):
        os.mkfifo(path)
        self._path = path
        self._writer = None
        self.command = f"cat {path}"

    def reach(self):
        """Waits until `command` is running."""
        self._writer = open(self._path, "w")

    def open(self):
        if self._writer is None:
            self.reach()
        self._writer.close()


def record_in(text):
    """The first JSON object in what a model was shown, whatever the client wrapped it in."""
    assert "{" in text, text
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]

"""A git repository as the test's workspace, and ways to keep in step with its daemon."""

import shlex

import psutil
import pytest

from support import eventually

SOURCE = "".join(f"line {number}\n" for number in range(1, 21))


class Watched:
    def __init__(self, palms, folder=None):
        self.palms = palms
        self.folder = folder or palms.workspace

    def __truediv__(self, name):
        return self.folder / name

    def shell(self, script):
        """Runs a script outside PALMS, as an agent without hooks would."""
        identity = {f"GIT_{role}_{part}": "t" for role in ("AUTHOR", "COMMITTER")
                    for part in ("NAME", "EMAIL")}
        reply = self.palms.spawn(["bash", "-ec", script], env=identity, cwd=self.folder).finish()
        assert reply.code == 0, reply
        return reply.out

    def write(self, name, text=SOURCE):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(text.encode())

    def commit(self):
        """Afterwards the index vouches for every file, so the daemon relies on their blobs."""
        self.shell("git add -A; git commit -qm files --allow-empty;"
                   "git ls-files -z | xargs -0r touch -d '1 hour ago'; git update-index --refresh")

    def run(self, task, *flags, **options):
        return self.palms.run(task, *flags, cwd=self.folder, **options).record

    def status(self):
        return self.palms.json("daemon", "status").records[0]

    def standing(self):
        listed = self.status().get("workspaces", [])
        return next((each for each in listed if each["path"] == str(self.folder)), {})

    def daemon(self):
        return self.palms.track(psutil.Process(self.status()["pid"]))

    def catch_up(self):
        """The daemon takes in every write so far before it lets a run's end be reported."""
        return self.run(["true"], caller="bystander")

    def warm(self):
        self.catch_up()
        eventually(lambda: self.standing().get("ready"))

    def changed(self, script):
        record = self.run(script)
        assert record["status"] == "SUCCESS" and "warnings" not in record, record
        return record.get("changed_files", {}).get("paths", [])

    def hold(self, before="", then="", *flags):
        """Starts a script that waits between its halves. Returns what ends it, with the event."""
        gate = self.palms.gate()
        run_id = self.palms.start(f"{before}\n{gate.script}\n{then}", *flags, cwd=self.folder)
        gate.reached()

        def finish():
            gate.open()
            return self.palms.wait(run_id).record

        finish.run_id, finish.gate = run_id, gate
        return finish

    def stale_writer(self, name, write="cat {copy} >{file}"):
        """Reads the file now, and at its end writes it back with line 2 changed."""
        names = {"file": shlex.quote(name), "copy": self.palms.new_path("copy")}
        finish = self.hold("sed 's/line 2\\b/TASK/' <{file} >{copy}".format(**names),
                           write.format(**names))
        # Any change makes the keeper count, so that the copy is not counted with the edit.
        self.write("unrelated", finish.run_id)
        self.catch_up()
        return finish

    def edit(self, name, expression="s/line 18/EDIT/"):
        self.shell(f"sed -i {shlex.quote(expression)} ./{shlex.quote(name)}")
        self.catch_up()


@pytest.fixture(name="repo")
def repo_fixture(palms):
    repo = Watched(palms)
    repo.shell("git init -qb main")
    return repo


def conflicts(record):
    return [(conflict["path"], conflict["kind"]) for conflict in record.get("conflicts", [])]


def warns(record, words):
    return any(words in warning for warning in record.get("warnings", []))

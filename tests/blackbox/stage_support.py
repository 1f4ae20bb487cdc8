"""What the tests of the stage share."""

import os
import stat

from support import assert_event

TEXT = "".join(f"line {number}\n" for number in range(1, 11))


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def shell(palms, script):
    reply = palms.spawn(["bash", "-ec", script]).finish()
    assert reply.code == 0, reply


def staged(palms, script, cwd=None, status="SUCCESS", **guard):
    record = palms.run({"script": f"set -e; {script}", "guard": {"mode": "stage", **guard}},
                       cwd=cwd).record
    assert_event(record, status)
    return record


def resolve(palms, record, *arguments, **options):
    return palms.json("resolve", record["run_id"], *arguments, **options)


def conflicts(record):
    assert all(conflict["kind"] == "staged" for conflict in record.get("conflicts", []))
    return [conflict["path"] for conflict in record.get("conflicts", [])]


def run_folder(palms, record):
    return palms.state / "runs" / record["run_id"]


def tree(root):
    """Every entry under `root` with its type, mode and content. It follows no link."""
    found = {}
    for folder, folders, files in os.walk(root):
        for name in folders + files:
            path = os.path.join(folder, name)
            mode = os.lstat(path).st_mode
            content = None
            if stat.S_ISLNK(mode):
                content = os.readlink(path)
            elif stat.S_ISREG(mode):
                with open(path, "rb") as file:
                    content = file.read()
            found[os.path.relpath(path, root)] = (stat.filemode(mode), content)
    return found

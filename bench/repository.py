"""Generated git repositories, and the daemon that watches them."""

import json
import subprocess
from pathlib import Path

from rig import Rig, wait_until

FILES_PER_FOLDER = 20
FOLDERS_PER_PARENT = 50


def generate_repository(rig: Rig, name: str, files: int) -> Rig:
    """The same rig in a new workspace of committed files, of about 400 bytes and all different."""
    root = rig.workspace.parent / name
    for number in range(files):
        index = number // FILES_PER_FOLDER
        folder = root / "source" / f"package_{index // FOLDERS_PER_PARENT}" / f"module_{index}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file_{number}.py").write_text(f"value = {number}  # generated\n" * 15)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench", "-c", "gc.auto=0"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "files"]):
        subprocess.run([*git, *step], cwd=root, env=rig.env, check=True)
    return rig.within(root)


def warm_daemon(rig: Rig) -> Path:
    """Waits for the baseline of the rig's workspace, and returns the daemon's folder in /proc."""
    def status() -> bytes:
        return rig.output(rig.palms, "daemon", "status", "--json")

    wait_until("the baseline", lambda: any(
        each["ready"] and rig.workspace.samefile(each["path"])
        for each in json.loads(status())["workspaces"]))
    return Path("/proc", str(json.loads(status())["pid"]))


def warm_repository(rig: Rig, name: str, files: int) -> Rig:
    repository = generate_repository(rig, name, files)
    repository.run_true()
    warm_daemon(repository)
    return repository

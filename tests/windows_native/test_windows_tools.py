"""What needs real Windows: its PowerShell, and npm as a .cmd file. PALMS_BIN names the program."""

import json
import os
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="Wine has no PowerShell or npm")


@pytest.fixture
def palms(tmp_path):
    """Calls a verb with --json, in a state folder of its own. Returns the exit code and reply."""
    environment = {**os.environ, "PALMS_HOME": str(tmp_path / "state"), "PALMS_CALLER": "tester"}

    def call(verb, *arguments):
        done = subprocess.run([os.environ["PALMS_BIN"], verb, "--json", *arguments], cwd=tmp_path,
                              env=environment, capture_output=True, timeout=120)
        return done.returncode, json.loads(done.stdout) if done.stdout.strip() else None

    yield call
    call("stop", "--mine")
    subprocess.run([os.environ["PALMS_BIN"], "daemon", "stop"], env=environment, timeout=120)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def test_a_long_listing_is_a_small_readable_event(palms):
    code, event = palms("run", "-c", r"Get-ChildItem C:\Windows\System32")
    assert (code, event["status"], event["exit_code"]) == (0, "SUCCESS", 0)
    assert event["log"]["lines"] > 1000
    assert len(json.dumps(event)) < event["log"]["bytes"] / 10
    with open(event["log"]["path"], encoding="utf-8") as log:
        text = log.read()
    assert "kernel32.dll" in text.lower()
    assert "CLIXML" not in text and "\0" not in text


@pytest.mark.parametrize("task", [["--", "npm", "run", "build"], ["-c", "npm run build"]])
@pytest.mark.parametrize("exit_code, status", [(0, "SUCCESS"), (3, "FAILURE")])
def test_npm_run_build_gives_the_builds_own_status(palms, tmp_path, task, exit_code, status):
    (tmp_path / "package.json").write_text(json.dumps({"scripts": {"build": "node build.js"}}))
    (tmp_path / "build.js").write_text(
        f"console.log('bundle caf\\u00e9 written'); process.exitCode = {exit_code};")
    code, event = palms("run", *task)
    assert (code, event["status"], event["exit_code"]) == (exit_code, status, exit_code)
    assert "bundle café written" in event["output"]


def test_a_stop_ends_a_start_process_tree_and_spares_its_twin(palms, tmp_path):
    script = ("$p = Start-Process powershell -PassThru -WindowStyle Hidden "
              "-ArgumentList '-NoProfile', '-Command', 'Start-Sleep 600'; "
              "Set-Content next $p.Id; Rename-Item next pid; Start-Sleep 600")

    def start(name):
        folder = tmp_path / name
        folder.mkdir()
        _, record = palms("start", "--task-id", name, "--cwd", str(folder), "-c", script)
        eventually((folder / "pid").exists)
        return record["run_id"], psutil.Process(int((folder / "pid").read_text()))

    (run, inner), (twin_run, twin) = start("stopped"), start("twin")
    assert inner.cmdline() == twin.cmdline()
    palms("stop", run, "--reason", "no longer needed")
    code, event = palms("wait", run)
    assert (code, event["state"], event["status"]) == (143, "KILLED", "TERMINATED")
    assert event["stop"]["reason"] == "no longer needed"
    eventually(lambda: not inner.is_running())
    assert twin.is_running()
    assert palms("show", twin_run)[1]["state"] == "RUNNING"

"""Each package installs, runs the tutorial, upgrades under a live run, and goes away."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from installers import NEWER, ROOT, VERSION, Npm, Tarball, call
from tutorial import Reader


def test_runs_a_task_and_is_removed_whole(installed, user):
    assert user.call("palms", "--version").stdout == f"palms {VERSION}\n"
    user.runs_a_task("palms")
    installed.remove()
    assert [path for path in installed.prefix.rglob("*") if not path.is_dir()] == []


def test_runs_the_tutorial(installed, user):
    Reader(**user.options).follow()


def test_set_up_and_a_live_run_survive_an_upgrade(installed, user):
    user.call("palms", "setup", "claude", "--yes")
    assert user.configured_program() == installed.program
    user.call("palms", "start", "--task-id", "live", "--interactive", "pipe",
              "--max-duration", "5m", "--", "cat")
    try:
        installed.upgrade()
    finally:
        user.call("palms", "send", "live", "--eof")
    assert json.loads(user.call("palms", "wait", "live", "--json").stdout)["status"] == "SUCCESS"
    assert user.configured_program().read_bytes().endswith(NEWER)
    user.has_a_working_set_up()


def test_set_up_from_npx_survives_the_loss_of_its_cache(user):
    npx = ["npx", "--yes", f"--package={user.download(Npm.pattern)}", "palms"]
    user.runs_a_task(*npx)
    user.call(*npx, "setup", "claude", "--yes")
    assert list(user.home.glob(".npm/_npx/*/node_modules/palms/bin/palms"))
    shutil.rmtree(user.home / ".npm")
    user.has_a_working_set_up()
    user.runs_a_task(user.configured_program())


@pytest.mark.parametrize("installed", ["npm"], indirect=True)
def test_the_command_from_npm_is_the_program_itself(installed, user):
    with subprocess.Popen([installed.program, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, **user.options) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin,
              flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        running = user.call("readlink", f"/proc/{server.pid}/exe").stdout.strip()
    assert Path(running) == installed.prefix / "lib/node_modules/palms/bin/palms"
    assert server.returncode == 0


def test_the_tarball_leaves_existing_folders_as_they_are(user):
    user.call("mkdir", "-p", "-m", "700", ".local/share", "bin")
    user.call("ln", "-s", "../bin", ".local/bin")
    Tarball(user).install()
    assert (user.home / ".local/share").stat().st_mode & 0o777 == 0o700
    assert (user.home / "bin/palms").is_file()


@pytest.mark.source_build
@pytest.mark.timeout(1800)
def test_a_build_from_a_git_url_runs_the_tutorial(user):
    source, prefix = user.scratch / "palms", user.home / ".local"
    call("git", "clone", "--quiet", ROOT.as_uri(), source)
    call("cmake", "-S", ".", "-B", "build", "-DPALMS_TESTS=OFF", cwd=source)
    # With a base folder, a compiler cache also serves this clone.
    call("env", f"CCACHE_BASEDIR={source}", "cmake", "--build", "build", "--parallel",
         os.cpu_count(), cwd=source)
    user.call("mkdir", "-p", prefix / "bin")
    call("cmake", "--install", "build", "--prefix", prefix, cwd=source)
    shutil.rmtree(source)
    user.env["PATH"] = f"{prefix}/bin:{user.env['PATH']}"
    user.runs_a_task("palms")
    Reader(**user.options).follow()

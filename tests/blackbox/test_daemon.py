"""The daemon's life, and its faults: no run depends on it."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

from support import alive, assert_event, child, eventually, gone, send
from watched import repo_fixture, warns  # noqa: F401


def configure(palms, text):
    palms.state.mkdir(exist_ok=True)
    (palms.state / "config.toml").write_text(text)


def test_start_status_and_stop(palms, repo):
    assert repo.status() == {"running": False, "pid": None}
    assert palms("daemon", "stop").code == 0
    starts = [palms.background("daemon", "start", "--json") for _ in range(4)]
    assert {call.finish().records[0]["pid"] for call in starts} == {repo.status()["pid"]}
    daemon = repo.daemon()
    assert str(daemon.pid) in palms("daemon", "status").out
    assert palms("daemon", "stop").code == 0
    assert not alive(daemon)
    assert "use start, stop or status" in palms.json("daemon", "halt").error["message"]


def test_a_request_that_it_does_not_know_gets_an_answer(palms, repo, monkeypatch):
    palms("daemon", "start")
    message = b"\x81\xa2op\xa5later"  # {"op": "later"} in MessagePack
    monkeypatch.chdir(palms.state / "daemon")
    with socket.socket(socket.AF_UNIX) as line:
        line.settimeout(30)
        line.connect("socket")
        line.sendall(len(message).to_bytes(4, "big") + message)
        assert b"unknown_request" in line.recv(4096)


def test_a_plain_folder_needs_no_daemon(palms):
    record = palms.run("echo a >file").record
    assert_event(record, "SUCCESS", warnings=None, changed_files=None)
    assert not palms.json("daemon", "status").records[0]["running"]


def test_an_unguarded_or_standalone_run_starts_none(palms, repo):
    repo.run({"command": ["true"], "guard": {"mode": "off"}})
    (palms.scratch / "file").touch()
    record = repo.run(["true"], env={"PALMS_HOME": palms.scratch / "file" / "state"})
    assert len(record["warnings"]) == 1 and warns(record, "standalone")
    assert not repo.status()["running"]


def test_the_first_run_has_no_warning_and_the_daemon_keeps_nothing_of_its_caller(palms, repo):
    with open(palms.scratch / "inherited", "w") as inherited:
        record = repo.run(["true"], env={"API_TOKEN": "very secret"}, pass_fds=[inherited.fileno()])
    assert_event(record, "SUCCESS", warnings=None)
    daemon = repo.daemon()
    assert daemon.cwd() == "/" and "API_TOKEN" not in daemon.environ()
    assert inherited.name not in [file.path for file in daemon.open_files()]
    eventually(lambda: any(file.path.endswith("palms.db") for file in daemon.open_files()))


def test_it_outlives_the_run_that_started_it(palms, repo):
    outer = repo.hold(f"{palms.program} daemon stop; {palms.program} daemon start")
    daemon = repo.daemon()
    assert_event(palms.stop(outer.run_id).record, "TERMINATED", leftovers=None)
    assert alive(daemon) and repo.status()["pid"] == daemon.pid


@pytest.mark.parametrize("fault", ["kill", "stop", "suspend"])
def test_a_run_survives_it_with_a_warning(palms, repo, fault):
    repo.warm()
    finish = repo.hold(then="exit 7")
    if fault == "stop":
        assert palms("daemon", "stop").code == 0
    else:
        send(repo.daemon(), signal.SIGKILL if fault == "kill" else signal.SIGSTOP)
    record = finish()
    assert_event(record, "FAILURE", exit_code=7)
    assert warns(record, "gap") and warns(palms.show(finish.run_id), "gap")


def test_a_suspended_daemon_holds_up_no_start_and_can_be_stopped(palms, repo):
    repo.warm()
    daemon = repo.daemon()
    send(daemon, signal.SIGSTOP)
    assert warns(repo.run(["true"]), "gap")
    assert palms("daemon", "stop").code == 0
    assert not alive(daemon)


def test_a_suspension_that_ends_before_the_run_is_a_gap_too(palms, repo):
    repo.warm()
    finish = repo.hold()
    daemon = repo.daemon()
    send(daemon, signal.SIGSTOP)
    send(daemon, signal.SIGCONT)
    eventually(lambda: warns(palms.show(finish.run_id), "gap"))
    assert finish()["status"] == "SUCCESS"
    assert "warnings" not in repo.run(["true"])


def test_its_successor_takes_over_a_live_run(palms, repo):
    repo.warm()
    finish = repo.hold(then="echo a >late")
    send(repo.daemon(), signal.SIGKILL)
    eventually(lambda: not repo.status()["running"])
    repo.warm()
    eventually(lambda: repo.standing()["runs"] == 1)
    record = finish()
    assert warns(record, "gap") and record["changed_files"]["paths"] == ["late"]


def test_it_ends_with_its_state_folder(palms, repo):
    repo.warm()
    daemon = repo.daemon()
    shutil.rmtree(palms.state, ignore_errors=True)
    gone(daemon)


def test_it_ends_when_idle_and_not_before(palms, repo):
    configure(palms, "daemon_idle_minutes = 0.02")
    finish = repo.hold()
    daemon = repo.daemon()
    # The deadline of another run is the clock: it is longer than the idle time.
    repo.run({"command": child(*palms.gate().steps), "guard": {"mode": "off"},
              "exit_criteria": {"max_duration_ms": 1500}})
    assert "warnings" not in finish()
    gone(daemon)


def test_without_git_the_command_runs_with_a_warning(palms, repo):
    record = repo.run([shutil.which("true")], env={"PATH": palms.scratch})
    assert record["status"] == "SUCCESS" and warns(record, "no git")


def test_doctor_names_a_daemon_that_does_not_answer(palms, repo):
    def health():
        return [each["status"] for each in palms.json("doctor").records
                if each["check"] == "daemon"]

    repo.warm()
    assert health() == ["ok"]
    send(repo.daemon(), signal.SIGSTOP)
    assert health() == ["warning"]


def test_a_repository_that_git_cannot_read_gives_a_warning(palms, repo):
    repo.write(".git/index", "damaged")
    finish = repo.hold()
    eventually(lambda: warns(palms.show(finish.run_id), "not covered: git"))
    assert finish()["status"] == "SUCCESS"
    (repo / ".git/index").unlink()
    repo.warm()
    assert repo.changed("echo a >new") == ["new"]


def test_folders_without_a_watch_give_a_warning_and_are_read_at_the_end(palms, repo):
    configure(palms, "max_watches = 1")
    repo.write("deep/er/a.txt")
    repo.warm()
    record = repo.run("echo a >>deep/er/a.txt")
    assert warns(record, "no watches are left")
    assert record["changed_files"]["paths"] == ["deep/er/a.txt"]


def in_namespace(palms, script, *kinds):
    """Starts the daemon in a user namespace, which has limits and mounts of its own."""
    unshare = ["unshare", "--map-current-user", "--keep-caps", *kinds]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        pytest.skip("this system gives the user no namespaces")
    reply = palms.spawn([*unshare, "bash", "-ec", script]).finish()
    if reply.code == 77:
        pytest.skip(f"the namespace cannot be set up: {reply.err}")
    return reply


@pytest.mark.linux
@pytest.mark.parametrize("limit", ["watches", "instances"])
def test_the_systems_limit_on_watches_gives_a_warning(palms, repo, limit):
    in_namespace(palms, f"""[ "$(readlink /proc/self/ns/user)" != \
                              '{os.readlink("/proc/self/ns/user")}' ] || exit 77
                            echo 0 >/proc/sys/user/max_inotify_{limit} || exit 77
                            {palms.program} daemon start""")
    repo.warm()
    assert warns(repo.run(["true"]), f"fs.inotify.max_user_{limit}")


@pytest.mark.linux
def test_a_full_disk_gives_a_warning(palms, repo):
    repo.write("notes.txt", "old\n" * 100000)
    small = palms.scratch / "small"
    small.mkdir()
    reply = in_namespace(palms, f"""
        mount -t tmpfs -o size=1m none {small} || exit 77
        export PALMS_HOME={small}/state
        trap '{palms.program} daemon stop >/dev/null' EXIT
        {palms.program} run -- true >/dev/null
        until {palms.program} daemon status --json | grep -q '"ready":true'; do :; done
        {palms.program} run --json -c 'seq 120000 >notes.txt'""", "--mount")
    assert reply.record["status"] == "SUCCESS"
    assert warns(reply.record, "not cover"), reply


def test_a_file_over_the_limit_gives_a_warning(repo):
    repo.warm()
    record = repo.run("head -c 2000000 /dev/zero >big")
    assert warns(record, "big: it is over 1 MiB")
    assert record["changed_files"]["paths"] == ["big"]


def test_it_runs_nothing_of_the_repository_and_writes_nothing_there(palms, repo):
    repo.write("a.txt")
    repo.write(".gitattributes", "* filter=spy\n")
    repo.commit()
    spy = f"touch {palms.scratch}/ran; cat"
    repo.shell(f"for key in filter.spy.clean filter.spy.smudge core.fsmonitor; do "
               f"git config $key '{spy}'; done; touch a.txt")

    def git_folder():
        paths = [repo / ".git", *repo.folder.glob(".git/*")]
        return {path: path.stat().st_mtime_ns for path in paths}

    before = git_folder()
    repo.warm()
    assert repo.changed("echo a >>a.txt; echo b >b.txt") == ["a.txt", "b.txt"]
    assert git_folder() == before and not (palms.scratch / "ran").exists()

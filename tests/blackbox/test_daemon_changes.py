"""`changed_files`: what the daemon sees of a workspace, and what it leaves out."""

import signal

import pytest

from support import eventually, send
from watched import Watched, conflicts, repo_fixture  # noqa: F401


def test_writes_creations_and_deletions_count_and_nothing_else_does(repo):
    for name in ("written", "removed", "touched", "rewritten", "before"):
        repo.write(name)
    repo.commit()
    repo.warm()
    repo.write("before", "changed just before the run")
    script = ("echo a >>written; rm removed; touch touched; cp touched rewritten;"
              "echo a >':odd *\nname'; ln -s written link; echo a >passing; rm passing")
    assert repo.changed(script) == [":odd *\nname", "link", "removed", "written"]
    assert repo.changed("true") == []


def test_the_list_is_capped(repo):
    repo.warm()
    changed = repo.run("touch f{100..299}")["changed_files"]
    assert changed == {"count": 200, "paths": [f"f{number}" for number in range(100, 120)]}


def test_the_end_is_seen_when_nobody_waits(palms, repo):
    repo.warm()
    finish = repo.hold(then="echo a >during")
    finish.gate.open()
    eventually(lambda: repo.standing()["runs"] == 0)
    repo.write("after")
    palms("daemon", "stop")
    for record in (palms.list()[0], finish()):
        assert record["changed_files"]["paths"] == ["during"] and "warnings" not in record


def test_time_in_a_queue_does_not_count(palms, repo):
    repo.warm()
    first = repo.hold("", "", "--queue", "q")
    second = palms.start("echo a >own", "--queue", "q")
    repo.write("meanwhile")
    repo.catch_up()
    first()
    assert palms.wait(second).record["changed_files"]["paths"] == ["own"]


def test_new_and_moved_trees_are_followed(palms, repo):
    (palms.scratch / "tree/sub").mkdir(parents=True)
    (palms.scratch / "tree/sub/old").write_text("old")
    repo.warm()
    assert repo.changed("mkdir -p a/b/c; echo 1 >a/b/c/f") == ["a/b/c/f"]
    assert repo.changed(f"mv {palms.scratch}/tree z") == ["z/sub/old"]
    assert repo.changed("mv z y") == ["y/sub/old", "z/sub/old"]
    assert repo.changed("echo 2 >y/sub/old") == ["y/sub/old"]
    assert repo.changed("rm -r y; ln -s a y") == ["y", "y/sub/old"]
    assert repo.changed("rm -r a; mkdir -p a/b; echo 3 >a/b/c") == ["a/b/c", "a/b/c/f"]
    assert repo.changed("echo 4 >a/b/c") == ["a/b/c"]


def test_ignore_rules_are_gits_and_follow_their_changes(repo):
    repo.write(".gitignore", "*.log\nout/\n")
    for name in ("logs/a.log", "out/kept", "out/junk", "notes"):
        repo.write(name)
    repo.shell("git add -f out/kept")
    repo.warm()
    touch_all = "for f in logs/a.log logs/b.txt out/kept out/junk notes; do echo a >>$f; done"
    assert repo.changed(touch_all) == ["logs/b.txt", "notes", "out/kept"]
    repo.write(".gitignore", "notes\n")
    repo.write(".git/info/exclude", "*.txt\n")
    assert repo.changed(touch_all) == ["logs/a.log", "out/junk", "out/kept"]


def test_a_worktree_a_submodule_and_a_nested_repository(palms, repo):
    repo.write("a.txt")
    repo.commit()
    repo.shell(f"git worktree add -q {palms.scratch}/linked; git init -q nested;"
               "echo '*.tmp' >nested/.git/info/exclude;"
               "git -c protocol.file.allow=always submodule add -q ./ module")
    repo.warm()
    script = "echo a | tee -a module/a.txt nested/b.txt nested/c.tmp"
    assert repo.changed(script) == ["module/a.txt", "nested/b.txt"]
    linked = Watched(palms, palms.scratch / "linked")
    linked.warm()
    assert linked.changed("echo a >>a.txt") == ["a.txt"]


def test_a_workspace_that_is_made_anew(repo):
    repo.write("old")
    repo.warm()
    repo.shell('here=$PWD; cd ..; rm -rf "$here"; git init -q "$here"')
    repo.warm()
    assert repo.changed("echo a >new") == ["new"]


def test_a_state_folder_inside_the_workspace_is_left_out(palms, repo):
    palms.env["PALMS_HOME"] = str(repo / "state")
    repo.warm()
    assert repo.changed("echo a >new") == ["new"]


@pytest.mark.linux
def test_an_overflow_is_followed_by_a_rescan(palms, repo):
    repo.write(".gitignore", "*.o\n")
    repo.write("sub/a.txt")
    repo.warm()
    finish = repo.hold()
    daemon = repo.daemon()
    send(daemon, signal.SIGSTOP)
    eventually(lambda: daemon.status() == "stopped")
    with open("/proc/sys/fs/inotify/max_queued_events") as limit:
        for number in range(int(limit.read()) + 1):
            (repo / f"{number % 2}.o").touch()
    repo.write("sub/a.txt", "its report was dropped")
    send(daemon, signal.SIGCONT)
    assert finish()["changed_files"]["paths"] == ["sub/a.txt"]


def test_ignored_output_causes_no_growth(palms, repo):
    repo.write(".gitignore", "build/\n*.o\n")
    repo.warm()
    before = repo.standing()
    record = repo.run("mkdir -p build/{1..50}; for d in build/*; do (cd $d; touch {1..1000}); done;"
                      "touch {1..500}.o")
    assert not {"changed_files", "warnings", "conflicts"} & set(record), record
    assert repo.standing() == before
    assert len(list((palms.state / "daemon").rglob("*"))) < 10


def test_edits_beside_a_server_cause_no_conflict_and_no_growth(palms, repo):
    repo.write("a.txt")
    repo.warm()
    server = repo.hold("", "", "--until-stopped")
    for turn in range(12):
        repo.write("a.txt", f"version {turn % 2}\n")
        repo.write(f"swap-{turn}")
        repo.catch_up()
        (repo / f"swap-{turn}").unlink()
    record = palms.stop(server.run_id).record
    assert conflicts(record) == [] and record["changed_files"]["paths"] == ["a.txt"]
    assert repo.standing()["files"] == 1

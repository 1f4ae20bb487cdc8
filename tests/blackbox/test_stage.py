"""The stage: what the copy holds, what the record says, and when writes reach the workspace."""

import os
import signal

import pytest
from mcp_client import Server, body_of
from stage_support import TEXT, conflicts, resolve, run_folder, shell, staged, tree, write
from support import assert_event, gone, send

EDITED = TEXT.replace("line 9", "edited")
REWRITE = "sed -i 's/line 2/staged/' a.txt"
REWRITTEN = TEXT.replace("line 2", "staged")
STAGE = {"mode": "stage"}


@pytest.fixture(autouse=True)
def file(palms):
    write(palms.workspace, {"a.txt": TEXT})
    return palms.workspace / "a.txt"


def held(palms, before, after="true", **guard):
    gate = palms.gate()
    id = palms.start({"script": f"{before}; {gate.script}; {after}", "guard": {**STAGE, **guard}})
    gate.reached()
    return id, gate


def test_writes_wait_until_they_are_applied(palms, file):
    write(palms.workspace, {"old.txt": "old\n", "same.txt": "same\n"})
    before = tree(palms.workspace)
    record = staged(palms, f"{REWRITE}; rm old.txt; mkdir gen; echo new > gen/b; touch same.txt")
    assert tree(palms.workspace) == before
    assert record["staged"] == {"count": 3, "paths": ["a.txt", "gen/b", "old.txt"]}
    assert record["next"] == f"palms resolve {record['run_id']} apply"
    assert "3 staged writes" in record["summary"] and "warnings" not in record
    assert not list(run_folder(palms, record).rglob("same.txt"))

    diff = palms("resolve", record["run_id"], "diff").out
    assert all(part in diff for part in ("-line 2\n+staged\n", "+++ b/gen/b\n", "-old\n"))
    assert tree(palms.workspace) == before

    reply = resolve(palms, record, "apply")
    assert reply.code == 0 and not {"staged", "next", "conflicts"} & set(reply.record)
    assert file.read_text() == REWRITTEN
    assert sorted(tree(palms.workspace)) == ["a.txt", "gen", "gen/b", "same.txt"]
    assert not (run_folder(palms, record) / "stage").exists()
    assert resolve(palms, record, "apply").code == 0


def test_a_run_that_changes_nothing_leaves_no_stage(palms):
    record = staged(palms, "cat a.txt")
    assert "line 10" in record["output"] and not {"staged", "next"} & set(record)
    assert not (run_folder(palms, record) / "stage").exists()


def test_discard_frees_the_stage(palms, file):
    record = staged(palms, REWRITE)
    assert resolve(palms, record, "discard").code == 0
    assert file.read_text() == TEXT and "staged" not in palms.show(record["run_id"])
    assert not (run_folder(palms, record) / "stage").exists()


def test_paths_choose_what_is_applied_or_discarded(palms, file):
    record = staged(palms, f"{REWRITE}; mkdir -p x/y z; echo 1 > x/y/1; echo 2 > x/2; echo 3 > z/3")
    assert "no write to b.txt" in resolve(palms, record, "apply", "b.txt").error["message"]
    for _ in range(2):
        assert resolve(palms, record, "apply", "x/y/").record["staged"]["count"] == 3
    resolve(palms, record, "discard", "2", "../z/3", cwd=palms.workspace / "x")
    assert resolve(palms, record, "apply", file).code == 0
    assert sorted(tree(palms.workspace)) == ["a.txt", "x", "x/y", "x/y/1"]
    assert not (run_folder(palms, record) / "stage").exists()


@pytest.mark.parametrize("apply", ["ack", "auto"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_an_edit_made_meanwhile_is_merged(palms, file, apply, end):
    write(palms.workspace, {"a.txt": TEXT.replace("\n", end)})
    id, gate = held(palms, "cp a.txt b", f"mv b a.txt; {REWRITE}", apply=apply)
    assert "may still write" in palms.json("resolve", id, "apply").error["message"]
    edited = EDITED.replace("\n", end).encode()
    file.write_bytes(edited)
    gate.open()
    record = palms.wait(id).record
    assert_event(record, "SUCCESS", conflicts=None)
    if apply == "ack":
        assert resolve(palms, record, "apply").code == 0
    else:
        assert "applied 1 staged write: a.txt" in record["summary"] and "staged" not in record
    assert file.read_bytes() == edited.replace(b"line 2", b"staged")
    assert (run_folder(palms, record) / "replaced/a.txt").read_bytes() == edited


def test_auto_applies_nothing_after_a_failure(palms, file):
    record = staged(palms, f"{REWRITE}; exit 3", status="FAILURE", apply="auto")
    assert file.read_text() == TEXT and record["staged"]["count"] == 1
    assert record["next"].endswith("diff")


def test_auto_applies_nothing_when_one_file_conflicts(palms, file):
    id, gate = held(palms, f"{REWRITE}; echo new > 0.txt", apply="auto")
    file.write_text(TEXT.replace("line 2", "mine"))
    before = tree(palms.workspace)
    gate.open()
    record = palms.wait(id).record
    assert tree(palms.workspace) == before
    assert conflicts(record) == ["a.txt"] and record["staged"]["count"] == 2
    assert record["summary"].startswith("Conflict") and "line 2" in record["summary"]


@pytest.mark.parametrize("action, kept", [("keep-edit", "mine"), ("keep-task", "staged")])
def test_a_conflict_holds_up_only_its_own_file(palms, file, action, kept):
    record = staged(palms, f"{REWRITE}; echo 1 > b.txt; echo 2 > c.txt")
    file.write_text(TEXT.replace("line 2", "mine"))
    reply = resolve(palms, record, "apply", "a.txt", "b.txt")
    assert reply.code == 1 and conflicts(reply.record) == ["a.txt"]
    assert "mine" in file.read_text() and (palms.workspace / "b.txt").exists()
    reply = resolve(palms, record, action)
    assert reply.code == 0 and reply.record["staged"]["paths"] == ["c.txt"]
    assert file.read_text() == TEXT.replace("line 2", kept)


def test_a_conflict_follows_the_workspace(palms, file):
    record = staged(palms, REWRITE)
    file.write_bytes(b"\0binary")
    assert conflicts(palms.show(record["run_id"])) == ["a.txt"]
    file.write_text(EDITED)
    assert conflicts(palms.show(record["run_id"])) == []


def test_history_has_the_version_that_apply_replaced(palms):
    resolve(palms, staged(palms, REWRITE), "apply")
    versions = palms.json("history", "a.txt").records
    texts = [palms("history", "a.txt", "--print", version["version"]).out for version in versions]
    assert TEXT in texts


def test_the_mcp_tools_stage_and_apply(palms, file):
    server = Server(palms)

    def call(tool, **arguments):
        return body_of(server.result_of(server.begin(tool, None, **arguments)))

    record = call("spawn_task", script=REWRITE, guard=STAGE)
    assert record["next"] == f'resolve_writes {{"id":"{record["run_id"]}","action":"apply"}}'
    assert "+staged" in call("resolve_writes", id=record["run_id"], action="diff")["diff"]
    call("resolve_writes", id=record["run_id"], action="apply")
    assert file.read_text() == REWRITTEN


@pytest.mark.parametrize("repository", [True, False])
def test_ignored_paths_are_absent_and_their_writes_are_not_staged(palms, repository):
    write(palms.workspace, {".gitignore": "\ufeffbuild/\r\n*.log\r\n!keep.log\r\n", "build/x": "",
                            "a.log": "", "keep.log": "", "sub/.gitignore": "/y", "sub/y": ""})
    (palms.workspace / "empty").mkdir()
    if repository:
        shell(palms, "git init -q")
    record = staged(palms, "find . -mindepth 1 | sort | xargs; mkdir build; touch build/z sub/y")
    assert "./.gitignore ./a.txt ./empty ./keep.log ./sub ./sub/.gitignore\n" in (
        record["output"] + "\n")
    assert "staged" not in record and "build, sub/y" in record["warnings"][0]


def test_tracked_files_are_copied_and_gits_other_exclusions_count(palms):
    write(palms.workspace, {".gitignore": "out/", "out/tracked": "1", "out/other": "", "local": "",
                            "global": ""})
    write(palms.home, {".config/git/ignore": "global"})
    shell(palms, "git init -q; git add -f out/tracked; echo local >> .git/info/exclude")
    record = staged(palms, "for x in out/other local global .git; do test ! -e $x; done; "
                           "echo 2 >> out/tracked")
    assert record["staged"]["paths"] == ["out/tracked"]


@pytest.mark.parametrize("repository", [True, False])
def test_shared_paths_are_linked_and_unguarded(palms, repository):
    write(palms.workspace, {"deps/cache/x": "shared\n"})
    if repository:
        shell(palms, "git init -q; echo deps/ > .gitignore")
    record = staged(palms, "cp deps/cache/x deps/cache/y", share=["deps/cache/", "missing"])
    assert (palms.workspace / "deps/cache/y").read_text() == "shared\n" and "staged" not in record
    assert record["warnings"] == ["guard.share: missing does not exist, so it is not shared"]


@pytest.mark.parametrize("share, cause", [("a.txt", "not ignored"), ("../scratch", "not inside"),
                                          (".", "not inside")])
def test_a_share_that_would_undo_the_stage_is_refused(palms, share, cause):
    shell(palms, "git init -q")
    reply = palms.run({"script": "true", "guard": {**STAGE, "share": share}})
    assert cause in reply.error["message"]


def test_a_cwd_in_a_subfolder_is_that_folder_of_the_copy(palms, file):
    shell(palms, "git init -q; mkdir sub")
    record = staged(palms, 'echo 1 > "$PWD/b"; echo 2 >> ../a.txt', cwd=palms.workspace / "sub")
    assert record["staged"]["paths"] == ["a.txt", "sub/b"] and file.read_text() == TEXT
    assert palms.show(record["run_id"])["cwd"] == str(palms.workspace / "sub")


def test_links_lead_into_the_copy_and_never_back(palms, file):
    write(palms.scratch, {"outside": "far\n"})
    shell(palms, 'ln -s "$PWD/a.txt" absolute; ln -s ../workspace/a.txt around; ln -s "$PWD" root; '
                 'ln -s a.txt plain; ln -s ../scratch/outside out')
    before = tree(palms.workspace)
    record = staged(palms, "for x in absolute around plain root/a.txt; do echo x >> $x; done; "
                           'grep -q far out; ln -s "$PWD/a.txt" made')
    assert tree(palms.workspace) == before and record["staged"]["paths"] == ["a.txt", "made"]
    resolve(palms, record, "apply")
    assert file.read_text() == TEXT + "x\n" * 4
    assert os.readlink(palms.workspace / "made") == str(file)


def test_a_command_that_names_the_workspace_is_warned(palms, file):
    assert "absolute path" in staged(palms, f"cat {file}")["warnings"][0]
    assert "warnings" not in staged(palms, f"echo {palms.workspace}-other")


def test_a_state_folder_inside_the_workspace_is_not_copied(palms):
    shell(palms, "git init -q")
    task = {"script": "test ! -e state && ! git rev-parse --git-dir", "guard": STAGE}
    assert_event(palms.run(task, env={"PALMS_HOME": palms.workspace / "state"}).record, "SUCCESS")


def test_a_workspace_over_the_limits_is_refused_before_anything_starts(palms, file):
    task = {"script": f"touch {palms.scratch}/ran", "guard": STAGE}
    os.truncate(file, (1 << 30) + 1)
    assert "1 GiB" in palms.run(task).error["message"]
    os.truncate(file, 0)
    for number in range(20000):
        os.link(file, palms.workspace / str(number))
    assert "20,000 files" in palms.run(task).error["message"]
    assert not (palms.scratch / "ran").exists() and palms.list("--all") == []


def test_a_queued_runs_copy_is_taken_when_it_starts(palms, file):
    ahead = palms.hold("--queue", "q")
    id = palms.start({"script": "grep edited a.txt", "queue": "q", "guard": STAGE})
    file.write_text(EDITED)
    ahead.gate.open()
    assert_event(palms.ended(id), "SUCCESS")


def test_the_writes_of_a_lost_run_can_still_be_applied(palms, file):
    gate = palms.gate()
    id = palms.start({"script": f"{REWRITE}; exec {gate.script}", "guard": STAGE})
    keeper = palms.keeper_of(gate.reached())
    send(keeper, signal.SIGKILL)
    gone(keeper)
    assert "may still write" in palms.json("resolve", id, "apply").error["message"]
    palms.stop(id)
    record = palms.show(id)
    assert_event(record, "LOST", staged={"count": 1, "paths": ["a.txt"]})
    assert resolve(palms, record, "apply").code == 0 and file.read_text() == REWRITTEN


def test_a_stop_during_a_large_copy_starts_no_command(palms):
    shell(palms, "git init -q")
    write(palms.workspace, {f"file{number}": "" for number in range(1500)})
    ahead, survey = palms.hold(), palms.gate()
    id = palms.start({"script": "true", "guard": STAGE, "after": [ahead.id]},
                     env={"PATH": f"{palms.scratch}:{palms.env['PATH']}"})
    git = palms.scratch / "git"
    git.write_text(f"#!/bin/sh\n{survey.script}\nPATH=${{PATH#*:}} exec git \"$@\"\n")
    git.chmod(0o755)
    ahead.gate.open()
    survey.reached()
    stop = palms.background("stop", "--json", id)
    stop.until_it_waits()
    survey.open()
    record = stop.finish().record
    assert (record["status"], record["exit_code"]) == ("TERMINATED", None)
    assert not (run_folder(palms, record) / "stage").exists()


def test_start_returns_only_once_a_large_copy_is_complete(palms):
    write(palms.workspace, {f"file{number}": "" for number in range(500)})
    task = {"script": palms.gate().script, "guard": STAGE,
            "output_policy": {"stream_to_agent": True}}
    server = Server(palms)
    call = server.begin("spawn_task", meta={"progressToken": 1}, wait_ms=0, **task)
    assert body_of(server.result_of(call))["status"] == "RUNNING"


def test_cleaning_spares_a_stage_until_it_is_settled(palms):
    record = staged(palms, REWRITE)
    assert palms("clean").code == 0
    assert palms.show(record["run_id"])["staged"]["count"] == 1
    resolve(palms, record, "discard")
    palms("clean")
    assert not run_folder(palms, record).exists()


def test_half_of_a_move_is_not_applied_unasked(palms):
    (palms.workspace / ".gitignore").write_text("*.bak\n")
    (palms.workspace / "notes.txt").write_text("mine")
    record = palms.run("mv notes.txt notes.bak", "--guard-mode", "stage",
                       "--guard-apply", "auto").record
    assert (palms.workspace / "notes.txt").read_text() == "mine"
    assert record["staged"]["paths"] == ["notes.txt"]


def test_a_shared_path_that_the_command_replaces_is_warned_of(palms):
    (palms.workspace / ".gitignore").write_text("dist/\n")
    (palms.workspace / "dist").mkdir()
    record = palms.run("rm dist; mkdir dist; echo new >dist/o", "--guard-mode", "stage",
                       "--guard-share", "dist").record
    assert "dropped: dist" in " ".join(record["warnings"])

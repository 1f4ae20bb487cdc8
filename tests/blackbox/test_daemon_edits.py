"""Stale writes over edits that no hook saw."""

import pytest

from hook_client import Agent
from support import eventually, told
from watched import SOURCE, conflicts, repo_fixture  # noqa: F401

BOTH = SOURCE.replace("line 2\n", "TASK\n").replace("line 18", "EDIT")
IN_PLACE = "cat {copy} >{file}"
BY_RENAME = "cp {copy} {file}.new; mv {file}.new {file}"


def prepare(repo, kind):
    """Makes a.py a file of that kind, and returns its line end."""
    ending = "\r\n" if "crlf" in kind else "\n"
    if kind == "autocrlf":
        repo.shell("git config core.autocrlf true")
    if kind == "filtered":
        repo.write(".gitattributes", "*.py filter=case\n")
        repo.shell("git config filter.case.clean 'tr a-z A-Z'")
    # A hidden folder gets no copy ahead of git's answer, so a clean file's past is its blob.
    repo.write(".src/a.py", "older\n" if kind == "dirty" else SOURCE.replace("\n", ending))
    if kind != "untracked":
        repo.commit()
    if kind == "dirty":
        repo.write(".src/a.py")
    return ending


@pytest.mark.parametrize("kind, write", [
    ("clean", IN_PLACE), ("clean", BY_RENAME), ("dirty", IN_PLACE), ("untracked", BY_RENAME),
    ("crlf", IN_PLACE), ("autocrlf", IN_PLACE), ("filtered", IN_PLACE)])
def test_an_overwritten_edit_is_repaired(repo, kind, write):
    ending = prepare(repo, kind)
    repo.warm()
    finish = repo.stale_writer(".src/a.py", write)
    repo.edit(".src/a.py")
    assert conflicts(finish()) == [(".src/a.py", "repaired")]
    assert (repo / ".src/a.py").read_bytes() == BOTH.replace("\n", ending).encode()


def test_a_run_may_take_back_its_own_change(palms, repo):
    repo.write("a.py")
    repo.commit()
    repo.warm()
    finish = repo.hold("sed -i 's/line 5/mutant/' a.py",
                       "sed -i 's/mutant/line 5/; s/line 9/mutant/' a.py")
    repo.catch_up()
    assert conflicts(finish()) == []
    assert (repo / "a.py").read_text() == SOURCE.replace("line 9", "mutant")


def test_a_process_that_a_run_has_left_is_watched(palms, repo):
    repo.write("a.py")
    repo.commit()
    repo.warm()
    gate = palms.gate()
    repo.run(f"(x=$(sed 's/line 2$/TASK/' a.py); {gate.script}; echo \"$x\" >a.py) &",
             "--leftovers", "keep")
    gate.reached()
    repo.edit("a.py")
    gate.open()
    eventually(lambda: (repo / "a.py").read_text() == BOTH)


def test_an_edit_whose_first_hook_was_missed_is_left_to_the_daemon(palms, repo):
    repo.write("a.py")
    repo.warm()
    finish, agent, daemon = repo.stale_writer("a.py"), Agent(palms), repo.daemon()
    daemon.suspend()
    repo.write("a.py", SOURCE.replace("line 18", "EDIT"))
    agent.hook("after", **agent.edit_tool(repo / "a.py"))
    daemon.resume()
    repo.catch_up()
    assert conflicts(finish()) == [("a.py", "repaired")]


def test_a_generator_that_empties_its_output_first_loses_no_edit(repo):
    repo.write("a.py")
    repo.commit()
    repo.warm()
    finish = repo.hold("exec >a.py", "seq -f 'line %g' 21")
    repo.catch_up()
    assert conflicts(finish()) == []


def test_a_version_is_kept_unasked_and_the_caller_is_told_while_the_run_is_live(palms, repo):
    repo.write("a.py")
    repo.warm()
    later = palms.gate()
    finish = repo.stale_writer("a.py", f"{IN_PLACE}; {later.script}")
    repo.shell("sed -i 's/line 18/EDIT/' a.py")
    eventually(lambda: len(palms.json("history", "a.py").records) > 1)
    finish.gate.open()
    assert told(eventually(palms.events)) == [("conflict", finish.run_id)]


def test_an_edit_before_the_baseline_is_judged_against_the_index(palms, repo):
    prepare(repo, "clean")
    slow = palms.gate()
    wrapper = palms.scratch / "git"
    wrapper.write_text(f"#!/bin/sh\n{slow.script}\nPATH=${{PATH#*:}} exec git \"$@\"\n")
    wrapper.chmod(0o755)
    palms("daemon", "start", env={"PATH": f"{palms.scratch}:{palms.env['PATH']}"})
    finish = repo.stale_writer(".src/a.py")
    slow.reached()
    early = repo.run("echo a >early")
    assert "changed_files" not in early and "warnings" not in early
    repo.shell("sed -i 's/line 18/EDIT/' .src/a.py")
    slow.open()
    repo.warm()
    repo.catch_up()
    assert conflicts(finish()) == [(".src/a.py", "repaired")]
    assert (repo / ".src/a.py").read_text() == BOTH


@pytest.mark.parametrize("steps", [
    ["sed -i 's/line 5/first/' a.py", "sed -i 's/first/second/' a.py"],
    ["sed -i 's/line 5/call(one,two)/' a.py", r"sed -i 's/(one,two)/(\n  one, two\n)/' a.py"],
    ["git switch -qc work; sed -i 's/line 5/EDIT/' a.py", "git commit -qam edit",
     "git switch -q main"],
    ["echo a >scratch", "echo b >scratch", "rm scratch"],
], ids=["edited twice", "reflowed", "branch switched", "appeared and vanished"])
def test_ordinary_work_is_no_conflict(repo, steps):
    repo.write("a.py")
    repo.commit()
    repo.warm()
    finish = repo.hold(then="echo done >result")
    for step in steps:
        repo.shell(step)
        repo.catch_up()
    assert conflicts(finish()) == []

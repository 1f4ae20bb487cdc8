"""The journal, through hooks' payloads: lost edits are reported and repaired, and nothing else."""

import os
import random
import shlex
import subprocess

import pytest
from hook_client import CLIENTS, Agent
from support import assert_event, eventually, told
from support.shell_tool import ShellCall

BASE = b"".join(b"line %d = %d\n" % (number, number) for number in range(10))
OVERWRITTEN = [{"path": "a.py", "kind": "overwritten"}]


def edited(text):
    return text.replace(b"line 2 = 2", b"line 2 = edited")


def rewritten(text):
    return text.replace(b"line 3", b"LINE 3")


def edit(agent, path, content):
    """Returns what the agent is told afterwards. No content deletes the file."""
    call = agent.edit_tool(path)
    assert agent.hook("before", **call) is None
    path.unlink() if content is None else path.write_bytes(content)
    return agent.context("after", **call)


def git(palms, *words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words],
                   cwd=palms.workspace, env=palms.environment(), check=True, capture_output=True)


class Writer:
    """A run that reads a.py now, and writes its changed copy back when it is let go."""

    def __init__(self, palms, *flags, change="s/line 3/LINE 3/", write="cat {} > a.py",
                 caller="talk-1"):
        self.palms, self.gate = palms, palms.gate()
        copy = shlex.quote(str(palms.new_path("copy")))
        script = f"sed '{change}' a.py > {copy}; {self.gate.script}; {write.format(copy)}"
        self.id = palms.start(script, "--guard-writes=", *flags, caller=caller)
        self.gate.reached()

    def finish(self):
        self.gate.open()
        return self.palms.ended(self.id)


@pytest.fixture
def file(palms):
    path = palms.workspace / "a.py"
    path.write_bytes(BASE)
    return path


@pytest.fixture
def agent(palms):
    return Agent(palms)


@pytest.fixture
def conflicted(palms, agent, file):
    """The id of a run that has overwritten an edit."""
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    assert writer.finish()["conflicts"] == OVERWRITTEN
    return writer.id


@pytest.mark.parametrize("client, write, base, repository", [
    *[(client, "cat {} > a.py", BASE, False) for client in CLIENTS],
    ("claude", "mv {} a.py", BASE, True),
    ("claude", "cat {} > a.py", BASE.replace(b"\n", b"\r\n").rstrip(), True),
], ids=[*CLIENTS, "rename", "crlf"])
def test_a_stale_write_is_reported_and_merged(palms, file, client, write, base, repository):
    file.write_bytes(base)
    if repository:
        git(palms, "init")
    writer = Writer(palms, write=write)
    edit(Agent(palms, client), file, edited(base))
    event = writer.finish()
    assert_event(event, "SUCCESS", conflicts=OVERWRITTEN, next=f"palms resolve {writer.id} merge")
    assert event["summary"].startswith("Conflict: an edit of a.py was overwritten")
    assert palms.wait(writer.id).code == 1
    file.chmod(0o750)
    assert palms("resolve", writer.id, "merge").code == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (rewritten(edited(base)), 0o750)
    assert palms.wait(writer.id).code == 0


def test_a_deleted_file_is_a_lost_edit(palms, agent, file):
    writer = Writer(palms, write="rm a.py")
    edit(agent, file, edited(BASE))
    assert writer.finish()["conflicts"] == OVERWRITTEN
    assert palms("resolve", writer.id, "merge").code == 1 and not file.exists()
    assert palms("resolve", writer.id, "keep-edit", "a.py").code == 0
    assert file.read_bytes() == edited(BASE)


def test_an_emptied_file_is_a_lost_edit(palms, agent, file):
    writer = Writer(palms, write=": > a.py")
    edit(agent, file, BASE.replace(b"= 2", b"= 5"))
    assert writer.finish()["conflicts"] == OVERWRITTEN


def test_a_half_written_file_is_not_taken_for_the_edit(palms, agent, file):
    pauses = [palms.gate(), palms.gate()]
    writer = Writer(palms, write=f"({pauses[0].script}; head -1 {{0}}; {pauses[1].script};"
                                 " tail -n +2 {0}) > a.py")
    change = BASE.replace(b"= 2", b"= 5")
    edit(agent, file, change)
    writer.gate.open()
    for pause in pauses:
        pause.reached()
        assert agent.context() == ""
        pause.open()
    assert writer.finish()["conflicts"] == OVERWRITTEN
    assert palms("resolve", writer.id, "merge").code == 0
    assert file.read_bytes() == rewritten(change)


def test_a_deletion_is_an_edit_that_can_be_lost(palms, agent, file):
    writer = Writer(palms)
    edit(agent, file, None)
    assert writer.finish()["conflicts"] == OVERWRITTEN
    assert palms("resolve", writer.id, "keep-edit").code == 0 and not file.exists()


@pytest.mark.parametrize("base, change, why", [
    (BASE, "s/line 2/LINE 2/", "both changed line 3"),
    (b"\0\xff\n" + BASE, "s/line 7/LINE 7/", "binary"),
], ids=["same line", "binary"])
def test_what_collides_is_left_alone_and_both_versions_can_be_had(
        palms, agent, file, base, change, why):
    file.write_bytes(base)
    writer = Writer(palms, change=change)
    edit(agent, file, edited(base))
    writer.finish()
    written = file.read_bytes()
    reply = palms("resolve", writer.id, "merge")
    assert (reply.code, why in reply.out, file.read_bytes()) == (1, True, written)
    numbers = [entry["version"] for entry in palms.json("history", "a.py").records]
    kept = [palms("history", "a.py", "--print", number).stdout for number in numbers]
    assert kept == [written, edited(base), base]
    assert palms("resolve", writer.id, "keep-task").code == 0 and file.read_bytes() == written
    assert palms("history", "a.py", "--restore", numbers[1]).code == 0
    assert file.read_bytes() == edited(base)


def test_an_edit_that_a_run_replaces_with_other_words_is_suspected(palms, agent, file):
    writer = Writer(palms, change="s/= 2/= 8/")
    edit(agent, file, BASE.replace(b"= 2", b"= 5"))
    assert writer.finish()["conflicts"] == [{"path": "a.py", "kind": "suspected"}]
    assert "both changed line 3" in palms("resolve", writer.id, "merge").out


@pytest.mark.parametrize("client", CLIENTS)
def test_a_plain_shell_write_is_followed_without_a_repository(palms, file, client):
    agent, writer = Agent(palms, client), Writer(palms, caller="starter")
    agent.shell("sed -i 's/= 2/= edited/' a.py")
    assert writer.finish()["conflicts"] == [{"path": "a.py", "kind": "suspected"}]
    assert writer.id in agent.context()
    assert palms("resolve", writer.id, "merge").code == 0
    assert file.read_bytes() == rewritten(edited(BASE))


def test_a_shell_call_dates_a_result_only_by_the_files_that_it_changed(palms, agent, file):
    git(palms, "init")
    (palms.workspace / ".gitignore").write_text("*.log\n")
    (palms.workspace / "same.py").write_bytes(BASE)
    writer = Writer(palms, write="true")
    agent.shell("sed -i 's/= 2/= edited/' a.py; sed -i s/absent/x/ same.py; echo a >build.log")
    assert writer.finish()["warnings"] == [
        "its result may be out of date: the agent edited a.py while it ran"]


def test_ordinary_editing_is_no_conflict(palms, agent, file):
    git(palms, "init", "-b", "main")
    git(palms, "add", ".")
    git(palms, "commit", "-m", "first")
    writer = Writer(palms, write="true")
    for content in (edited(BASE), BASE.replace(b"= 2", b"= again"), BASE, edited(BASE)):
        assert edit(agent, file, content) == ""
    file.write_bytes(edited(BASE).replace(b" = ", b" =\n    "))
    assert agent.context() == ""
    git(palms, "checkout", "-b", "other")
    git(palms, "commit", "-am", "second")
    git(palms, "checkout", "main")
    event = writer.finish()
    assert "conflicts" not in event
    assert "its result may be out of date: the agent edited a.py while it ran" in event["warnings"]


def test_a_shell_call_that_could_have_written_makes_it_suspected(palms, agent, file):
    writer = Writer(palms, write="true")
    edit(agent, file, edited(BASE))
    agent.shell("sed -i s/edited/2/ a.py")
    assert writer.finish()["conflicts"] == [{"path": "a.py", "kind": "suspected"}]
    assert palms.wait(writer.id).code == 0


@pytest.mark.parametrize("second_hook", [None, "PostToolUseFailure"])
def test_an_edit_that_was_not_made_hides_no_stale_write(palms, agent, file, second_hook):
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    call = agent.edit_tool(file)
    agent.hook("before", **call)
    writer.gate.open()
    eventually(lambda: file.read_bytes() == rewritten(BASE))
    if second_hook:
        agent.hook("after", **call, hook_event_name=second_hook)
    assert writer.finish()["conflicts"] == OVERWRITTEN


def test_the_caller_and_the_editor_are_each_told_once_while_it_runs(palms, agent, file):
    writer = Writer(palms, write="cat {} > a.py; " + palms.gate().script, caller="starter")
    edit(agent, file, edited(BASE))
    waiting = palms.background("wait", "--json", writer.id, caller="starter")
    waiting.until_it_waits()
    writer.gate.open()
    eventually(lambda: file.read_bytes() == rewritten(BASE))
    assert f'resolve_writes {{"id":"{writer.id}","action":"merge"}}' in agent.context()
    assert told(waiting.finish().record["notices"]) == [("conflict", writer.id)]
    assert (agent.context(), palms.events(caller="starter")) == ("", [])


def test_a_conflict_blocks_one_stop_is_recalled_and_outlives_cleaning(palms, agent, conflicted):
    assert "a.py" in agent.hook("stop")["reason"]
    assert agent.hook("stop") is None
    assert palms("clean", "--older-than", "0").code == 0
    assert "Conflict in a.py" in agent.context("start")
    assert palms("resolve", conflicted, "merge").code == 0


def test_a_conflict_closes_when_the_edit_is_back(palms, agent, file, conflicted):
    assert "Conflict" not in edit(agent, file, edited(file.read_bytes()))
    assert "conflicts" not in palms.show(conflicted)


def test_a_run_of_the_shell_prefix_is_guarded(palms, agent, file):
    gate = palms.gate()
    call = ShellCall(palms, f"f=a; x=$(cat $f.py); {gate.script}; echo \"$x\" > $f.py",
                     caller=agent.conversation)
    gate.reached()
    edit(agent, file, edited(BASE))
    gate.open()
    assert call.finish().code == 0
    assert "an edit of a.py was overwritten" in agent.context()


def test_a_diff_shows_a_file_name_as_plain_text(palms, agent, file):
    odd = palms.workspace / "x\x1b[2J\nSUCCESS.py"
    odd.write_bytes(BASE)
    writer = Writer(palms, write="cat {} > " + shlex.quote(odd.name))
    edit(agent, odd, edited(BASE))
    writer.finish()
    diff = palms("resolve", writer.id, "diff").out
    assert "x [2J SUCCESS.py" in diff and "\x1b" not in diff


def test_resolve_writes(agent, file, conflicted):
    server = agent.server()
    diff = server.body("resolve_writes", id=conflicted, action="diff")["diff"]
    assert "+line 2 = edited" in diff and "+LINE 3 = 3" in diff
    assert server.call("resolve_writes", id=conflicted, action="merge", paths="b.py")["isError"]
    assert "conflicts" not in server.body("resolve_writes", id=conflicted, action="merge")
    assert file.read_bytes() == rewritten(edited(BASE))


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give files away")
def test_a_repair_keeps_the_owner(palms, file, conflicted):
    os.chown(file, 1234, 5678)
    file.chmod(0o2755)
    assert palms("resolve", conflicted, "merge").code == 0
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode) == (1234, 5678, 0o102755)


def test_a_repair_follows_no_link(palms, file, conflicted):
    outside = palms.new_path("outside")
    file.rename(outside)
    file.symlink_to(outside)
    assert palms("resolve", conflicted, "keep-edit").code == 1
    assert file.is_symlink() and outside.read_bytes() == rewritten(BASE)


def test_with_the_guard_off_nothing_is_kept(palms, agent, file):
    writer = Writer(palms, "--guard-mode", "off")
    edit(agent, file, edited(BASE))
    assert_event(writer.finish(), "SUCCESS", conflicts=None, warnings=None)
    assert not (palms.state / "journal.db").exists()


def test_what_is_not_covered_is_a_warning(palms, agent, file):
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    for part in palms.state.glob("journal.db*"):
        part.write_bytes(b"damaged" * 1000)
    edit(agent, palms.workspace / "big.txt", b"x" * (2**20 + 1))
    warnings = "\n".join(writer.finish()["warnings"])
    assert "does not cover big.txt: it is over 1 MiB" in warnings
    assert "journal was damaged" in warnings


def test_editing_beside_a_server_keeps_a_bounded_history_and_no_ignored_file(palms, agent, file):
    git(palms, "init")
    (palms.workspace / ".gitignore").write_text(".env\n")
    server = Writer(palms, "--until-stopped", write="true")
    edit(agent, palms.workspace / ".env", b"KEY=1\n")
    for number in range(45):
        edit(agent, file, BASE.replace(b"= 2", b"= value%d" % number))
    assert palms.json("history", ".env").records == []
    assert len(palms.json("history", "a.py").records) <= 33
    assert "conflicts" not in server.finish()
    eventually(lambda: palms.show(server.id) and not (palms.state / "guarded").exists())


@pytest.mark.parametrize("seed", range(10))
def test_merging_restores_every_edit_after_any_interleaving(palms, agent, file, seed):
    chance = random.Random(seed)
    lines = chance.sample(range(10), 4)
    steps = [*lines, "first", "first", "second", "second"]
    chance.shuffle(steps)
    writers = {}
    for step in steps:
        if step in lines:
            edit(agent, file, file.read_bytes().replace(b"= %d\n" % step, b"= edit%d\n" % step))
        elif step in writers:
            writers[step].finish()
        else:
            writers[step] = Writer(palms, change="")
    for writer in writers.values():
        assert palms("resolve", writer.id, "merge").code == 0
    assert [line for line in lines if b"edit%d" % line not in file.read_bytes()] == []

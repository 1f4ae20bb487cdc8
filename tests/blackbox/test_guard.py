"""The journal, through hooks' payloads: a stale write is repaired, and what is meant is left."""

import fcntl
import json
import os
import random
import shlex
import shutil
import subprocess
import sys
import time

import pytest
from hook_client import CLIENTS, Agent
from support import assert_event, eventually, gone, told, windows
from support.programs import REPOSITORY
from support.shell_tool import ShellCall

BASE = b"".join(b"line %d = %d\n" % (number, number) for number in range(10))
REPAIRED = [{"path": "a.py", "kind": "repaired"}]
HELD = [{"path": "a.py", "kind": "held"}]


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
        self.id = palms.start(script, *flags, caller=caller)
        self.gate.reached()

    def finish(self):
        self.gate.open()
        return self.palms.ended(self.id)

    def lose_keeper(self):
        """Returns the shell, which runs on."""
        shell = self.palms.track(windows.Process(str(self.gate.reached().ppid())))
        self.palms.keeper_of(shell).kill()
        assert_event(self.palms.ended(self.id), "LOST")
        return shell


@pytest.fixture
def file(palms):
    path = palms.workspace / "a.py"
    path.write_bytes(BASE)
    return path


@pytest.fixture
def agent(palms):
    return Agent(palms)


@pytest.fixture
def held(palms, agent, file):
    """The id of a run whose stale write collided with an edit."""
    writer = Writer(palms, change="s/line 2/LINE 2/")
    edit(agent, file, edited(BASE))
    assert writer.finish()["conflicts"] == HELD
    return writer.id


def commit(palms):
    git(palms, "init", "-b", "main")
    git(palms, "add", ".")
    git(palms, "commit", "-m", "first")


def history(palms):
    return [palms("history", "a.py", "--print", entry["version"]).stdout
            for entry in palms.json("history", "a.py").records]


# Repairs


@pytest.mark.parametrize("client, write, base, repository", [
    *[(client, "cat {} > a.py", BASE, False) for client in CLIENTS],
    ("claude", "mv {} a.py", BASE, False),
    ("claude", "cp {} a.new; mv a.new a.py", BASE, True),
    ("claude", "cat {} > a.py", BASE.replace(b"\n", b"\r\n").rstrip(), True),
    ("claude", "cat {} > a.py", BASE + b"".join(b"%060d\n" % n for n in range(60000)), True),
], ids=[*CLIENTS, "prepared", "rename", "crlf", "several MiB"])
def test_a_stale_write_is_merged_before_the_event(palms, file, client, write, base, repository):
    file.write_bytes(base)
    if repository:
        commit(palms)
    writer, agent = Writer(palms, write=write), Agent(palms, client)
    edit(agent, file, edited(base))
    assert file.read_bytes() == edited(base)
    event = writer.finish()
    assert file.read_bytes() == rewritten(edited(base))
    assert_event(event, "SUCCESS", conflicts=REPAIRED, next=None)
    assert event["summary"].startswith("It wrote a stale copy over an edit of a.py")
    assert history(palms) == [rewritten(edited(base)), rewritten(base), edited(base), base]
    assert agent.context().count("a.py was repaired") == 1 and agent.context() == ""
    assert (palms.wait(writer.id).code, palms("resolve", writer.id, "merge").code) == (0, 0)
    assert file.read_bytes() == rewritten(edited(base))
    assert palms.show(writer.id)["conflicts"] == REPAIRED


PYTHON_WRITER = """import subprocess, sys
text = open("a.py").read().replace("line 3", "LINE 3")
subprocess.run(sys.argv[1], shell=True)
open("a.py", "w").write(text)
"""


@pytest.mark.parametrize("through_make", [False, True])
def test_a_python_script_is_a_stale_writer_too(palms, agent, file, through_make):
    gate = palms.gate()
    (palms.workspace / "fix.py").write_text(PYTHON_WRITER)
    command = shlex.join([sys.executable, "fix.py", gate.script])
    (palms.workspace / "Makefile").write_text(f"all:\n\t{command}\n\tseq 99999 > out\n")
    run = palms.start("make" if through_make else command)
    gate.reached()
    edit(agent, file, edited(BASE))
    gate.open()
    assert palms.ended(run)["conflicts"] == REPAIRED
    assert file.read_bytes() == rewritten(edited(BASE))


PRETTIER = REPOSITORY / "tests" / "sdk" / "node_modules" / ".bin" / "prettier"
# Prettier has read the file by the time that it calls a plugin.
SLOW_PLUGIN = """const { parsers } = require(%s);
exports.parsers = { babel: { ...parsers.babel, preprocess(text) {
  require("child_process").execSync(%s);
  return text;
} } };
"""


@pytest.mark.skipif(not (shutil.which("npm") and PRETTIER.exists()),
                    reason="needs Node.js, and `npm ci` in tests/sdk")
def test_prettier_behind_npm_is_a_stale_writer_too(palms, agent):
    gate, file = palms.gate(), palms.workspace / "a.js"
    file.write_text("const a   =   'one'\n\nconst limit = 1;\n")
    babel = PRETTIER.parents[1] / "prettier" / "plugins" / "babel.js"
    (palms.workspace / "slow.cjs").write_text(
        SLOW_PLUGIN % (json.dumps(str(babel)), json.dumps(gate.script)))
    (palms.workspace / "package.json").write_text(json.dumps(
        {"scripts": {"format": f"{PRETTIER} --plugin ./slow.cjs --write a.js"}}))
    commit(palms)
    run = palms.start(["npm", "run", "format"], env={"npm_config_update_notifier": "false"})
    gate.reached()
    edit(agent, file, file.read_bytes().replace(b"= 1", b"= 2"))
    file.read_bytes()
    gate.open()
    assert palms.ended(run)["conflicts"] == [{"path": "a.js", "kind": "repaired"}]
    assert file.read_text() == 'const a = "one";\n\nconst limit = 2;\n'


def test_the_edit_is_back_before_the_next_call_while_the_run_goes_on(palms, agent, file):
    later = palms.gate()
    writer = Writer(palms, write="cat {} > a.py; " + later.script, caller="starter")
    edit(agent, file, edited(BASE))
    waiting = palms.background("wait", "--json", writer.id, caller="starter")
    waiting.until_it_waits()
    writer.gate.open()
    later.reached()
    assert agent.hook("before", **agent.shell_tool("cat a.py")) is None
    assert file.read_bytes() == rewritten(edited(BASE))
    assert writer.id in agent.context()
    assert told(waiting.finish().record["notices"]) == [("conflict", writer.id)]
    assert (agent.context(), palms.events(caller="starter")) == ("", [])


@pytest.mark.parametrize("form", ["{}", "({}) >/dev/null 2>&1 &"], ids=["call", "ampersand"])
def test_a_run_of_the_shell_prefix_is_guarded(palms, agent, file, form):
    gate, later = palms.gate(), palms.gate()
    script = f"x=$(sed 's/line 3/LINE 3/' a.py); {gate.script}; echo \"$x\" > a.py; {later.script}"
    call = ShellCall(palms, form.format(script), caller=agent.conversation)
    gate.reached()
    if form.endswith("&"):
        call.finish()
    edit(agent, file, edited(BASE))
    gate.open()
    later.reached()
    later.open()
    assert call.finish().code == 0
    assert form.endswith("&") or file.read_bytes() == rewritten(edited(BASE))
    assert "a.py was repaired" in agent.context()
    assert file.read_bytes() == rewritten(edited(BASE))


def test_a_run_that_changed_to_another_repository(palms, agent, file):
    commit(palms)
    gate, copy = palms.gate(), palms.new_path("copy")
    run = palms.start(f"cd {palms.workspace}; sed 's/line 3/LINE 3/' a.py >{copy}; {gate.script};"
                      f"cat {copy} >a.py", cwd=palms.home, caller=agent.conversation)
    gate.reached()
    edit(agent, file, edited(BASE))
    gate.open()
    assert palms.ended(run)["conflicts"] == [{"path": str(file), "kind": "repaired"}]
    assert file.read_bytes() == rewritten(edited(BASE))


@pytest.mark.parametrize("ending", ["made", "refused", "failed"])
def test_a_stale_write_during_a_later_edits_permission_prompt(palms, agent, file, ending):
    later = palms.gate()
    writer = Writer(palms, write="cat {} > a.py; " + later.script)
    edit(agent, file, edited(BASE))
    call = agent.edit_tool(file)
    agent.hook("before", **call)
    writer.gate.open()
    later.reached()
    wanted = rewritten(edited(BASE))
    if ending == "made":
        file.write_bytes(file.read_bytes() + b"second\n")
        wanted += b"second\n"
        agent.hook("after", **call)
    if ending == "failed":
        agent.hook("after", **call, hook_event_name="PostToolUseFailure")
    later.open()
    assert writer.finish()["conflicts"] == REPAIRED and file.read_bytes() == wanted


@pytest.mark.linux
def test_a_half_written_file_is_left_until_it_is_whole(palms, agent, file):
    pauses = [palms.gate(), palms.gate()]
    writer = Writer(palms, write=f"({pauses[0].script}; head -4 {{0}}; {pauses[1].script};"
                                 " tail -n +5 {0}) > a.py")
    edit(agent, file, edited(BASE))
    writer.gate.open()
    for pause in pauses:
        pause.reached()
        assert agent.context() == ""
        pause.open()
    assert writer.finish()["conflicts"] == REPAIRED
    assert file.read_bytes() == rewritten(edited(BASE))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_plain_shell_write_is_an_edit_without_a_repository(palms, file, client):
    agent, writer = Agent(palms, client), Writer(palms, caller="starter")
    agent.shell("sed -i 's/= 2/= edited/' a.py")
    assert writer.finish()["conflicts"] == REPAIRED
    assert writer.id in agent.context()
    assert file.read_bytes() == rewritten(edited(BASE))


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can give files away")
def test_a_repair_keeps_the_owner_and_the_mode(palms, agent, file):
    os.chown(file, 1234, 5678)
    file.chmod(0o2755)
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    assert writer.finish()["conflicts"] == REPAIRED
    assert (file.stat().st_uid, file.stat().st_gid, file.stat().st_mode) == (1234, 5678, 0o102755)


def test_killing_palms_during_a_repair_leaves_the_old_file_or_the_new_one(palms, agent, file):
    base = BASE + b"".join(b"%060d\n" % number for number in range(30000))
    file.write_bytes(base)
    later = palms.gate()
    writer = Writer(palms, write="cat {} > a.py; " + later.script)
    edit(agent, file, edited(base))
    writer.gate.open()
    later.reached()
    repair = agent.begin_hook(agent.payload("prompt"))
    # It is killed as soon as the new file is seen beside the old one, if that is in time.
    while repair.running and len(os.listdir(palms.workspace)) == 1:
        pass
    repair.popen.kill()
    repair.finish()
    assert file.read_bytes() in (rewritten(base), rewritten(edited(base)))
    later.open()
    assert writer.finish()["conflicts"] == REPAIRED
    assert file.read_bytes() == rewritten(edited(base)) and os.listdir(palms.workspace) == ["a.py"]


@pytest.mark.parametrize("seed", range(8))
def test_every_edit_survives_any_interleaving(palms, agent, file, seed):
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
            writers[step] = Writer(palms, change="" if step == "first" else "1i top")
    assert [line for line in lines if b"edit%d" % line not in file.read_bytes()] == []


# Collisions


def test_where_they_collide_the_edit_stands(palms, file, held):
    assert file.read_bytes() == edited(BASE)
    assert palms.wait(held).code == 1
    reply = palms("resolve", held, "merge")
    assert (reply.code, "both changed line 3" in reply.out) == (1, True)
    assert history(palms) == [edited(BASE), BASE.replace(b"line 2", b"LINE 2"), edited(BASE), BASE]


@pytest.mark.parametrize("action, chosen", [("keep-edit", edited(BASE)),
                                            ("keep-task", BASE.replace(b"line 2", b"LINE 2"))])
def test_choosing_a_side_keeps_later_changes(palms, agent, file, held, action, chosen):
    edit(agent, file, file.read_bytes() + b"later\n")
    assert palms("resolve", held, action).code == 0
    assert file.read_bytes() == chosen + b"later\n"
    assert palms.wait(held).code == 0


@pytest.mark.parametrize("removal", ["rm a.py", ": >a.py"])
def test_a_run_that_removes_an_edited_file_says_how_to_get_it_back(palms, agent, file, removal):
    writer = Writer(palms, write=removal)
    edit(agent, file, edited(BASE))
    record = writer.finish()
    (warning,) = (text for text in record["warnings"] if "removed or emptied" in text)
    assert "conflicts" not in record
    assert palms(*shlex.split(warning.split("`")[1])[1:]).code == 0
    assert file.read_bytes() == edited(BASE)


@pytest.mark.parametrize("removal", ["rm a.py", "python3 -c 'import os; os.remove(\"a.py\")'"])
def test_the_agents_own_removal_gives_no_such_warning(palms, agent, file, removal):
    writer = Writer(palms, write="true")
    edit(agent, file, edited(BASE))
    agent.shell(removal)
    assert "removed or emptied" not in json.dumps(writer.finish()) and not file.exists()


def test_a_deletion_is_an_edit_that_stands(palms, agent, file):
    writer = Writer(palms)
    agent.shell("rm a.py")
    assert writer.finish()["conflicts"] == HELD and not file.exists()
    assert palms("resolve", writer.id, "keep-task").code == 0
    assert file.read_bytes() == rewritten(BASE)


@pytest.mark.linux
@pytest.mark.parametrize("read", [False, True])
def test_a_write_to_the_very_line_of_the_edit(palms, agent, file, read):
    if os.statvfs(file).f_flag & os.ST_NOATIME:
        pytest.skip("this file system does not note reads")
    writer = Writer(palms, change="s/= 2/= 8/")
    edit(agent, file, edited(BASE))
    if read:
        eventually(lambda: file.read_bytes() and file.stat().st_atime_ns > file.stat().st_mtime_ns)
    kind = "overwritten" if read else "held"
    assert writer.finish()["conflicts"] == [{"path": "a.py", "kind": kind}]
    assert f"Conflict in a.py ({kind})" in agent.context()
    assert (b"edited" in file.read_bytes()) != read
    edit(agent, file, file.read_bytes() + b"later\n")
    assert palms("resolve", writer.id, "keep-edit").code == 0
    assert file.read_bytes() == edited(BASE) + b"later\n"


def test_a_conflict_blocks_one_stop_is_recalled_and_outlives_cleaning(palms, agent, held):
    assert "a.py" in agent.hook("stop")["reason"]
    assert agent.hook("stop") is None
    assert palms("clean", "--older-than", "0").code == 0
    assert "Conflict in a.py" in agent.context("start")
    assert palms("resolve", held, "keep-task").code == 0


def test_a_conflict_closes_when_the_file_has_the_runs_change(palms, agent, file, held):
    assert "Conflict" not in edit(agent, file, BASE.replace(b"line 2", b"LINE 2"))
    assert "conflicts" not in palms.show(held)


def test_resolve_writes(agent, file, held):
    server = agent.server()
    diff = server.body("resolve_writes", id=held, action="diff")["diff"]
    assert "+line 2 = edited" in diff and "+LINE 2 = 2" in diff
    assert server.call("resolve_writes", id=held, action="merge", paths="b.py")["isError"]
    assert "conflicts" not in server.body("resolve_writes", id=held, action="keep-edit")
    assert file.read_bytes() == edited(BASE)


def test_resolving_follows_no_link(palms, file, held):
    outside = palms.new_path("outside")
    file.rename(outside)
    file.symlink_to(outside)
    assert palms("resolve", held, "keep-task").code == 1
    assert file.is_symlink() and outside.read_bytes() == edited(BASE)


# What is meant


@pytest.mark.parametrize("undo", ["git checkout -- a.py", "git stash -q", "git mv a.py b.py",
                                  "rm a.py", "sed -i 's/edited/2/; s/line 3/LINE 3/' a.py"])
@pytest.mark.parametrize("by_agent", [True, False], ids=["agent", "person"])
def test_an_undo_is_left_alone(palms, agent, file, undo, by_agent):
    commit(palms)
    git(palms, "config", "user.name", "t")
    git(palms, "config", "user.email", "t@example.org")
    idle = Writer(palms, write="echo done >result")
    edit(agent, file, edited(BASE))
    assert (agent.shell(undo) if by_agent else palms.spawn(["sh", "-c", undo]).finish()).code == 0
    assert agent.context() == ""
    assert "conflicts" not in idle.finish() and palms.wait(idle.id).code == 0
    assert not file.exists() or b"edited" not in file.read_bytes()


def test_an_undo_beside_a_build_that_writes_a_lot_is_left_alone(palms, agent, file):
    out = palms.new_path("out")
    build = palms.start(f"while :; do head -c 400000 /dev/zero >{out}; sleep 0.01; done")
    eventually(out.exists)
    edit(agent, file, edited(BASE))
    file.write_bytes(BASE)
    agent.context()
    assert "conflicts" not in palms.stop(build).record and file.read_bytes() == BASE


def test_ordinary_editing_is_no_conflict(palms, agent, file):
    commit(palms)
    writer = Writer(palms, write="true")
    for content in (edited(BASE), BASE.replace(b"= 2", b"= again"), BASE, edited(BASE)):
        assert edit(agent, file, content) == ""
    file.write_bytes(edited(BASE).replace(b" = ", b" =\n    "))
    assert agent.context() == ""
    git(palms, "checkout", "-b", "other")
    git(palms, "commit", "-am", "second")
    git(palms, "checkout", "main")
    assert_event(writer.finish(), "SUCCESS", conflicts=None, warnings=[
        "its result may be out of date: the agent edited a.py while it ran"])


def test_a_formatter_that_read_the_edit_is_no_conflict(palms, agent, file):
    formatter = Writer(palms, write="sed -i 's/ = /=/' a.py")
    edit(agent, file, edited(BASE))
    assert "conflicts" not in formatter.finish()
    assert file.read_bytes() == edited(BASE).replace(b" = ", b"=")


def test_a_shell_call_dates_a_result_only_by_the_files_that_it_changed(palms, agent, file):
    git(palms, "init")
    (palms.workspace / ".gitignore").write_text("*.log\n")
    (palms.workspace / "same.py").write_bytes(BASE)
    writer = Writer(palms, write="true")
    agent.shell("sed -i 's/= 2/= edited/' a.py; sed -i s/absent/x/ same.py; echo a >build.log")
    assert writer.finish()["warnings"] == [
        "its result may be out of date: the agent edited a.py while it ran"]


# What is not kept


def files_with(palms, text):
    return [path.name for path in palms.state.rglob("*")
            if path.is_file() and text in path.read_bytes()]


def test_a_stale_write_to_an_ignored_file_is_told_and_no_copy_is_kept(palms, agent, file):
    git(palms, "init")
    (palms.workspace / ".gitignore").write_text("a.py\n")
    gate = palms.gate()
    call = ShellCall(palms, f"x=$(cat a.py); {gate.script}; echo \"$x\" > a.py",
                     caller=agent.conversation)
    gate.reached()
    edit(agent, file, edited(BASE))
    gate.open()
    assert call.finish().code == 0
    assert "a.py was written after the agent's edit" in agent.context()
    assert agent.context() == "" and files_with(palms, b"line 5 = 5") == []


def test_secrets_are_not_copied_in_advance_and_cleaning_erases(palms, agent, file):
    git(palms, "init")
    secret = palms.workspace / ".env"
    secret.write_bytes(b"KEY=made-up-old\n")
    run = Writer(palms, write="true")
    eventually(lambda: palms.json("history", "a.py").records)
    assert files_with(palms, b"made-up") == []
    edit(agent, secret, b"KEY=made-up-new\n")
    assert files_with(palms, b"made-up") != []
    run.finish()
    assert palms("clean").code == 0
    assert files_with(palms, b"made-up") + files_with(palms, b"line 5 = 5") == []


def test_a_writer_is_found_after_many_runs_elsewhere_have_begun_and_ended(palms, agent, file):
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    writer.gate.open()
    eventually((palms.state / "runs" / writer.id / "outcome.jsonl").exists)
    elsewhere = {"cwd": palms.scratch, "caller": "other"}
    for _ in range(20):
        palms.run(["true"], **elsewhere)
    assert palms("clean", "--older-than", "1h", **elsewhere).code == 0  # takes note of the end
    assert "a.py" in agent.context()
    assert file.read_bytes() == rewritten(edited(BASE))


@pytest.mark.parametrize("is_settled", [False, True])
def test_a_lost_runs_last_write_is_not_lost_in_silence(palms, agent, file, is_settled):
    writer = Writer(palms)
    command = writer.lose_keeper()
    edit(agent, file, edited(BASE))
    writer.gate.open()
    gone(command)
    if is_settled:
        assert palms("clean", "--older-than", "1h", cwd=palms.scratch, caller="other").code == 0
    assert "a.py" in agent.context()
    assert palms("resolve", writer.id, "merge").code == 0
    assert file.read_bytes() == rewritten(edited(BASE))


def test_a_lost_run_that_was_gone_before_the_edit_is_not_blamed(palms, agent, file):
    Writer(palms, "--until-stopped", write="true")
    lost = Writer(palms, write="true")
    command = lost.lose_keeper()
    lost.gate.open()
    gone(command)
    edit(agent, file, edited(BASE))
    mark = (palms.state / "runs" / lost.id / "gone").stat().st_mtime
    eventually(lambda: time.time() > mark + 0.1)  # past the tolerance for the files' clock
    file.write_bytes(rewritten(BASE))
    assert "a.py" not in agent.context()
    assert file.read_bytes() == rewritten(BASE)


def test_a_write_is_not_judged_while_the_runs_cannot_be_listed(palms, agent, file):
    writer = Writer(palms)
    edit(agent, file, edited(BASE))
    writer.gate.open()
    eventually((palms.state / "runs" / writer.id / "outcome.jsonl").exists)
    with open(palms.state / "repair.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # as a caller that is suspended in a rebuild
        (palms.state / "palms.db").unlink()
        agent.hook("prompt")
    assert palms.ended(writer.id)["conflicts"] == REPAIRED
    assert file.read_bytes() == rewritten(edited(BASE))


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
    edit(agent, palms.workspace / "big.txt", b"x" * (2**24 + 1))
    warnings = "\n".join(writer.finish()["warnings"])
    assert "does not cover big.txt: it is over 16 MiB" in warnings
    assert "journal was damaged" in warnings


def test_editing_beside_a_server_keeps_a_bounded_history(palms, agent, file):
    server = Writer(palms, "--until-stopped", write="true")
    for number in range(45):
        edit(agent, file, BASE.replace(b"= 2", b"= value%d" % number))
    assert len(palms.json("history", "a.py").records) <= 33
    assert "conflicts" not in server.finish()
    eventually(lambda: palms.show(server.id) and not (palms.state / "guarded").exists())

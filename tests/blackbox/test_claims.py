"""Claims: an agent's edit of a file that a live run may write is refused, or cancels the run."""

import json
import shlex

import pytest
from hook_client import CLIENTS, Agent
from support import alive, assert_event
from support.shell_tool import ShellCall, run_of


def refusal(agent, call):
    """The reason, from an output that must have exactly this client's form; else None."""
    output = agent.hook("before", **call)
    if output is None:
        return None
    if agent.client == "opencode":
        assert list(output) == ["deny"]
        return output["deny"]
    if agent.client == "gemini":
        assert output["decision"] == "deny"
        return output["reason"]
    assert output["hookSpecificOutput"]["permissionDecision"] == "deny"
    return output["hookSpecificOutput"]["permissionDecisionReason"]


def edit(agent, path):
    return refusal(agent, agent.edit_tool(path))


def hold(palms, script="", *flags, cwd=None, **guard):
    """A live run of another caller, which would go on with `script`. Returns its id and gate."""
    gate = palms.gate()
    task = {"script": f"{gate.script}; {script or 'true'}", "guard": guard}
    id = palms.start(task, *flags, cwd=cwd, caller="someone-else")
    gate.reached()
    return id, gate


@pytest.fixture(autouse=True)
def files(palms):
    for name in (".git/HEAD", "a.py", "b.py", "src/c.py", "src/keep.py", "my notes.txt"):
        (palms.workspace / name).parent.mkdir(exist_ok=True)
        (palms.workspace / name).write_text("a\n")


@pytest.fixture
def agent(palms):
    return Agent(palms)


@pytest.mark.parametrize("client", CLIENTS)
def test_an_inferred_claim_refuses_one_edit(palms, client):
    agent = Agent(palms, client)
    id, _ = hold(palms, "fix a.py src/c.py")
    assert edit(agent, palms.workspace / "b.py") is None
    reason = edit(agent, palms.workspace / "a.py")
    for part in (id, "a.py", "src/c.py", "wait_task", "stop_task", "repeat the edit"):
        assert part in reason
    assert edit(agent, palms.workspace / "a.py") is None
    assert edit(agent, palms.workspace / "src/c.py") is None
    assert palms.show(id)["state"] == "RUNNING"


@pytest.mark.parametrize("client", CLIENTS)
def test_a_declared_claim_refuses_edits_and_shell_writes_until_the_run_ends(palms, client):
    agent = Agent(palms, client)
    id, gate = hold(palms, writes=["*.py"])
    for _ in range(2):
        assert id in edit(agent, "a.py")
    assert id in refusal(agent, agent.shell_tool("sed -i s/a/b/ a.py"))
    assert refusal(agent, agent.shell_tool("sed s/a/b/ a.py > out.txt")) is None
    gate.open()
    palms.ended(id)
    assert edit(agent, "a.py") is None


@pytest.mark.parametrize("script, name, text", [
    ("python3 -u tools/fix.py", "tools/fix.py", "data = open('a.py').read()\n"),
    ("python3 -m tools.fix", "tools/fix.py", "Path(__file__).parent / '../a.py'\n"),
    ("env X=1 node fix.js", "fix.js", "fs.readFileSync(`${root}/a.py`)\r\n"),
    ("./fix", "fix", "#!/bin/sh\ncd src\nsed -i s/a/b/ ../a.*\n"),
    ("cd src && timeout 5 bash fix.sh", "src/fix.sh", 'F="$ROOT/../a.py"\n'),
])
def test_a_file_named_inside_a_script_is_claimed_and_the_script_is_not(palms, agent, script, name,
                                                                       text):
    (palms.workspace / name).parent.mkdir(exist_ok=True)
    (palms.workspace / name).write_text(text)
    id, _ = hold(palms, script)
    assert edit(agent, name) is None
    assert edit(agent, "b.py") is None
    assert id in edit(agent, "a.py")


@pytest.mark.parametrize("script, path", [
    ("python3 -c \"open('my notes.txt')\"", "my notes.txt"),
    ("python3 - <<EOF\nopen('a.py')\nEOF", "a.py"),
    ("perl -pi -e s/a/b/ a.py", "a.py"),
    ("python3 -m black a.py", "a.py"),
    ("tool --out=./src/../a.py", "a.py"),
    ("cd src; tool c.py", "src/c.py"),
    ("tool src/*.py", "src/c.py"),
])
def test_the_forms_in_which_a_command_names_a_file(palms, agent, script, path):
    id, _ = hold(palms, script)
    assert id in edit(agent, path)


@pytest.mark.parametrize("flags, guard", [
    ([], {"writes": []}),
    ([], {"writes": ["b.py"]}),
    ([], {"mode": "off"}),
    ([], {"mode": "stage"}),
    (["--until-stopped"], {}),
])
def test_runs_that_infer_no_claim(palms, agent, flags, guard):
    hold(palms, "fix a.py", *flags, **guard)
    assert edit(agent, "a.py") is None


def test_a_file_that_does_not_exist_is_not_inferred(palms, agent):
    hold(palms, "fix new.py")
    assert edit(agent, "new.py") is None


def test_a_queued_run_claims_nothing_until_it_starts(palms, agent):
    _, ahead = hold(palms, "", "--queue", "q")
    gate = palms.gate()
    id = palms.start({"script": gate.script, "queue": "q", "guard": {"writes": ["a.py"]}})
    assert edit(agent, "a.py") is None
    ahead.open()
    gate.reached()
    assert id in edit(agent, "a.py")


def test_negation_frees_a_file_in_a_claimed_folder(palms, agent):
    id, _ = hold(palms, writes=["src/", "!keep.py"])
    assert id in edit(agent, "src/c.py")
    assert id in edit(agent, "src/not/there/yet.txt")
    assert edit(agent, "src/keep.py") is None
    assert edit(agent, "a.py") is None


def test_links_and_relative_forms_do_not_get_past_a_claim(palms, agent):
    (palms.workspace / "alias").symlink_to("src")
    (palms.workspace / "dangling").symlink_to("src/new.py")
    (palms.scratch / "door").symlink_to(palms.workspace)
    id, _ = hold(palms, writes=["src/*.py"])
    for path in ("alias/c.py", "alias/new.py", "dangling", "./alias/../src//c.py",
                 palms.scratch / "door/src/c.py"):
        assert id in edit(agent, path), path
    agent.folder = palms.scratch
    assert id in edit(agent, "door/alias/c.py")
    assert edit(agent, "src/c.py") is None


@pytest.mark.parametrize("glob", ["alias/*.py", "./c.py", "../src/c.py", "/src/c.py", "{}/src/*"])
def test_the_forms_of_a_glob_for_a_run_in_a_subfolder(palms, agent, glob):
    (palms.workspace / "alias").symlink_to("src")
    id, _ = hold(palms, cwd=palms.workspace / "src", writes=[glob.format(palms.workspace)])
    assert id in edit(agent, "src/c.py")
    assert edit(agent, "c.py") is None


@pytest.mark.parametrize("client", CLIENTS)
def test_cancel_ends_the_tree_before_the_edit_goes_ahead(palms, client):
    id, gate = hold(palms, "echo stale > a.py", writes=["a.py"], on_edit="cancel")
    process = gate.reached()
    assert edit(Agent(palms, client), "a.py") is None
    assert not alive(process)
    record = palms.show(id)
    assert_event(record, "SUPERSEDED")
    assert record["stop"]["by"] == "talk-1" and "a.py" in record["stop"]["reason"]
    assert (palms.workspace / "a.py").read_text() == "a\n"


def test_an_edit_is_refused_while_the_cancelled_tree_lives(palms, agent):
    gate = palms.gate()
    id = palms.start({"script": f"trap '' TERM; {gate.script}",
                      "exit_criteria": {"stop_grace_ms": 60000},
                      "guard": {"writes": ["a.py"], "on_edit": "cancel"}})
    gate.reached()
    reason = edit(agent, "a.py")
    assert id in reason and "repeat it" in reason
    gate.open()
    assert_event(palms.ended(id), "SUPERSEDED")
    assert edit(agent, "a.py") is None


def test_a_refused_edit_cancels_nothing(palms, agent):
    cancelled, _ = hold(palms, writes=["a.py"], on_edit="cancel")
    blocking, _ = hold(palms, writes=["a.py"])
    assert blocking in edit(agent, "a.py")
    assert palms.show(cancelled)["state"] == "RUNNING"


def test_one_refusal_names_every_run(palms, agent):
    ids = [hold(palms, "fix a.py")[0] for _ in range(2)]
    reason = edit(agent, "a.py")
    assert all(id in reason for id in ids)
    assert edit(agent, "a.py") is None


def test_a_call_under_the_prefix_claims_files_but_not_against_itself(palms, agent):
    gate = palms.gate()
    command = f"{gate.script}; sed -i s/a/b/ a.py"
    ShellCall(palms, command, caller=agent.conversation)
    gate.reached()
    assert refusal(agent, agent.shell_tool(command)) is None
    assert run_of(palms, command)["run_id"] in refusal(agent, agent.shell_tool("echo x >> a.py"))


def test_a_run_does_not_refuse_the_edits_of_an_agent_inside_it(palms, agent):
    payload = json.dumps(agent.payload("before", **agent.edit_tool("a.py")))
    record = palms.run({"script": f"{shlex.quote(palms.program)} hook claude", "stdin": payload,
                        "guard": {"writes": ["a.py"]}}).record
    assert_event(record, "SUCCESS", output=None)


def test_a_name_with_a_space_is_claimed_as_an_argument_of_an_inline_script(palms, agent):
    id = palms.start(["sh", "-c", palms.gate().script, "sh", "my notes.txt"])
    assert id in edit(agent, palms.workspace / "my notes.txt")


@pytest.mark.parametrize("value", ["postgres", "made-up-4711"])
def test_a_claim_holds_though_it_names_the_value_of_a_secret(palms, agent, value):
    (palms.workspace / value).mkdir()
    gate = palms.gate()
    id = palms.start({"script": gate.script, "env": {"POSTGRES_PASSWORD": value},
                      "guard": {"writes": [f"{value}/**"]}}, caller="someone-else")
    gate.reached()
    assert not [path for path in (palms.state / "runs" / id).iterdir()
                if path.is_file() and b"made-up" in path.read_bytes()]
    assert id in edit(agent, f"{value}/a.sql")
    assert edit(agent, "made-up-4712/a.sql") is None

"""Claims: an agent's edit of a file that a live run may write is refused, or cancels the run."""

import json
import shlex

import pytest
from hook_client import CLIENTS, Agent
from support import alive, assert_event, gone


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


@pytest.mark.parametrize("script", ["tail -f a.py", "fix a.py", "sed -i s/a/b/ a.py"])
def test_a_file_that_a_command_names_is_not_claimed(palms, agent, script):
    hold(palms, script)
    assert edit(agent, "a.py") is None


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


def test_a_run_that_an_edit_is_to_cancel_claims_the_files_that_it_names(palms, agent):
    id, _ = hold(palms, "cd src; fix c.*", on_edit="cancel")
    assert edit(agent, "a.py") is None and palms.show(id)["state"] == "RUNNING"
    assert edit(agent, "src/c.py") is None
    assert_event(palms.show(id), "SUPERSEDED")


def test_a_lost_run_claims_its_files_while_its_command_runs(palms, agent):
    run = palms.hold("--writes", "a.py")
    keeper = palms.keeper_of(run.command)
    keeper.kill()
    assert_event(palms.ended(run.id), "LOST")
    assert run.id in edit(agent, "a.py")
    run.gate.open()
    gone(run.command)
    assert edit(agent, "a.py") is None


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
    ids = [hold(palms, writes=["a.py"])[0] for _ in range(2)]
    reason = edit(agent, "a.py")
    assert all(id in reason for id in ids)


def test_a_run_does_not_refuse_the_edits_of_an_agent_inside_it(palms, agent):
    payload = json.dumps(agent.payload("before", **agent.edit_tool("a.py")))
    record = palms.run({"script": f"{shlex.quote(palms.program)} hook claude", "stdin": payload,
                        "guard": {"writes": ["a.py"]}}).record
    assert_event(record, "SUCCESS", output=None)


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

"""opencode's own shell tool, under PALMS."""

import json

import pytest

from rig.wires import Call, Say

pytestmark = pytest.mark.parametrize("client", ["opencode"], indirect=True)


def configure(client, **settings):
    path = client.sandbox.home / ".config/opencode/opencode.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **settings}))


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_call_is_a_run_in_the_users_shell(client, model, palms, shell):
    configure(client, shell=f"/bin/{shell}")
    script = "echo in-${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}; exit 3"
    talk = model.script(client.shell(script), Say("Done."))
    client.run(talk)
    assert f"in-{shell}" in talk.results[0]
    (run,) = palms.runs()
    assert (run["command"], run["exit_code"]) == (script, 3)


def test_the_users_rules_hold_as_they_were(client, model, palms):
    project = client.sandbox.project
    configure(client, permission={"bash": {"*": "ask", "touch *": "allow", "rm *": "deny"}})
    (project / "precious").touch()
    talk = model.script(client.shell("touch allowed"), client.shell("rm precious"), Say("Done."))
    client.run(talk)
    assert sorted(path.name for path in project.glob("[!.]*")) == ["allowed", "precious"]
    assert [run["command"] for run in palms.runs()] == ["touch allowed"]


def test_a_watcher_that_the_agent_kills_has_not_failed(client, model, palms, gate):
    (client.sandbox.project / "watch.sh").write_text(f"{gate.command}; exit 1")

    def kill_it(_):
        gate.reach()
        return client.shell("pkill -f 'watch[.]sh'")

    talk = model.script(client.shell("palms start -- bash watch.sh"), kill_it, Say("Done."))
    client.run(talk)
    (watcher,) = [run for run in palms.runs() if run["command"] == "bash watch.sh"]
    assert palms.wait(watcher["run_id"])["status"] == "TERMINATED"


def test_a_stale_write_by_a_job_in_the_background_is_repaired(client, model, gate):
    path = client.sandbox.project / "a.txt"
    path.write_text("one\n2\n3\n4\nfive\n")
    (client.sandbox.project / "job.sh").write_text(
        f'old=$(cat a.txt); {gate.command}; echo "${{old/five/FIVE}}" >a.txt; touch over')

    def read_it(_):
        gate.reach()
        return Call("read", {"filePath": str(path)})

    def let_it_write(_):
        gate.open()
        return client.shell("until [ -f over ]; do sleep .05; done")

    edit = Call("edit", {"filePath": str(path), "oldString": "one", "newString": "edited"})
    client.run(model.script(client.shell("bash job.sh &"), read_it, edit, let_it_write,
                            Say("Done.")))
    assert path.read_text() == "edited\n2\n3\n4\nFIVE\n"

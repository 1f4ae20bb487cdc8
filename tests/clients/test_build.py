"""A build that outlasts a 60 s call limit costs one tool call and gives one event."""

from rig.drivers import Codex
from rig.palms import record_in
from rig.wires import Say

BUILD_S = 70


def test_a_long_build_costs_one_call_and_gives_one_event(client, model, palms):
    if isinstance(client, Codex):
        client.model = None
    script = f"echo compiling; sleep {BUILD_S}; echo linked"
    talk = model.script(client.tool("spawn_task", script=script), Say("Built."))

    client.run(talk)

    assert len(talk.requests) == 2
    (result,) = talk.results
    event = record_in(result)
    assert (event["status"], event["exit_code"]) == ("SUCCESS", 0)
    assert event["duration_ms"] >= BUILD_S * 1000
    assert "linked" in event["output"]
    assert "next" not in event
    assert talk.shown().count(event["summary"]) == 1
    assert [run["run_id"] for run in palms.runs()] == [event["run_id"]]

"""A command never runs in a folder that is only the place where a client started the server."""

import json

import pytest

from mcp_client import Server, body_of
from support import assert_event


def pwd_with_roots(server, folders, asked_before=0):
    call = server.begin("spawn_task", script="pwd")

    def requests():
        return [message for message in server.messages if message.get("method") == "roots/list"]

    server.until(lambda: len(requests()) > asked_before)
    result = {"roots": [{"uri": folder.as_uri()} for folder in folders]}
    answer = {"jsonrpc": "2.0", "id": requests()[-1]["id"], "result": result}
    server.write(json.dumps(answer).encode() + b"\n")
    return body_of(server.result_of(call))


@pytest.fixture
def project(palms):
    folder = palms.scratch / "my prøject"
    (folder / "sub").mkdir(parents=True)
    return folder


def test_the_clients_root_is_the_folder_until_it_changes(palms, project):
    server = Server(palms, capabilities={"roots": {"listChanged": True}}, cwd=palms.home)
    assert_event(pwd_with_roots(server, [project]), "SUCCESS", output=f"1: {project}")
    assert server.body("spawn_task", script="pwd", cwd="sub")["output"] == f"1: {project}/sub"
    server.notify("notifications/roots/list_changed")
    assert pwd_with_roots(server, [palms.workspace], 1)["output"] == f"1: {palms.workspace}"


def test_a_server_that_was_started_inside_a_root_keeps_its_folder(palms, project):
    server = Server(palms, capabilities={"roots": {}}, cwd=project / "sub")
    assert pwd_with_roots(server, [palms.workspace, project])["output"] == f"1: {project}/sub"


def test_of_several_roots_none_is_guessed(palms, project):
    server = Server(palms, capabilities={"roots": {}}, cwd=palms.home)
    message = pwd_with_roots(server, [palms.workspace, project])["error"]["message"]
    assert str(project) in message and "cwd" in message


@pytest.mark.parametrize("cwd", [{}, {"cwd": "."}])
def test_the_home_folder_is_no_project_unless_the_call_names_it(palms, cwd):
    (palms.home / "build").mkdir()
    server = Server(palms, cwd=palms.home)
    assert server.call("spawn_task", script="rmdir build", **cwd)["isError"]
    assert (palms.home / "build").exists()
    assert_event(server.body("spawn_task", script="rmdir build", cwd=str(palms.home)), "SUCCESS")


def test_a_folder_that_was_removed_is_named(palms, project):
    server = Server(palms, cwd=project / "sub")
    (project / "sub").rmdir()
    assert f"{project}/sub" in body_of(server.call("spawn_task", script="true"))["summary"]

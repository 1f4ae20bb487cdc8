"""Revisions, batches and bad JSON-RPC."""

import json

import pytest
from mcp_client import HANDSHAKE_REVISIONS, REVISIONS, SCHEMAS, STATELESS, Server, body_of, validate

VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"


@pytest.mark.skipif(not SCHEMAS, reason="PALMS_MCP_SCHEMAS names no folder of MCP schemas, so "
                                        "no test checks its messages against them")
@pytest.mark.parametrize("revision", REVISIONS)
def test_messages_are_checked_against_the_schema(palms, revision):
    result = Server(palms, revision).call("list_tasks")
    validate(revision, "CallToolResult", result)
    with pytest.raises(Exception, match="'content' is a required property"):
        validate(revision, "CallToolResult", {"resultType": "complete"})


@pytest.mark.parametrize("revision", HANDSHAKE_REVISIONS)
def test_the_handshake(palms, revision):
    server = Server(palms, revision)
    assert server.greeting["protocolVersion"] == revision
    assert ("tasks" in server.greeting["capabilities"]) == (revision == "2025-11-25")
    assert 0 < len(server.greeting["instructions"].encode()) <= 2048
    assert server.result("ping") == {}


def test_discovery(palms):
    server = Server(palms, STATELESS)
    found = server.result("server/discover")
    assert found["supportedVersions"] == [STATELESS] and "spawn_task" in found["instructions"]
    assert found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "palms"
    assert server.error("ping")["code"] == -32601
    assert server.error("tools/list", meta={CAPABILITIES: None})["code"] == -32602
    unknown = server.error("tools/list", meta={VERSION: "2099-01-01"})
    assert unknown["code"] == -32022
    assert unknown["data"] == {"supported": [STATELESS], "requested": "2099-01-01"}


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_tool_list(palms, revision):
    tools = Server(palms, revision).result("tools/list")["tools"]
    assert {"spawn_task", "wait_task", "stop_task", "list_tasks"} <= {t["name"] for t in tools}


def test_a_subscription_stays_open_until_the_end(palms):
    server = Server(palms, STATELESS)
    listen = server.send("subscriptions/listen", notifications={"toolsListChanged": True})
    server.result("tools/list")
    assert server.messages[0]["method"] == "notifications/subscriptions/acknowledged"
    assert not server.responses(listen)
    assert server.close() == 0
    assert server.result_of(listen)["_meta"]["io.modelcontextprotocol/subscriptionId"] == listen


def test_a_batch_is_answered_as_one_array(palms):
    server, gate = Server(palms, "2025-03-26"), palms.gate()
    ping = server.compose("ping")
    spawn = server.compose("tools/call", name="spawn_task", arguments={"script": gate.script})
    server.write([spawn, {"jsonrpc": "2.0", "method": "notifications/initialized"}, ping])
    gate.reached()
    assert server.result("ping") == {} and not server.batches
    gate.open()
    assert body_of(server.result_of(spawn["id"]))["status"] == "SUCCESS"
    (batch,) = server.batches
    assert {response["id"] for response in batch} == {ping["id"], spawn["id"]}
    validate("2025-03-26", "JSONRPCBatchResponse", batch)


@pytest.mark.parametrize("revision", REVISIONS)
def test_bad_messages_get_their_errors_and_the_server_goes_on(palms, revision):
    server = Server(palms, revision)
    server.result("tools/list")
    for line in [b"{", b"\xff\xfe", b"42", b"[]", b'{"jsonrpc":"2.0","id":null,"method":"ping"}']:
        server.write(line + b"\n")
    assert server.error("no/such/method")["code"] == -32601
    assert server.error("tools/call", name="no_such_tool")["code"] == -32602
    codes = [response["error"]["code"] for response in server.responses(None)]
    assert codes == [-32700, -32700, -32600, -32600, -32600]
    assert server.body("spawn_task", command=["true"])["status"] == "SUCCESS"


def test_an_oversized_request_is_refused_by_its_id(palms):
    server = Server(palms)
    server.write(b'{"jsonrpc":"2.0","method":"tools/call","params":{"name":"spawn_task",'
                 b'"arguments":{"script":"true","stdin":"' + b"x" * (9 << 20))
    server.write(b'"}},"id":"big"}\n')
    error = server.response("big")["error"]
    assert error["code"] == -32600 and "8 MiB" in error["message"]
    assert server.body("list_tasks")["runs"] == []


def test_a_request_just_under_the_limit_is_served(palms):
    size = (8 << 20) - 1000
    event = Server(palms).body("spawn_task", command=["wc", "-c"], stdin="x" * size)
    assert str(size) in event["output"]


def test_a_request_that_is_nested_too_deep_is_refused_by_its_id(palms):
    error = Server(palms).error("ping", deep=json.loads("[" * 70 + "]" * 70))
    assert error["code"] == -32600 and "nested" in error["message"]

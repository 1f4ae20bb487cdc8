"""A bare MCP client. With PALMS_MCP_SCHEMAS it checks every message against its revision."""

import functools
import itertools
import json
import os
import subprocess
import threading
from pathlib import Path

from support import DEADLINE_SECONDS

HANDSHAKE_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]
STATELESS = "2026-07-28"
REVISIONS = [*HANDSHAKE_REVISIONS, STATELESS]
TASKS = "io.modelcontextprotocol/tasks"
SCHEMAS = os.environ.get("PALMS_MCP_SCHEMAS")

RESULT_TYPES = {
    "initialize": "InitializeResult", "ping": "EmptyResult", "server/discover": "DiscoverResult",
    "subscriptions/listen": "SubscriptionsListenResult", "tools/list": "ListToolsResult",
    "tools/call": "CallToolResult", "tasks/get": "GetTaskResult", "tasks/list": "ListTasksResult",
    "tasks/result": "CallToolResult", "tasks/cancel": "CancelTaskResult",
    "tasks/update": "UpdateTaskResult",
}


@functools.cache
def _validator(schema_name, type_name):
    import jsonschema
    schema = json.loads((Path(SCHEMAS) / f"{schema_name}.json").read_text())
    definitions = "$defs" if "$defs" in schema else "definitions"
    only = {definitions: schema[definitions], "$ref": f"#/{definitions}/{type_name}"}
    return jsonschema.validators.validator_for(schema)(only)


def validate(schema_name, type_name, value):
    if SCHEMAS:
        _validator(schema_name, type_name).validate(value)


def body_of(result):
    """The body of a tool's result, which its text must repeat."""
    (text,) = result["content"]
    assert json.loads(text["text"]) == result["structuredContent"]
    return result["structuredContent"]


class Server:
    """One `palms mcp`. `messages` has all that it has sent so far, batches taken apart."""

    def __init__(self, palms, revision="2025-11-25", name="test-client", tasks=False,
                 handshake=True, capabilities=None, **options):
        self.revision = revision
        self.messages = []
        self.batches = []
        self.process = palms.background("mcp", stdin=subprocess.PIPE, **options)
        self._ids = itertools.count(1)
        self._methods = {}
        self._faults = []
        self._closed = False
        self._changed = threading.Condition()
        # Its own descriptor, since the fixture closes the pipe while the thread may be reading.
        self._output = os.fdopen(os.dup(self.process.popen.stdout.fileno()), "rb")
        threading.Thread(target=self._read, daemon=True).start()

        info = {"name": name, "version": "1"}
        self._meta = {}
        if revision == STATELESS:
            self._meta = {
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": info,
                "io.modelcontextprotocol/clientCapabilities":
                    {"extensions": {TASKS: {}}} if tasks else {},
            }
        elif handshake:
            self.greeting = self.result(
                "initialize", protocolVersion=revision, capabilities=capabilities or {},
                clientInfo=info)
            self.notify("notifications/initialized")

    # Sending

    def write(self, data):
        if not isinstance(data, bytes):
            data = json.dumps(data).encode() + b"\n"
        self.process.popen.stdin.write(data)
        self.process.popen.stdin.flush()

    def compose(self, method, meta=None, **params):
        id = next(self._ids)
        self._methods[id] = method
        if self._meta or meta:
            params["_meta"] = {**self._meta, **(meta or {})}
        return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}

    def send(self, method, **params):
        """Returns the request's id."""
        request = self.compose(method, **params)
        self.write(request)
        return request["id"]

    def notify(self, method, **params):
        self.write({"jsonrpc": "2.0", "method": method, "params": params})

    def begin(self, tool, meta=None, **arguments):
        return self.send("tools/call", meta=meta, name=tool, arguments=arguments)

    def close(self):
        """Ends the input, and returns the exit code."""
        self.process.popen.stdin.close()
        return self.exit_code()

    # Receiving

    def exit_code(self):
        self.until(lambda: self._closed)
        return self.process.popen.wait(DEADLINE_SECONDS)

    def until(self, predicate):
        with self._changed:
            self._changed.wait_for(
                lambda: predicate() or self._faults or self._closed, DEADLINE_SECONDS)
            assert not self._faults, self._faults
            value = predicate()
        assert value, f"it never came; the last messages were {self.messages[-3:]}"
        return value

    def responses(self, id):
        return [m for m in self.messages if "method" not in m and m.get("id") == id]

    def response(self, id):
        (response,) = self.until(lambda: self.responses(id))
        return response

    def result_of(self, id):
        response = self.response(id)
        assert "result" in response, response
        return response["result"]

    def progress(self):
        return [m["params"] for m in self.messages if m.get("method") == "notifications/progress"]

    # Both

    def result(self, method, **params):
        return self.result_of(self.send(method, **params))

    def error(self, method, **params):
        response = self.response(self.send(method, **params))
        assert "error" in response, response
        return response["error"]

    def call(self, tool, **arguments):
        """Returns the tool's whole result."""
        return self.result_of(self.begin(tool, **arguments))

    def body(self, tool, **arguments):
        return body_of(self.call(tool, **arguments))

    def _read(self):
        with self._output:
            for line in self._output:
                with self._changed:
                    try:
                        self._take(json.loads(line.decode()))
                    except Exception as fault:  # raised in the test's own thread
                        self._faults.append(fault)
                    self._changed.notify_all()
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _take(self, received):
        if isinstance(received, list):
            self.batches.append(received)
        for message in received if isinstance(received, list) else [received]:
            self._check(message)
            self.messages.append(message)

    def _check(self, message):
        # JSON-RPC answers an unreadable request with a null id, which the older schemas lack.
        validate(self.revision, "JSONRPCMessage",
                 {**message, "id": 0} if self._null_id_is_due(message) else message)
        if "method" in message:
            validate(self.revision, "ServerRequest" if "id" in message else "ServerNotification",
                     message)
        elif "result" in message and message["id"] in self._methods:
            self._check_result(self._methods[message["id"]], message["result"])

    def _null_id_is_due(self, message):
        return message.get("id", 0) is None and self.revision < "2025-11-25"

    def _check_result(self, method, result):
        is_task = "task" in result or result.get("resultType") == "task"
        of_extension = self.revision == STATELESS and (is_task or method.startswith("tasks/"))
        validate("tasks-extension" if of_extension else self.revision,
                 "CreateTaskResult" if is_task else RESULT_TYPES[method], result)
        if of_extension and "result" in result:
            validate(STATELESS, "CallToolResult", result["result"])

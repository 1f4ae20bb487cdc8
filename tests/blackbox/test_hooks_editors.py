"""The hooks of Cursor and VS Code, on payloads in their documented forms."""

import json

import pytest

from hook_client import ANONYMOUS
from mcp_client import Server
from support import assert_event, eventually


def hook(palms, client, payload):
    path = palms.new_path("payload")
    path.write_text(json.dumps(payload), "utf-8-sig" if "cursor_version" in payload else "utf-8")
    with open(path, "rb") as stdin:
        reply = palms.background("hook", client, stdin=stdin, env=ANONYMOUS,
                                 cwd=palms.home).finish()
    assert (reply.code, reply.err) == (0, "")
    return json.loads(reply.out) if reply.out else None


class Cursor:
    name = "cursor"
    nothing = {}

    def __init__(self, palms):
        self.palms = palms

    def payload(self, event, **more):
        return {"hook_event_name": event[0].lower() + event[1:], "conversation_id": "talk",
                "session_id": "talk", "cursor_version": "3.0", "cwd": "", "status": "completed",
                "workspace_roots": [str(self.palms.workspace)], **more}

    def send(self, event, **more):
        return hook(self.palms, self.name, self.payload(event, **more))

    def edit(self, path):
        return {"tool_name": "Write", "tool_use_id": "a\nb", "tool_input": {"file_path": str(path)}}

    def spawn(self, **arguments):
        return {"tool_name": "MCP:spawn_task", "tool_input": arguments}

    def texts(self, answer):
        """Its context, its refusal of a tool and its refusal of a stop."""
        refusal = answer.get("permission") == "deny" and answer["agent_message"]
        return answer.get("additional_context"), refusal, answer.get("followup_message")


class VsCode(Cursor):
    name = "vscode"
    nothing = None

    def payload(self, event, **more):
        return {"hook_event_name": event, "session_id": "talk", "timestamp": "2026-01-01T00:00:00Z",
                "cwd": str(self.palms.workspace), **more}

    def edit(self, path):
        return {"tool_name": "multi_replace_string_in_file", "tool_use_id": "a",
                "tool_input": {"replacements": [{"filePath": str(path)}]}}

    def spawn(self, **arguments):
        return {"tool_name": "mcp_palms_spawn_task", "tool_input": arguments}

    def texts(self, answer):
        own = answer["hookSpecificOutput"]
        refusal = own.get("permissionDecision") == "deny" and own["permissionDecisionReason"]
        return own.get("additionalContext"), refusal, own.get("decision") and own["reason"]


@pytest.fixture(params=[Cursor, VsCode])
def editor(request, palms):
    return request.param(palms)


def failed_run(palms):
    run = palms.hold(then=("exit", 3), caller="talk")
    run.gate.open()
    palms.ended(run.id)
    return run.id


def test_a_notice_comes_once_and_not_through_the_hooks_of_claude_code(palms, editor):
    run = failed_run(palms)
    for event in ("SessionStart", "PostToolUse", "Stop"):
        assert hook(palms, "claude", editor.payload(event)) is None
    assert editor.send("UserPromptSubmit") == editor.nothing
    assert run in editor.texts(editor.send("PostToolUse", tool_name="Read"))[0]
    assert editor.send("PostToolUse", tool_name="Read") == editor.nothing


def test_an_unseen_failure_blocks_a_stop_once(palms, editor):
    run = failed_run(palms)
    assert editor.send("Stop", loop_count=1, stop_hook_active=True) == editor.nothing
    assert run in editor.texts(editor.send("Stop"))[2]


def test_cursor_does_not_restart_a_turn_that_the_user_aborted(palms):
    failed_run(palms)
    assert Cursor(palms).send("Stop", status="aborted") == {}


def test_an_edit_of_a_claimed_file_is_refused(palms, editor):
    run = palms.hold("--guard-writes", "a.py")
    assert run.id in editor.texts(editor.send("PreToolUse", **editor.edit("a.py")))[1]
    assert editor.send("PreToolUse", **editor.edit("b.py")) == editor.nothing


def test_a_stale_write_is_repaired(palms, editor):
    path, gate = palms.workspace / "a.txt", palms.gate()
    path.write_text("one\n2\n3\n4\nfive\n")
    run = palms.start(f'old=$(cat a.txt); {gate.script}; echo "${{old/five/FIVE}}" >a.txt',
                      caller="talk")
    gate.reached()
    editor.send("PreToolUse", **editor.edit(path))
    path.write_text("edited\n2\n3\n4\nfive\n")
    editor.send("PostToolUse", **editor.edit(path))
    gate.open()
    palms.ended(run)
    editor.send("PostToolUse", tool_name="Read")
    eventually(lambda: path.read_text() == "edited\n2\n3\n4\nFIVE\n")


def test_a_server_in_the_home_folder_runs_a_command_in_the_editors_folder(palms, editor):
    server = Server(palms, env=ANONYMOUS, cwd=palms.home)
    assert editor.send("PreToolUse", **editor.spawn(script="pwd")) == editor.nothing
    assert_event(server.body("spawn_task", script="pwd"), "SUCCESS", output=f"1: {palms.workspace}")

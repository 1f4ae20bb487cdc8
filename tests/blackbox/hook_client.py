"""Plays an agent's client. The test's own process is the parent of its hooks and of its calls."""

import itertools
import json
import subprocess

from mcp_client import Server, body_of

CLIENTS = ["claude", "codex", "gemini", "opencode"]
ANONYMOUS = {"PALMS_CALLER": None}

_EVENTS = {
    "start": ("SessionStart", "SessionStart", "SessionStart", "session.start"),
    "prompt": ("UserPromptSubmit", "UserPromptSubmit", "BeforeAgent", "chat.message"),
    "before": ("PreToolUse", "PreToolUse", "BeforeTool", "tool.execute.before"),
    "after": ("PostToolUse", "PostToolUse", "AfterTool", "tool.execute.after"),
    "stop": ("Stop", "Stop", "AfterAgent", None),
    "subagent stop": ("SubagentStop", "SubagentStop", None, "subagent.stop"),
    "end": ("SessionEnd", "SessionEnd", None, None),
}
_SHELL_TOOLS = ("Bash", "Bash", "run_shell_command", "bash")
_MCP_PREFIXES = ("mcp__palms__", "mcp__palms__", "mcp_palms_", "palms_")
_EXTRAS = (
    {"transcript_path": "/none.jsonl", "permission_mode": "default", "prompt_id": "p1"},
    {"transcript_path": "/none.jsonl", "permission_mode": "default", "turn_id": "t1", "model": "m"},
    {"transcript_path": "/none.jsonl", "timestamp": "2026-12-25T09:40:50.226Z"},
    {},
)
_call_numbers = itertools.count()


class Agent:
    def __init__(self, palms, client="claude", conversation="talk-1", subagent=None):
        self.palms = palms
        self.client = client
        self.conversation = conversation
        self.subagent = subagent
        self.folder = palms.workspace
        self._column = CLIENTS.index(client)
        # No test may reach a real Codex, so a stand-in comes first on the PATH.
        self.programs = palms.scratch / "programs"
        self.programs.mkdir(exist_ok=True)
        self.queued = self.programs / "queued"
        stand_in = self.programs / "codex"
        if not stand_in.exists():
            stand_in.write_text('#!/bin/sh\necho "$@" >> "${0%/*}/queued"\n')
            stand_in.chmod(0o755)
        self.env = {**ANONYMOUS, "PATH": f"{self.programs}:{palms.env['PATH']}"}

    def helper(self, name):
        return Agent(self.palms, self.client, self.conversation, name)

    def payload(self, moment, **more):
        payload = {"session_id": self.conversation, "cwd": str(self.folder),
                   "hook_event_name": _EVENTS[moment][self._column], **_EXTRAS[self._column]}
        if self.subagent:
            payload["agent_id"] = self.subagent
        return {**payload, **more}

    def begin_hook(self, payload, *flags, env=None, **options):
        path = self.palms.new_path("payload")
        path.write_bytes(payload if isinstance(payload, bytes) else json.dumps(payload).encode())
        with open(path, "rb") as stdin:
            return self.palms.background("hook", self.client, *flags, stdin=stdin,
                                         env={**self.env, **(env or {})}, **options)

    def hook(self, moment, **more):
        """The hook's output, or None."""
        reply = self.begin_hook(self.payload(moment, **more)).finish()
        assert (reply.code, reply.err) == (0, ""), reply
        return json.loads(reply.out) if reply.out else None

    def context(self, moment="prompt", **more):
        """The text of an output that must have exactly this client's form for context."""
        output = self.hook(moment, **more)
        if output is None:
            return ""
        if self.client == "opencode":
            assert list(output) == ["context"]
            return output["context"]
        text = output["hookSpecificOutput"]["additionalContext"]
        assert output == {"hookSpecificOutput": {
            "hookEventName": more.get("hook_event_name", _EVENTS[moment][self._column]),
            "additionalContext": text}}
        return text

    def tool(self, name, arguments):
        call = {"tool_name": name, "tool_input": arguments}
        if self.client != "gemini":
            call["tool_use_id"] = f"call_{next(_call_numbers)}"
        return call

    def shell_tool(self, command):
        return self.tool(_SHELL_TOOLS[self._column], {"command": command})

    def edit_tool(self, path):
        path = str(path)
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch\n"
        return self.tool(*{
            "claude": ("Edit", {"file_path": path, "old_string": "a", "new_string": "b"}),
            "codex": ("apply_patch", {"command": patch}),
            "gemini": ("replace", {"file_path": path, "old_string": "a", "new_string": "b"}),
            "opencode": ("edit", {"filePath": path, "oldString": "a", "newString": "b"}),
        }[self.client])

    def shell(self, command, wrapper=None):
        """A whole shell call with its hooks. Returns the command's reply."""
        call = self.shell_tool(command)
        assert self.hook("before", **call) is None
        reply = self.palms.spawn(["bash", "-c", wrapper or command], env=self.env).finish()
        self.hook("after", **call)
        return reply

    def server(self, **options):
        return Server(self.palms, env={**self.env, **options.pop("env", {})}, **options)

    def announce(self, tool, **arguments):
        """The hook before an MCP call. Returns the `_meta` that the client sends with the call."""
        call = self.tool(_MCP_PREFIXES[self._column] + tool, arguments)
        assert self.hook("before", **call) is None
        if self.client == "claude":
            return {"claudecode/toolUseId": call["tool_use_id"]}
        if self.client == "codex":
            return {"callId": call["tool_use_id"], "threadId": self.subagent or self.conversation}
        return None

    def call(self, server, tool, **arguments):
        meta = self.announce(tool, **arguments)
        return body_of(server.result_of(server.begin(tool, meta, **arguments)))

    def start(self, task, *flags):
        """Starts a run as this conversation."""
        return self.palms.start(task, *flags, caller=self.conversation)

    def finished(self, task, *flags):
        """The id of a run that has ended, and of which the agent has not been told."""
        gate = self.palms.gate()
        id = self.start(f"{gate.script}; {task}", *flags)
        gate.open()
        self.palms.ended(id)
        return id


def hook_with_open_input(agent):
    return agent.palms.background("hook", agent.client, stdin=subprocess.PIPE, env=agent.env)

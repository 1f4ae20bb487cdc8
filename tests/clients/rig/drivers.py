"""One driver for each client: how to log it in to the scripted model, start it and name its tools.

A driver configures only login and tool approval. All else comes from `palms setup`.
"""

import json
from pathlib import Path

from .sandbox import MODEL_URL
from .terminal import Terminal
from .wires import Call

MODULES = Path(__file__).resolve().parents[3] / "build/clients/node_modules"


class Client:
    name = ""
    package_file = ""
    env = {}

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.program = MODULES / self.package_file
        assert self.program.exists(), "the clients are not installed: run ./dev clients"
        (sandbox.bin / self.name).symlink_to(self.program)
        self.log_in()

    def write_config(self, name, content):
        path = self.sandbox.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, conversation):
        """Gives the prompt to the client, with no terminal, and waits until the client exits."""
        process = self.sandbox.start([self.program, *self.batch(conversation.prompt)], env=self.env)
        assert process.wait() == 0, process.output()
        assert conversation.wait_until(conversation.is_finished, timeout=0), process.output()

    def open(self, conversation):
        """Gives the prompt to the client in a terminal, where it stays until the test ends."""
        argv = [self.program, *self.interactive(conversation.prompt)]
        return Terminal(self.sandbox, argv, self.env)


class Claude(Client):
    name = "claude"
    package_file = "@anthropic-ai/claude-code-linux-x64/claude"
    env = {
        "ANTHROPIC_BASE_URL": MODEL_URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    allowed = ("mcp__palms", "Bash", "Read", "Write", "Edit", "Agent")

    def log_in(self):
        self.write_config(".claude.json", {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(self.sandbox.project): {"hasTrustDialogAccepted": True}},
        })

    def flags(self):
        approval = ["--allowedTools", *self.allowed] if self.allowed else []
        return ["--permission-mode", "default", *approval]

    def batch(self, prompt):
        return ["-p", prompt, *self.flags()]

    def open(self, conversation):
        # A prompt among the arguments would not wait for the MCP server.
        has_server = json.loads((self.sandbox.home / ".claude.json").read_text()).get("mcpServers")
        terminal = Terminal(self.sandbox, [self.program, *self.flags()], self.env)
        terminal.wait_for("? for shortcuts")
        if has_server:
            terminal.enter("/mcp")
            terminal.wait_for("7 tools")
            terminal.press("\x1b")
            terminal.wait_for("? for shortcuts", after="7 tools")
        terminal.enter(conversation.prompt)
        return terminal

    def tool(self, name, **arguments):
        return Call(f"mcp__palms__{name}", arguments)

    def shell(self, command, **options):
        return Call("Bash", {"command": command, **options})

    def subagent(self, conversation):
        arguments = {"description": "A job", "prompt": conversation.prompt}
        arguments.update(subagent_type="general-purpose", run_in_background=False)
        return Call("Agent", arguments)


class Codex(Client):
    name = "codex"
    package_file = "@openai/codex/bin/codex.js"
    env = {"MOCK_KEY": "dummy"}
    # None is the default model, which reaches the shell only through a JavaScript tool.
    model = "mock"
    shell_sandbox = "workspace-write"

    def log_in(self):
        self.write_config(".codex/config.toml", f"""\
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "{MODEL_URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"

# Its sandbox would make a .git in /tmp, which then counts as every scratch folder's workspace.
[sandbox_workspace_write]
exclude_slash_tmp = true

[projects."{self.sandbox.project}"]
trust_level = "trusted"
""")

    def interactive(self, prompt):
        return [
            *(["-m", self.model] if self.model else []),
            *("-s", self.shell_sandbox),
            *("-c", 'mcp_servers.palms.default_tools_approval_mode="approve"'),
            "--dangerously-bypass-hook-trust",
            prompt,
        ]

    def batch(self, prompt):
        return ["exec", *self.interactive(prompt)]

    def tool(self, name, **arguments):
        return Call(name, arguments, namespace="mcp__palms")

    def shell(self, command, **options):
        return Call("exec_command", {"cmd": command, **options})


class Gemini(Client):
    name = "gemini"
    package_file = "@google/gemini-cli/bundle/gemini.js"
    env = {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def log_in(self):
        self.write_config(".gemini/settings.json", {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        })

    def batch(self, prompt):
        return ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt]

    def tool(self, name, **arguments):
        return Call(f"mcp_palms_{name}", arguments)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})


class Opencode(Client):
    name = "opencode"
    package_file = "opencode-linux-x64/bin/opencode"
    env = {
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "npm_config_fetch_retries": "0",
    }

    def log_in(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{MODEL_URL}/v1", "apiKey": "dummy"},
            "models": {"m": {}},
        }
        config = {"model": "mock/m", "provider": {"mock": provider}}
        self.write_config(".config/opencode/opencode.json", config)

    def batch(self, prompt):
        return ["run", prompt]

    def interactive(self, prompt):
        return ["--prompt", prompt]

    def tool(self, name, **arguments):
        return Call(f"palms_{name}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A command"})

    def subagent(self, conversation):
        arguments = {"description": "A job", "prompt": conversation.prompt}
        return Call("task", {**arguments, "subagent_type": "general"})


DRIVERS = {driver.name: driver for driver in (Claude, Codex, Gemini, Opencode)}

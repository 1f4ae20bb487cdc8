"""A home with agent clients in it, for the tests of set-up and doctor."""

import json
import os
import shutil
import sys
import tomllib

APPLICATION_SETTINGS = "Library/Application Support" if sys.platform == "darwin" else ".config"
CLIENTS = {
    "claude": [".claude.json", ".claude/settings.json"],
    "codex": [".codex/config.toml", ".codex/hooks.json"],
    "gemini": [".gemini/settings.json"],
    "opencode": [".config/opencode/opencode.json", ".config/opencode/plugins/palms.js"],
    "cursor": [".cursor/mcp.json", ".cursor/hooks.json"],
    "vscode": [f"{APPLICATION_SETTINGS}/Code/User/mcp.json", ".copilot/hooks/palms.json"],
}
PREFIX = "CLAUDE_CODE_SHELL_PREFIX"


class Home:
    """PATH has a shell and git and no client, whatever this machine has installed."""

    def __init__(self, palms):
        self.palms = palms
        self.path = palms.home
        self.tools = palms.scratch / "tools"
        self.tools.mkdir()
        for tool in ("sh", "bash", "git"):
            (self.tools / tool).symlink_to(shutil.which(tool))
        palms.env["PATH"] = str(self.tools)
        self.program = self.install("bin/palms")

    def install(self, name):
        """Puts the program at that path, relative to the home."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(os.path.realpath(self.palms.program), path)
        except OSError:
            shutil.copy(self.palms.program, path)
        return path

    def call(self, *arguments, program=None, **options):
        return self.palms.spawn([program or self.program, *arguments], **options).finish()

    def setup(self, *arguments, **options):
        reply = self.call("setup", "--yes", *arguments, **options)
        assert reply.code == 0, reply
        return reply

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=2) + "\n"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        text = (self.path / name).read_text(encoding="utf-8-sig")
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)

    def edit(self, name, change):
        """Rewrites a JSON file as a client would."""
        value = self.read(name)
        change(value)
        self.write(name, value)

    def prefix_target(self):
        """The program behind Claude Code's prefix, which is the same in both of its readings."""
        prefix = self.read(".claude/settings.json")["env"][PREFIX]
        assert os.readlink(prefix) == os.readlink(prefix.removesuffix(" --shell"))
        return self.path / os.readlink(prefix)

    def snapshot(self):
        """Every folder and file. Of a program only its size, and of a link its target."""
        def content(path):
            if path.is_dir():
                return None
            if path.is_symlink():
                return os.readlink(path)
            return path.stat().st_size if path.name == "palms" else path.read_bytes()
        return {str(path.relative_to(self.path)): content(path) for path in self.path.rglob("*")}


def hook_commands(settings):
    return [hook["command"] for groups in settings["hooks"].values()
            for group in groups for hook in group["hooks"]]

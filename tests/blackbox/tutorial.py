"""Follows a page of the manual as its reader would, with whichever `palms` is on the PATH.

What a fenced block means follows from its language and from the sentence before it:

- after "Save this as `NAME`:", it is that file;
- `sh` holds commands that succeed, and `console` holds commands after "$ " with what they print;
- `json` after "calls `TOOL`" is an agent's call, and the next `json` is part of the result;
- after "<!-- not run: WHY -->", it is passed over.

In what a command prints, "…" stands for any text. Times, ids, ports and line numbers may differ.
"""

import json
import re
import subprocess
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[2] / "docs/tutorial.md"
DEADLINE_SECONDS = 240
BLOCK = re.compile(r"^([^\n]+)\n+```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
VARYING = [
    (r"(?m)^\d+:", "LINE:"),
    (r"\b[\d.]+ ?(ms|s|min|m)\b( ?\d+ ?s\b)?( \([\d:]+\))?", "TIME"),
    (r"\br\w{11}\]", "RUN]"),
    (r"\b2\d{4}\b", "PORT"),
    (r"\bby\s+\S+\s+after", "by CALLER after"),
    (r"={3,}", "==="),
    (r"\s+", " "),
]


def steady(text):
    for pattern, name in VARYING:
        text = re.sub(pattern, name, text)
    return text


def shows(shown, printed):
    parts = [re.escape(part.strip()) for part in steady(shown).split("…")]
    return re.search(".*".join(parts), steady(printed)) is not None


def exchanges(console):
    """Each command of a `console` block, with what it prints."""
    return [tuple(part.split("\n", 1)) for part in re.split(r"(?m)^\$ ", console)[1:]]


class Reader:
    """`env` has a scratch HOME. It and the other `options` are those of subprocess.Popen."""

    def __init__(self, env, cwd, **options):
        self.home = Path(env["HOME"])
        self.options = {"env": env, "cwd": cwd, "encoding": "utf-8", **options}
        self.result = None

    def follow(self, page=TUTORIAL):
        text = page.read_text(encoding="utf-8")
        blocks = BLOCK.findall(text)
        assert 0 < len(blocks) == text.count("```") // 2
        try:
            for block in blocks:
                self.take(*block)
        finally:
            self.type("palms stop --mine; palms daemon stop")

    def take(self, lead, language, text):
        if lead.startswith("<!-- not run: "):
            return
        if file := re.search(r"Save this as `(.+?)`", lead):
            self.run(["tee", file[1]], input=text, check=True)
        elif language == "sh":
            for command in text.splitlines():
                self.check(command, "")
        elif language == "console":
            for command, shown in exchanges(text):
                self.check(command, shown)
        elif tool := re.search(r"calls `(\w+)`", lead):
            self.result = self.call_as_claude_code(tool[1], json.loads(text))
        else:
            assert language == "json", f"what is a reader to do after {lead!r}?"
            for field, shown in json.loads(text).items():
                found = self.result[field]
                assert shows(shown, found) if isinstance(shown, str) else shown == found, found

    def run(self, argv, input="", **options):
        return subprocess.run(argv, input=input, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              timeout=DEADLINE_SECONDS, **self.options, **options)

    def type(self, command):
        """As in one shell, the next command starts in the folder where this one ended."""
        done = self.run(["bash", "-c", f"trap 'pwd >~/.folder' EXIT\n{command}"])
        self.options["cwd"] = (self.home / ".folder").read_text().rstrip("\n")
        return done

    def check(self, command, shown):
        done = self.type(command)
        assert shows(shown, done.stdout), f"$ {command}\n{done.stdout}"
        fails = re.search(r"(?m)^FAILURE ", shown) is not None
        assert done.returncode == int(fails), f"$ {command}\n{done.stdout}"

    def call_as_claude_code(self, tool, arguments):
        """Starts the server as the client's config says."""
        config = json.loads((self.home / ".claude.json").read_text())["mcpServers"]["palms"]
        options = {**self.options, "env": {**self.options["env"], **config["env"]}}
        with subprocess.Popen([config["command"], *config["args"]], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE, **options) as server:
            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

            def ask(id, method, params):
                send(id=id, method=method, params=params)
                return next(message["result"] for message in map(json.loads, server.stdout)
                            if message.get("id") == id)

            ask(1, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {},
                                  "clientInfo": {"name": "claude-code", "version": "1"}})
            send(method="notifications/initialized")
            return ask(2, "tools/call", {"name": tool, "arguments": arguments})["structuredContent"]

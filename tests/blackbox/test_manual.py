"""PALMS accepts the manual's examples, and the manual's links lead somewhere."""

import functools
import json
import re
import shlex
import shutil
import socket
import sys

import pytest

from hook_client import Agent
from manual import PAGES, Page
from stage_support import TEXT, write

# An example's PATH has only these, so it can reach no other tool and no agent client.
REAL_TOOLS = "bash sh cat cp cut dirname echo false git grep head sed seq sleep tail true".split()
STAND_INS = "cargo docker gofmt make npm postgres pytest python python3".split()
SERVE = ("import signal, socket, sys; port = socket.create_server(('127.0.0.1', int(sys.argv[1])));"
         "print('page reload', flush=True); signal.pause()")
STAND_IN = f"""[ -z "$PORT" ] || exec {shlex.join([sys.executable, "-c", SERVE])} "$PORT"
[ "$*" != "compose up" ] || {{ echo >up; exec sleep 600; }}
[ "$1 $2" != "compose exec" ] || [ -e up ] || exit 1
echo '1 passed'"""
TOOLS = {**dict.fromkeys(STAND_INS, STAND_IN), "ssh": "echo ERROR",
         "npx": "echo renamed >>src/a.ts", "jq": "cat >/dev/null"}
PROJECT_TOOLS = {"node_modules/.bin/vite": STAND_IN, "configure.sh": "printf 'Go on? '; read -r _"}
PROJECT_FILES = {".gitignore": "node_modules\n", "src/a.ts": TEXT, "src/a.py": TEXT,
                 "build.json": '{"command": ["make"]}'}

# test_tutorial.py runs the examples of these with real tools.
EXAMPLE_PAGES = [page for page in PAGES if page.name not in ("README.md", "tutorial.md")]


def each_page(keep=lambda page: True):
    return pytest.mark.parametrize("page", filter(keep, PAGES), ids=lambda page: page.name)


def each_block(keep):
    return pytest.mark.parametrize("block", [
        pytest.param(block, id=page.name,
                     marks=pytest.mark.skipif(bool(block.exemption), reason=block.exemption))
        for page in EXAMPLE_PAGES for block in page.blocks if keep(block)])


def install(folder, scripts):
    for name, script in scripts.items():
        write(folder, {name: f"#!/bin/sh\n{script}\n"})
        (folder / name).chmod(0o755)


@pytest.fixture
def refusals(palms):
    """Furnishes the project. The result is a file that exists once `palms` has exited with 125."""
    tools, record = palms.scratch / "tools", palms.scratch / "refusals"
    install(tools, {**TOOLS, "palms": f"""{shlex.quote(palms.program)} "$@"; code=$?
        [ $code != 125 ] || echo "$*" >>{shlex.quote(str(record))}; exit $code"""})
    for name in REAL_TOOLS:
        (tools / name).symlink_to(shutil.which(name))
    install(palms.workspace, PROJECT_TOOLS)
    write(palms.workspace, PROJECT_FILES)
    palms.env["PATH"] = str(tools)
    return record


def overwrite_edits(palms):
    """The run `codemod` has overwritten an edit in each of two files."""
    gate, agent = palms.gate(), Agent(palms)
    palms.start(f"cp -R src old; sed -i 1d old/*; {gate.script}; cp old/* src", "--task-id",
                "codemod")
    gate.reached()
    for file in sorted(palms.workspace.glob("src/*")):
        call = agent.tool("Edit", {"file_path": str(file)})
        agent.hook("before", **call)
        file.write_text(TEXT.replace("line 2", "edited"))
        agent.hook("after", **call)
    gate.open()
    record = palms.ended("codemod")
    assert "failed_steps" not in record and len(record["conflicts"]) == 2


def type_in(palms, command):
    """A port in an example may be somebody's, so a free one takes its place."""
    port = None
    if "--ready-port" in command:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = re.sub(r"--ready-port[ =]\d+", f"--ready-port {port}", command)
    return palms.spawn(["/bin/bash", "-c", command], env={"PORT": port}).finish()


@each_page(lambda page: page in EXAMPLE_PAGES and any(block.commands for block in page.blocks))
def test_examples_are_accepted(palms, refusals, page):
    blocks = [block for block in page.blocks if block.commands]
    commands = [command for block in blocks if not block.exemption for command in block.commands]
    if not commands:
        pytest.skip("; ".join(block.exemption for block in blocks))
    if any("resolve codemod" in command for command in commands):
        overwrite_edits(palms)
    for command in commands:
        reply = type_in(palms, command)
        assert not refusals.exists() and "syntax error" not in reply.err, (command, reply)


def test_a_refusal_is_seen_even_in_a_pipe(palms, refusals):
    assert type_in(palms, "palms list --no-such-flag | cat").code == 0
    assert refusals.read_text() == "list --no-such-flag\n"


@each_block(lambda block: block.language == "json")
def test_json_parses_and_contracts_run(palms, refusals, block):
    value = json.loads(block.text)
    if {"command", "script"} & set(value) and "run_id" not in value:
        assert palms.run(value).record["status"] != "START_ERROR"


@each_block(lambda block: block.language == "toml")
def test_configs_are_accepted(palms, block):
    write(palms.state, {"config.toml": block.text})
    assert palms.run(["true"]).code == 0


def test_the_verbs_and_flags_that_are_named_exist(palms):
    @functools.cache
    def flags_of(verb):
        reply = palms(verb, "--help")
        assert reply.code == 0, verb
        return re.findall(r"--[a-z-]+", reply.out)

    for page in PAGES:
        for mention in page.mentions:
            known = flags_of(mention.split()[1])
            for flag in re.findall(r"--[a-z-]+", mention.partition(" -- ")[0]):
                assert flag in known, (page.name, mention)


@each_page()
def test_links_lead_somewhere(page):
    for file, anchor in page.links:
        assert file.exists(), file
        assert not anchor or anchor in Page(file).anchors, (file.name, anchor)

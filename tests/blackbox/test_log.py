"""`palms log` and the tool read_log give any part of a run's output, by its true line numbers."""

import json
import subprocess

import pytest

from support import eventually


def numbers(first, last):
    return "".join(f"{number}\n" for number in range(first, last + 1))


@pytest.fixture
def counted(palms):
    """A run that printed the numbers of its 90,000 lines, most of which the cap dropped."""
    task = {"script": "seq 90000", "output_policy": {"max_log_bytes": 65536}}
    return palms.run(task).record["run_id"]


@pytest.mark.parametrize("flags, expected", [
    (["--tail", "3"], numbers(89998, 90000)),
    (["--tail", "0"], ""),
    (["--lines", "5:7"], numbers(5, 7)),
    (["--lines", ":2"], numbers(1, 2)),
    (["--lines", "89999:"], numbers(89999, 90000)),
    (["--lines", "7", "--numbers"], "7: 7\n"),
    (["--lines", "90001:"], ""),
    (["--lines", "1:50", "--tail", "2"], numbers(49, 50)),
    (["--grep", "^899.7$", "--tail", "2"], "89987: 89987\n89997: 89997\n"),
])
def test_choosing_lines(palms, counted, flags, expected):
    reply = palms("log", counted, *flags)
    assert (reply.code, reply.out) == (0, expected)


def test_a_gap_is_marked_and_the_numbers_after_it_are_true(palms, counted):
    lines = palms.json("log", counted).records
    [gap] = [line for line in lines if "dropped_bytes" in line]
    assert gap["dropped_bytes"] == palms.show(counted)["log"]["dropped_bytes"]
    whole = [line for line in lines if "…" not in line.get("text", "…")]
    assert len(whole) > 5000 and all(line["text"] == str(line["line"]) for line in whole)
    assert "dropped" in palms("log", counted, "--lines", "40000:40001").out
    assert "dropped" in palms("log", counted, "--raw").err


@pytest.mark.parametrize("flags, named", [
    (["--lines", "9:3"], "9:3"), (["--lines", "0:3"], "0:3"), (["--lines", "a-b"], "a-b"),
    (["--grep", "(a"], "(a"), (["--tail=-1"], "--tail"), (["--raw"], "--raw"),
])
def test_a_bad_choice_is_refused(palms, counted, flags, named):
    assert named in palms.json("log", counted, *flags).error["message"]


def test_new_gives_each_caller_each_line_once(palms):
    gate = palms.gate()
    run = palms.start(f"echo one; printf tw; {gate.script}; echo o")
    eventually(lambda: palms.log(run) == b"one\ntw")
    assert palms("log", run, "--grep", "one").out == "1: one\n"
    assert palms.json("log", run, "--new").records == [
        {"line": 1, "text": "one"}, {"line": 2, "text": "tw", "open": True}]
    gate.open()
    palms.ended(run)
    assert palms("log", run, "--new").out == "two\n"
    assert palms("log", run, "--new").out == ""
    assert palms("log", run, "--new", caller="other").out == "one\ntwo\n"


@pytest.mark.parametrize("flags", [[], ["--raw"]])
def test_follow_prints_output_as_it_comes_until_the_end(palms, flags):
    first, second = palms.gate(), palms.gate()
    run = palms.start(f"echo one; {first.script}; echo two; {second.script}; echo three")
    seen = palms.new_path("seen")
    with open(seen, "wb") as file:
        call = palms.background("log", run, "--follow", *flags, stdout=file)
    eventually(lambda: seen.read_text() == "one\n")
    first.open()
    eventually(lambda: seen.read_text() == "one\ntwo\n")
    second.open()
    assert call.finish().code == 0
    assert seen.read_text() == "one\ntwo\nthree\n"


def read_log_pages(palms, **arguments):
    """Calls the tool, and then each `next` that it gives."""
    server = palms.background("mcp", stdin=subprocess.PIPE).popen

    def ask(method, **params):
        request = {"jsonrpc": "2.0", "id": len(pages), "method": method, "params": params}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        pages.append(json.loads(server.stdout.readline())["result"])

    pages = []
    ask("initialize", protocolVersion="2025-06-18", capabilities={},
        clientInfo={"name": "test", "version": "1"})
    while arguments:
        ask("tools/call", name="read_log", arguments=arguments)
        assert len(pages[-1]["content"][0]["text"]) <= 8000 and len(pages) < 100
        next_call = pages[-1]["structuredContent"].get("next", "read_log null")
        arguments = json.loads(next_call.removeprefix("read_log "))
    return [page["structuredContent"]["output"] for page in pages[1:]]


@pytest.mark.parametrize("arguments, wanted", [
    ({}, range(1, 3001)),
    ({"new": True}, range(1, 3001)),
    ({"lines": "100:2000", "grep": "[02468]$"}, range(100, 2001, 2)),
    ({"tail": 2000}, range(1001, 3001)),
])
def test_the_tools_pages_are_bounded_and_miss_no_line(palms, arguments, wanted):
    run = palms.run("seq 3000").record["run_id"]
    pages = read_log_pages(palms, id=run, **arguments)
    assert len(pages) > 1
    in_order = reversed(pages) if "tail" in arguments else pages
    assert "\n".join(in_order).split("\n") == [f"{number}: {number}" for number in wanted]


def test_the_tool_shows_the_match_in_a_line_that_it_cuts(palms):
    (palms.workspace / "wide").write_text("x" * 9000 + "needle" + "y" * 9000 + "\n")
    [page] = read_log_pages(palms, id=palms.run("cat wide").record["run_id"], grep="ne+dle")
    assert page.startswith("1: …x") and "xneedley" in page and page.endswith("y…")

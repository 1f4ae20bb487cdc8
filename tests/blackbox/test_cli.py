"""The command line itself: flags, help, errors, exit codes and what people see."""

import codecs
import contextlib
import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import termios

import pytest
from support import DEADLINE_SECONDS, child, eventually

RED = "\033[31m"


class Terminal:
    """A call whose stdout and stderr are one terminal."""

    def __init__(self, palms, *arguments, columns=80, env=None):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.call = palms.background(*arguments, stdout=slave, stderr=slave,
                                     env={"TERM": "xterm", **(env or {})})
        os.close(slave)
        self._seen = b""

    def _read(self):
        assert select.select([self._master], [], [], DEADLINE_SECONDS)[0], self._seen
        with contextlib.suppress(OSError):  # Linux reports the terminal's end as EIO.
            more = os.read(self._master, 65536)
            self._seen += more
            return bool(more)
        return False

    def until(self, pattern):
        while not re.search(pattern.encode(), self._seen):
            assert self._read(), self._seen

    def finish(self):
        while self._read():
            pass
        os.close(self._master)
        self.call.finish()
        return self._seen.decode()


def finished(palms, *steps):
    """A run that has ended, and whose caller has not been told."""
    gate = palms.gate()
    run_id = palms.start(child(*gate.steps, *steps))
    gate.open()
    palms.ended(run_id)
    return run_id


def test_every_listed_verb_has_help_and_none_touches_the_state(palms):
    verbs = re.findall(r"^  (\w+)  ", palms("--help").out, re.MULTILINE)
    assert {"run", "start", "wait", "stop", "list", "show", "events", "mcp"} <= set(verbs)
    for verb in verbs:
        reply = palms(verb, "--help")
        assert reply.code == 0 and f"palms {verb}" in reply.out and "Examples" in reply.out
        assert palms("help", verb).out == reply.out
    assert not palms.state.exists()


def test_listing_names_tells_nothing(palms):
    (palms.workspace / "palms.toml").write_text('[tasks.build]\nscript = "true"')
    gate = palms.gate()
    run_id = palms.start(child(*gate.steps), "--task-id", "job")
    gate.open()
    palms.ended(run_id)
    assert palms("list", "--names").out == f"job\n{run_id}\n"
    assert palms("tasks", "--names").out == "build\n"
    assert len(palms.events()) == 1


def test_version(palms):
    version = palms("--version", "--json").records[0]["version"]
    assert re.fullmatch(r"\d+\.\d+\.\d+", version)
    assert palms("--version").out == f"palms {version}\n"


@pytest.mark.parametrize("arguments, hint", [
    ([], "no command"),
    (["strat"], '"start"'),
    (["--verison"], '"--version"'),
    (["rnu"], '"run"'),
    (["cancel", "web"], '"stop"'),
    (["make"], "palms run -- make"),
    (["--task-id", "x", "run"], "comes first"),
    (["run", "--label", "x", "--", "true"], "--task-id"),
    (["run", "--after", "", "--", "true"], "--after is empty"),
    (["run", "--cwd=", "--", "true"], "--cwd is empty"),
    (["send", "x", "-y"], 'after "--"'),
    (["send", "x", "two", "words"], "quotes"),
    (["run"], "-c SCRIPT"),
    (["run", "make"], 'after "--"'),
    (["run", "--max-duraton", "1m", "--", "true"], "--max-duration"),
    (["run", "--max-duration", "soon", "--", "true"], "30s"),
    (["run", "--max-duration", "", "--", "true"], "--max-duration is empty"),
    (["run", "--timeout", "-1", "--", "true"], "negative"),
    (["run", "--leftovers", "maybe", "--", "true"], '"keep"'),
    (["run", "-c", "true", "--", "true"], "keep one"),
    (["run", "--spec", "absent.json"], "absent.json"),
    (["start", "--lifetime", "caller", "--", "true"], "palms run"),
    (["wait"], "needs ID"),
    (["stop"], "--mine"),
    (["stop", "x", "--mine"], "not both"),
    (["list", "--limit", "0"], "at least 1"),
    (["events", "--timeout", "1"], "--follow"),
])
def test_a_usage_error_names_the_fix(palms, arguments, hint):
    plain = palms(*arguments)
    assert (plain.code, plain.out) == (125, "") and hint in plain.err
    error = palms("--json", *arguments).error
    assert error["code"] == "bad_input" and hint in error["message"]
    assert palms.list("--all") == []


def test_words_after_the_dashes_reach_the_command_unchanged(palms):
    words = [b"", b"[a,b]", b"++", b"--json", b"--", b"--help", b"\xff\n", b"--x="]
    reply = palms("run", "--", "sh", "-c", r'printf "%s\0" "$@" >words', "sh", *words)
    assert reply.code == 0 and reply.out.startswith("SUCCESS")
    assert (palms.workspace / "words").read_bytes().split(b"\0")[:-1] == words


def test_flags_override_a_contract_file(palms):
    contract = {"script": 'echo "$A $B ${C-unset}"; exit 3', "env": {"A": "a", "B": "b"},
                "task_id": "file", "exit_criteria": {"success_exit_codes": [9]}}
    record = palms.run(contract, "--env", "B=[x,y]", "--unset-env", "C", "--task-id=flag",
                       "--success-exit-codes", "0,3", env={"C": "c"}).record
    assert (record["status"], record["task_id"]) == ("SUCCESS", "flag")
    assert "a [x,y] unset" in record["output"]


@pytest.mark.parametrize("mark, encoding", [
    (b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_a_saved_contract_is_read_from_stdin(palms, mark, encoding):
    text = json.dumps({"command": child("print", "grüße")}, indent=2, ensure_ascii=False)
    saved = mark + (text + "\n").replace("\n", "\r\n").encode(encoding)
    assert "grüße" in palms("run", "--spec", "-", "--json", input=saved).record["output"]


def test_an_endless_contract_is_refused(palms):
    assert "--spec /dev/zero" in palms.json("run", "--spec", "/dev/zero").error["message"]


def test_the_exit_code_of_wait_is_the_first_that_is_not_zero(palms):
    good, three, four = (finished(palms, "exit", code) for code in (0, 3, 4))
    live = palms.start(child(*palms.gate().steps))
    assert palms.wait(good, four, three).code == 4
    assert palms.wait(good, live, "--timeout", "0").code == 75
    assert palms.wait(live, good, "--any").code == 0
    assert palms.wait(live, three, "--any").code == 3
    assert palms.wait(live, "--any", "--timeout", "0").code == 75


def test_a_notice_that_ends_a_wait_is_in_its_record(palms):
    run_id = palms.start(child(*palms.gate().steps), "--max-duration", "500ms",
                         "--kill-on-timeout", "false")
    reply = palms.wait(run_id)
    assert reply.code == 75
    assert [notice["kind"] for notice in reply.record["notices"]] == ["overdue"]


def test_a_reply_that_cannot_be_written_is_not_told(palms):
    run_id = finished(palms)
    with open(os.devnull, "rb") as unwritable:
        for arguments in (["wait", run_id], ["events"]):
            reply = palms.json(*arguments, stdout=unwritable)
            assert reply.code == 125 and "standard output" in reply.err
    assert [notice["run"]["run_id"] for notice in palms.events()] == [run_id]


@pytest.mark.parametrize("verb", [["show"], ["wait", "--json"], ["log"]], ids=" ".join)
def test_a_reader_that_has_left_is_no_fault(palms, verb):
    run_id = finished(palms, "print", "a line")
    read_end, write_end = os.pipe()
    os.close(read_end)
    with open(write_end, "wb") as pipe:
        reply = palms(*verb, run_id, stdout=pipe)
    assert (reply.code, reply.err) == (141, "")


def test_a_non_blocking_stdout_gets_every_byte(palms):
    run_id = palms.run(child("count", 50_000)).record["run_id"]
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    with open(read_end, "rb") as reader:
        with open(write_end, "wb") as writer:
            call = palms.background("log", run_id, "--raw", stdout=writer)
            eventually(lambda: not select.select([], [writer], [], 0)[1])
        assert reader.read() == palms.log(run_id)
    assert call.finish().code == 0


def test_a_non_blocking_stdin_is_waited_for(palms):
    read_end, write_end = os.pipe()
    os.set_blocking(read_end, False)
    with open(read_end, "rb") as reader, open(write_end, "wb") as writer:
        call = palms.background("run", "--json", "--spec", "-", stdin=reader)
        eventually(lambda: call.process.status() in ("sleeping", "zombie"))
        writer.write(json.dumps({"command": child("exit", 3)}).encode())
    assert call.finish().code == 3


def test_people_are_told_a_run_and_its_notice_in_one(palms):
    run = palms.hold("--notify-pattern", "ERROR", before=("print", "ERROR x"))
    out = palms("wait", run.id).out
    assert out.count("RUNNING") == 1 and re.search(r"match +ERROR x", out)


def test_an_expected_stop_is_confirmed(palms):
    assert "counts as this stop" in palms("stop", palms.hold().id, "--expect").out


def test_other_notices_are_shown_only_at_a_terminal(palms):
    other = finished(palms)
    assert other not in palms.run(child()).out + palms("run", "--", *child()).out
    assert other in Terminal(palms, "run", "--", *child()).finish()
    assert palms.events() == []


def test_events_follow_prints_notices_as_they_come(palms):
    follower = Terminal(palms, "events", "--follow")
    for _ in range(2):
        follower.until(f"(?s)ended:.*SUCCESS.*{finished(palms)}")
    follower.call.signal(signal.SIGINT)
    assert follower.finish().count("ended:") == 2
    assert follower.call.popen.returncode == 0


def test_people_get_the_output_and_then_the_status(palms):
    reply = palms("run", "--", *child("print", "the cause", "exit", 3))
    assert (reply.code, reply.err) == (3, "")
    assert re.search(r"the cause\nFAILURE  ", reply.out) and "\033" not in reply.out


@pytest.mark.parametrize("env, coloured", [
    ({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour(palms, env, coloured):
    assert (RED in Terminal(palms, "run", "--", *child("exit", 1), env=env).finish()) == coloured


def test_a_stop_does_not_look_like_a_failure(palms):
    run_id = palms.start(child(*palms.gate().steps))
    screen = Terminal(palms, "stop", run_id, "--reason", "unneeded").finish()
    assert "TERMINATED" in screen and "unneeded" in screen
    assert RED not in screen and not re.search("fail|error", screen, re.IGNORECASE)


def test_the_live_line_ticks_without_output_and_is_erased(palms):
    gate = palms.gate()
    terminal = Terminal(palms, "run", "--", *child("print", "linking", *gate.steps),
                        env={"NO_COLOR": "1"})
    terminal.until(r"RUNNING 0:(?!00)\d\d  linking")
    gate.open()
    before, after = terminal.finish().rsplit("\r\033[K", 1)
    assert "\n" not in before
    assert "SUCCESS" in after and "RUNNING" not in after


def test_json_at_a_terminal_is_only_json(palms):
    terminal = Terminal(palms, "run", "--json", "--timeout", "400ms", "--",
                        *child("print", "linking", *palms.gate().steps))
    assert json.loads(terminal.finish())["status"] == "RUNNING"


def test_a_list_fits_the_terminal_and_hides_control_characters(palms):
    run_id = palms.start(child("print", "\033[2J" + "x" * 300), "--task-id", "a\033]0;title\ab\nc")
    eventually(lambda: palms.show(run_id)["state"] == "DONE")
    lines = Terminal(palms, "list", columns=70, env={"NO_COLOR": "1"}).finish().splitlines()
    assert len(lines) == 2 and lines[1].startswith(run_id)
    assert all(len(line) <= 70 and line.isprintable() for line in lines)
    assert "\033" not in palms("show", run_id).out


def test_the_names_of_other_tools_work(palms):
    palms.start("echo up; sleep 60", "--name", "web", "--ready-pattern", "up")
    for words in (["ps"], ["ls"], ["status"], ["status", "--limit", "1"], ["status", "web"]):
        assert palms.json(*words).record["task_id"] == "web"
    assert "up" in palms("logs", "web").out
    assert palms.json("kill", "web").record["status"] == "TERMINATED"

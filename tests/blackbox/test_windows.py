"""What is particular to palms.exe: jobs, exceptions, shells, batch files, names and paths."""

import json
import shutil
import socket
from pathlib import Path

import pytest
from hook_client import Agent
from mcp_client import Server
from support import alive, assert_event, child, eventually, gone, leftovers, windows

pytestmark = pytest.mark.windows
needs_powershell = pytest.mark.wine_lacks("PowerShell")

BASE = b"".join(b"line %d = %d\r\n" % (number, number) for number in range(10))


def native(path):
    return windows.shown(Path(path)).replace("/", "\\")


def printed(palms, task, *flags, **options):
    record = palms.run(task, *flags, **options).record
    assert_event(record, "SUCCESS")
    return palms.log(record["run_id"]).decode().splitlines()


def test_an_exception_is_a_crash_with_its_name(palms):
    record = palms.run(child("crash")).record
    assert_event(record, "CRASHED", exit_code=0xC0000005, signal=None)
    assert "STATUS_ACCESS_VIOLATION" in record["summary"]


def test_a_negative_exit_code_is_no_crash(palms):
    assert_event(palms.run(child("exit", -2)).record, "FAILURE", exit_code=0xFFFFFFFE)


def test_a_deadline_ends_the_run(palms):
    reply = palms.run(child("hang"), "--max-duration", "300ms")
    assert_event(reply.record, "TIMEOUT")
    assert reply.code == 124


def test_a_stop_reaches_a_detached_orphan_and_spares_the_twin(palms):
    def tree(name):
        run = palms.hold(before=("spawn", "[", "detach", "[", "pid", name, "hang", "]", "]"))
        return run, [run.command, palms.process_in(name)]

    (run, stopped), (twin, spared) = tree("a"), tree("b")
    assert_event(palms.stop(run.id).record, "TERMINATED")
    assert [alive(process) for process in stopped + spared] == [False, False, True, True]
    assert palms.show(twin.id)["status"] == "RUNNING"


def test_stop_ends_a_lost_tree_through_its_job(palms):
    run = palms.hold("--stop-grace", "100ms", before=(
        "spawn", "[", "detach", "[", "ignore-stop", "pid", "orphan", "hang", "]", "]"))
    tree, twin = [run.command, palms.process_in("orphan")], palms.hold()
    keeper = palms.keeper_of(run.command)
    keeper.kill()
    gone(keeper)
    eventually(lambda: leftovers(palms.show(run.id)) == {process.pid: "kept" for process in tree})
    assert_event(palms.stop(run.id).record, "LOST")
    assert [alive(process) for process in (*tree, twin.command)] == [False, False, True]


def test_a_run_started_by_a_run_outlives_it_with_its_orphans(palms):
    gate = palms.gate()
    inner = child("spawn", "[", "detach", "[", "pid", "orphan", "hang", "]", "]", *gate.steps,
                  "print", "up")
    outer = palms.start([native(palms.program), "start", "--task-id", "inner",
                         "--ready-pattern", "up", "--", *inner])
    tree = [gate.reached(), palms.process_in("orphan")]
    assert_event(palms.stop(outer).record, "TERMINATED")
    assert all(map(alive, tree))
    gate.open()
    eventually(lambda: palms.show("inner")["status"] == "SUCCESS")
    assert not any(map(alive, tree))


def test_a_run_ends_with_its_caller_on_request(palms):
    gate = palms.gate()
    call = palms.begin("run", child(*gate.steps), "--task-id", "job", "--lifetime", "caller")
    gate.reached()
    call.close()
    assert_event(palms.wait("job").record, "TERMINATED")


def test_a_run_waits_for_its_queue_and_for_another_run(palms):
    first = palms.hold("--queue", "line")
    waiting = [palms.start(child(), "--queue", "line"), palms.start(child(), "--after", first.id)]
    assert [palms.show(run)["status"] for run in waiting] == ["QUEUED", "QUEUED"]
    first.gate.open()
    for run in waiting:
        assert_event(palms.wait(run).record, "SUCCESS")


def test_arguments_arrive_as_they_were_given(palms):
    words = ["", "a b", 'say "hi"', "C:\\dir with space\\", '\\"', "%PATH%", "*", "a&b|c", "é日本😀"]
    steps = [step for word in words for step in ("print", word)]
    assert printed(palms, {"command": child(*steps)}) == words


def test_a_command_line_over_the_limit_is_explained(palms):
    record = palms.run({"command": child("print", "x" * 33_000)}).record
    assert_event(record, "START_ERROR")
    assert "32766" in record["summary"]


def test_variable_names_have_no_case(palms):
    contract = {"command": child("env", "COLOUR", "env", "SHAPE"),
                "env": {"colour": "blue", "shape": None}}
    assert printed(palms, contract, env={"COLOUR": "red", "SHAPE": "round"}) == [
        "COLOUR=blue", "SHAPE is unset"]


@pytest.fixture
def tool(palms):
    """The contract that runs a .cmd file by its bare name, beside a script as npm installs it."""
    folder = palms.scratch / "my tools"
    folder.mkdir()
    (folder / "tool").write_text("#!/bin/sh\n")
    (folder / "tool.cmd").write_bytes(
        f'@"{native(child()[0])}" %*\r\n@exit /b %errorlevel%\r\n'.encode())
    return lambda *steps: {"command": ["tool", *steps], "env": {"Path": native(folder)}}


def test_a_batch_file_is_found_and_its_arguments_stay_text(palms, tool):
    assert printed(palms, tool("print", "a & echo b", "print", "x>y")) == ["a & echo b", "x>y"]
    assert_event(palms.run(tool("exit", "7")).record, "FAILURE", exit_code=7)


@pytest.mark.parametrize("word", ['"&echo made>made&"', "%PATH%", "a\nb"])
def test_what_a_batch_file_cannot_take_is_refused(palms, tool, word):
    record = palms.run(tool("print", word)).record
    assert_event(record, "START_ERROR")
    assert "batch file" in record["summary"]
    assert list(palms.workspace.iterdir()) == []


@pytest.mark.parametrize("as_command", [False, True])
def test_cmd_gets_its_script_as_it_stands(palms, as_command):
    script = f'"{native(child()[0])}" print "a b" && exit 3'
    task = {"command": ["cmd", "/c", script]} if as_command else {"script": script, "shell": "cmd"}
    record = palms.run(task).record
    assert_event(record, "FAILURE", exit_code=3)
    assert record["output"].split("\n")[0].endswith("a b")


def test_a_cmd_script_gets_its_input(palms):
    contract = {"script": f'"{native(child()[0])}" cat', "shell": "cmd", "stdin": "héllo\n"}
    assert printed(palms, contract) == ["héllo"]


def test_a_cmd_script_succeeds_with_any_path(palms):
    contract = {"script": "echo done", "shell": "cmd", "env": {"Path": native(palms.scratch)}}
    assert printed(palms, contract) == ["done"]


def test_the_usual_shell_is_one_that_runs_the_script(palms):
    assert_event(palms.run("exit 3").record, "FAILURE", exit_code=3)


def test_a_staged_write_waits_until_it_is_applied(palms):
    file = palms.workspace / "Notes.txt"
    file.write_bytes(BASE)
    steps = child("load", "Notes.txt", "replace", "line 7", "LINE 7", "save", "Notes.txt")
    record = palms.run({"command": steps, "guard": {"mode": "stage"}}).record
    assert record["staged"]["paths"] == ["Notes.txt"]
    assert file.read_bytes() == BASE
    assert palms("resolve", record["run_id"], "apply").code == 0
    assert file.read_bytes() == BASE.replace(b"line 7", b"LINE 7")


@pytest.mark.wine_lacks("junctions")
def test_a_stage_shares_a_folder_and_leaves_it_whole(palms):
    file = palms.workspace / "cache" / "kept.txt"
    file.parent.mkdir()
    file.write_bytes(BASE)
    contract = {"command": child("load", "cache/kept.txt"),
                "guard": {"mode": "stage", "share": ["cache"]}}
    assert_event(palms.run(contract).record, "SUCCESS")
    assert palms("clean").code == 0
    assert file.read_bytes() == BASE


@needs_powershell
@pytest.mark.parametrize("shell", ["pwsh", "powershell"])
def test_powershell_prints_text_and_keeps_exit_codes(palms, shell):
    script = ("Write-Progress busy; Write-Output 'é日本'; Write-Error \"went wrong\"; "
              f"& '{child()[0]}' exit 7")
    record = palms.run(script, "--shell", shell).record
    assert_event(record, "FAILURE", exit_code=7)
    assert "é日本" in record["output"] and "went wrong" in record["output"]
    assert "CLIXML" not in record["output"]


@pytest.mark.wine_lacks("output from a pseudo console's command")
def test_a_command_gets_a_terminal(palms):
    record = palms.run(child("print", "last words"), "--interactive", "pty").record
    assert_event(record, "SUCCESS")
    assert "last words" in record["output"]


def test_a_run_with_a_terminal_ends_and_its_keeper_leaves(palms):
    run = palms.hold("--interactive", "pty", then=("exit", 3))
    keeper = palms.keeper_of(run.command)
    run.gate.open()
    assert_event(palms.wait(run.id).record, "FAILURE", exit_code=3)
    gone(keeper)


def test_input_reaches_the_command(palms):
    run = palms.start(child("cat"), "--interactive", "pipe")
    palms("send", run, "héllo", "--eof")
    assert_event(palms.wait(run).record, "SUCCESS")
    assert palms.log(run) == "héllo\n".encode()


def test_a_server_is_ready_when_its_port_accepts(palms):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        gate = palms.gate()
        call = palms.begin("start", child(*gate.steps), "--ready-port", server.getsockname()[1])
        gate.reached()
        assert call.running
        server.listen()
        assert call.finish().record["status"] == "READY"


@pytest.mark.parametrize("flags, cause", [(("--stop-signal", "USR1"), "SIGUSR1"),
                                          (("--login",), "login")])
def test_what_windows_lacks_is_refused(palms, flags, cause):
    error = palms.run(child(), *flags).error
    assert error["code"] == "unsupported" and cause in error["message"]


def test_an_mcp_call_gives_the_event(palms):
    server = Server(palms)
    record = server.body("spawn_task", command=child("print", "é", "exit", 2))
    assert_event(record, "FAILURE", exit_code=2)
    assert "é" in record["output"]
    assert server.close() == 0


def test_a_hooked_edit_is_claimed_and_a_stale_write_is_repaired(palms):
    file = palms.workspace / "Notes.txt"
    file.write_bytes(BASE)
    agent = Agent(palms)
    run = palms.hold(before=("load", "Notes.txt"), caller=agent.conversation,
                     then=("replace", "line 7", "LINE 7", "save", "Notes.txt"))
    edit = agent.tool("Edit", {"file_path": native(palms.workspace / "NOTES.TXT")})
    claimant = palms.hold("--writes", "notes.txt")
    refusal = agent.hook("before", **edit)["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny"
    assert claimant.id in refusal["permissionDecisionReason"]
    palms.stop(claimant.id)

    assert agent.hook("before", **edit) is None
    edited = BASE.replace(b"line 2 = 2", b"line 2 = edited")
    file.write_bytes(edited)
    agent.hook("after", **edit)
    run.gate.open()
    assert palms.ended(run.id)["conflicts"] == [{"path": "Notes.txt", "kind": "repaired"}]
    assert file.read_bytes() == edited.replace(b"line 7", b"LINE 7")


def test_setup_writes_hooks_and_a_start_up_file_and_removal_gives_the_bytes_back(palms):
    settings, original = palms.home / "claude/settings.json", b'{"env": {"BASH_ENV": "mine"}}\r\n'
    settings.parent.mkdir()
    settings.write_bytes(original)
    program = Path(shutil.copy(palms.program, palms.home))

    def set_up(*flags):
        reply = palms.spawn([program, "setup", "claude", "--yes", *flags],
                            env={"CLAUDE_CONFIG_DIR": native(settings.parent)}).finish()
        assert reply.code == 0, reply

    set_up()
    text = settings.read_text(encoding="utf-8")
    assert "palms.exe hook claude" in text.replace("'", "") and "PowerShell" in text
    variables = json.loads(text)["env"]
    assert variables.pop("BASH_ENV").endswith("/palms/prefix/git-bash/bash_env")
    assert variables == {"PALMS_SET_BASH_ENV": "mine"}
    set_up("--remove")
    assert settings.read_bytes() == original


def test_the_daemon_starts_answers_and_stops(palms):
    assert palms("daemon", "start").code == 0
    assert palms.json("daemon", "status").records[0]["pid"] > 0
    assert palms("daemon", "stop").code == 0
    assert not palms.json("daemon", "status").records[0].get("pid")


def test_a_native_tools_output_is_read_in_the_code_page_of_its_console(palms):
    # 0x81 is the same letter in the Western code pages 437 and 850.
    (palms.workspace / "out").write_bytes(b"ung\x81ltig\r\n" + "grün\r\n".encode())
    record = palms.run(["cmd", "/c", "type", "out"]).record
    assert record["output"] == "1: ungültig\n2: grün"


def stand_in(path):
    """A copy of the test child, which fails on a shell's first argument and names it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(child()[0], path))


def test_bash_is_gits_and_not_the_launcher_of_wsl(palms):
    launcher = palms.scratch / "Microsoft/WindowsApps/bash.exe"
    launcher.parent.mkdir(parents=True)
    launcher.write_text("no program")
    git = stand_in(palms.scratch / "Git/cmd/git.exe")
    stand_in(palms.scratch / "Git/bin/bash.exe")
    path = f"{native(launcher.parent)};{native(git.parent)}"
    record = palms.run({"script": "true", "shell": "bash", "env": {"Path": path}}).record
    assert "unknown step -c" in record["output"]


def test_a_chain_for_the_old_powershell_is_explained(palms):
    shell = stand_in(palms.scratch / "powershell.exe")
    record = palms.run({"script": "npm ci && npm test", "shell": native(shell)}).record
    assert_event(record, "START_ERROR")
    assert "5.1 has no &&" in record["summary"]


def test_a_stop_ends_the_input_that_a_batch_files_question_waits_for(palms):
    run = palms.hold("--interactive", "pipe", "--stop-grace", "1h", before=("ignore-stop",),
                     then=("cat",))
    run.gate.open()
    assert_event(palms.stop(run.id).record, "TERMINATED", exit_code=0)


@pytest.mark.parametrize("job", ["open", "closed"])
def test_a_run_leaves_its_callers_job_or_is_lost_with_it(palms, job):
    holder = Path(child()[0]).with_name("palms_test_job.exe")
    gate = palms.gate()
    reply = palms.spawn([holder, job, native(palms.program), "start", "--json", "--",
                         *child(*gate.steps)]).finish()
    record = json.loads(reply.out)
    if windows.NATIVE:  # Wine does not tell a job's limits
        assert ("may not outlive" in reply.out) == (job == "closed")
    if job == "open":
        gate.open()
    assert palms.ended(record["run_id"])["status"] == ("SUCCESS" if job == "open" else "LOST")


def test_taskkill_excuses_only_the_run_that_it_names(palms):
    agent = Agent(palms, "codex")
    # Wine's taskkill gives code 0, so the runs end by themselves with that of the real one.
    named, other = (palms.hold(before=("pid", name), then=("exit", 1), caller=agent.conversation)
                    for name in "ab")
    pid = (palms.workspace / "a").read_text().split()[1 if windows.WINE else 0]
    assert agent.hook("before", **agent.shell_tool(
        rf"C:\Windows\System32\taskkill.exe /F /T /PID {pid}")) is None
    for run, status in (named, "TERMINATED"), (other, "FAILURE"):
        run.gate.open()
        assert_event(palms.ended(run.id), status)


@pytest.mark.parametrize("client, command", [
    ("codex", r"'new' | Set-Content src\notes.txt"),
    ("gemini", r"echo new > .\src\notes.txt"),
    ("claude", "echo new > /{drive}{folder}/src/notes.txt")])
def test_a_hook_reads_a_shell_call_as_its_shell_does(palms, client, command):
    (palms.workspace / "src").mkdir()
    claimant = palms.hold("--writes", "src/notes.txt")
    agent = Agent(palms, client)
    drive, folder = windows.shown(palms.workspace).split(":")
    call = agent.shell_tool(command.format(drive=drive.lower(), folder=folder))
    assert claimant.id in json.dumps(agent.hook("before", **call, cwd=native(palms.workspace)))


@pytest.mark.parametrize("name, words", [("mspdbsrv", ()), ("MSBuild", ("print", "/nodemode:1"))])
def test_a_compilers_shared_server_is_no_leftover_to_kill(palms, name, words):
    program = stand_in(palms.scratch / f"{name}.exe")
    gate = palms.gate()
    run = palms.start([native(program), "detach", "[", *words, "pid", "server", "hang", "]",
                       *gate.steps])
    server = palms.process_in("server")
    gate.open()
    assert leftovers(palms.ended(run)) == {server.pid: "kept"}
    assert alive(server)

"""A command gets what its own caller has, as in a shell, and nothing of PALMS's own."""

import os
import resource
import shutil
import signal

import pytest

from support import assert_event, child


def printed(palms, task, *flags, **options):
    record = palms.run(task, *flags, **options).record
    assert_event(record, "SUCCESS")
    return palms.log(record["run_id"]).decode()


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def test_each_caller_gives_its_own_path_folder_and_umask(palms):
    palms.hold(umask=0o002)
    for name, umask in (("first", 0o022), ("second", 0o077)):
        folder = palms.workspace / name
        write_program(folder / "tool", f"#!/bin/sh\necho {name} $(pwd) $(umask) ${{CI-none}}\n")
        output = printed(palms, ["tool"], cwd=folder, umask=umask, caller=name,
                         env={"PATH": f"{folder}:{palms.env['PATH']}"})
        assert output == f"{name} {folder} {umask:04o} none\n"


def test_the_program_is_looked_up_in_the_contracts_path_and_folder(palms):
    write_program(palms.workspace / "bin" / "tool", "#!/bin/sh\necho found\n")
    path = {"PATH": str(palms.workspace / "bin")}
    assert printed(palms, {"command": ["tool"], "env": path}) == "found\n"
    assert printed(palms, {"command": ["./tool"], "cwd": "bin"}) == "found\n"


def test_a_script_with_no_first_line_runs_as_in_a_shell(palms):
    write_program(palms.workspace / "tool", "echo found $1\n")
    assert printed(palms, ["./tool", "it"]) == "found it\n"


def test_pwd_follows_the_contracts_folder(palms):
    output = printed(palms, child("env", "PWD"), "--cwd", palms.home, env={"PWD": palms.workspace})
    assert output == f"PWD={palms.home}\n"


def test_limits_are_the_callers(palms):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 300))

    assert printed(palms, "ulimit -Sn; ulimit -Hn", preexec_fn=limit) == "200\n300\n"


def test_a_script_runs_in_bash_unless_told_otherwise(palms):
    write_program(palms.workspace / "myshell", '#!/bin/sh\necho "mine: $*"\n')
    assert printed(palms, "[[ -n $BASH_VERSION ]] && echo bash") == "bash\n"
    assert printed(palms, {"command": "echo $((1 + 2)) | cat"}) == "3\n"
    assert printed(palms, {"script": "a b", "shell": "./myshell"}) == "mine: -c a b\n"


def test_a_script_runs_in_sh_where_there_is_no_bash(palms):
    (palms.scratch / "sh").symlink_to(shutil.which("sh"))
    assert printed(palms, "echo fine", env={"PATH": palms.scratch}) == "fine\n"


def test_only_login_reads_the_profile(palms):
    (palms.home / ".profile").write_text("export FROM_PROFILE=yes\n")
    assert printed(palms, "echo ${FROM_PROFILE-no}") == "no\n"
    assert printed(palms, "echo ${FROM_PROFILE-no}", "--login").endswith("yes\n")
    assert printed(palms, child("env", "FROM_PROFILE"), "--login").endswith("FROM_PROFILE=yes\n")


def test_the_callers_input_never_reaches_the_command(palms):
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as reader, open(write_end, "wb", buffering=0) as writer:
        writer.write(b"meant for the caller\n")
        assert_event(palms.run(child("cat"), stdin=reader).record, "SUCCESS", output=None)


@pytest.mark.linux
def test_the_command_has_three_descriptors_and_its_keeper_none_of_the_callers(palms):
    read_end, write_end = os.pipe()
    with open(read_end, "rb", buffering=0) as reader:
        with open(write_end, "wb"):
            run = palms.start("echo $$ >pid; exec sleep 60", pass_fds=[write_end])
        os.set_blocking(read_end, False)
        assert reader.read(1) == b"", "the run holds its caller's pipe open"
    palms.stop(run)
    assert printed(palms, "ls /proc/$$/fd; true").split() == ["0", "1", "2"]


@pytest.mark.linux
def test_the_command_starts_with_no_signal_blocked_or_ignored(palms):
    masks = printed(palms, ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]).split()
    assert [int(mask, 16) & 0x7FFFFFFF for mask in masks[1::2]] == [0, 0]


def test_a_caller_that_ignores_or_blocks_signals_still_gets_a_true_event(palms):
    def deafen():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, signal.SIGTERM})

    assert_event(palms.run(child("exit", 3), preexec_fn=deafen).record, "FAILURE", exit_code=3)
    run = palms.hold(preexec_fn=deafen)
    assert_event(palms.stop(run.id).record, "TERMINATED", signal="SIGTERM")


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_caller_with_closed_streams_still_gets_the_exit_code(palms, closed):
    call = palms.spawn(["sh", "-c", f'exec "$@" {closed}', "sh", palms.program, "run", "--task-id",
                        "job", "--", *child("cat", "print", "out", "eprint", "err", "exit", 3)])
    assert call.finish().code == 3
    assert_event(palms.show("job"), "FAILURE", exit_code=3)
    assert palms.log("job") == b"out\nerr\n"


def test_a_caller_whose_folder_was_deleted_can_name_another(palms):
    script = 'mkdir gone; cd gone; rmdir ../gone; exec "$@"'
    call = palms.spawn(["sh", "-c", script, "sh", palms.program, "run", "--json", "--cwd",
                        palms.home, "--", *child("cwd")])
    assert str(palms.home) in call.finish().record["output"]


def test_the_keeper_is_out_of_reach_of_a_kill_aimed_at_the_task_or_its_caller(palms):
    gate = palms.gate()
    call = palms.begin("run", child("print", "needle", *gate.steps), "--task-id", "needle")
    command = gate.reached()
    keeper = palms.keeper_of(command)
    assert "needle" not in " ".join(keeper.cmdline()[1:])
    assert os.getsid(keeper.pid) != os.getsid(call.process.pid)
    assert os.getpgid(keeper.pid) != os.getpgid(command.pid)


def test_the_callers_environment_is_not_stored(palms):
    palms.run(child(), "--task-id", "job", "--request-id", "r", env={"PRIVATE": "a-private-value"})
    files = [path for path in palms.state.rglob("*") if path.is_file()]
    assert files
    assert [path for path in files if b"a-private-value" in path.read_bytes()] == []


def test_a_keeper_that_has_been_asked_still_passes_on_the_callers_limits(palms):
    first = palms.hold()
    run = palms.start("ulimit -Sn", "--after", first.id,
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 300)))
    assert palms.show(run)["status"] == "QUEUED"
    first.gate.open()
    assert palms.wait(run).record["output"] == "1: 200"

"""Codex's shell calls, which reach PALMS through the start-up files that set-up makes."""

import os
import shlex
import shutil
import subprocess

import pytest

from setup_support import Home
from support import assert_event

pytestmark = pytest.mark.linux

CONFIG = ".codex/config.toml"


class Codex:
    """Starts shells as Codex does, with the variables from its config."""

    def __init__(self, palms, shell):
        path = palms.env["PATH"]
        self.palms, self.home, self.shell = palms, Home(palms), shutil.which(shell)
        palms.env["PATH"] = path
        self.variable = {"bash": "BASH_ENV", "zsh": "ZDOTDIR"}[shell]

    def set_up(self, **env):
        self.home.setup("codex", env=env)
        self.variables = self.home.read(CONFIG)["shell_environment_policy"]["set"]

    def start(self, *words, env=None, **options):
        env = {**self.variables, "PALMS_CALLER": None, "CODEX_THREAD_ID": "thread", "SHLVL": "1",
               **(env or {})}
        return self.palms.spawn([self.shell, *words], env=env, **options)

    def call(self, *words, **options):
        return self.start(*words, **options).finish()

    def write_startup(self, text):
        """Returns the value that names the file."""
        path = self.home.write("mine/.zshenv", text)
        return str(path if self.variable == "BASH_ENV" else path.parent)

    def commands(self):
        return [run["command"] for run in self.palms.list("--all")]


@pytest.fixture(params=["bash", "zsh"])
def codex(request, palms):
    made = Codex(palms, request.param)
    made.set_up()
    return made


@pytest.mark.parametrize("snapshot", [False, True])
def test_a_call_is_a_run_of_its_thread_with_the_shells_bytes_and_code(codex, palms, snapshot):
    script = "echo $0; cat; echo aside >&2; exit 7"
    outer = f"__CODEX_SNAPSHOT_OVERRIDE_SET_0=x\nexec {codex.shell} -c {shlex.quote(script)}"
    reply = codex.start("-c", outer if snapshot else script, stdin=subprocess.PIPE).finish(b"in\n")
    assert (reply.code, reply.out, reply.err) == (7, f"{codex.shell}\nin\n", "aside\n")
    (run,) = palms.list("--all")
    assert_event(palms.show(run["run_id"]), "FAILURE", caller="thread", command=script)


def test_the_command_sees_nothing_of_it_and_inner_shells_are_no_calls(codex):
    script = "bash -c env; zsh -c env"
    assert not [line for line in codex.call("-c", script).out.splitlines()
                if line.startswith(("BASH_ENV", "ZDOTDIR", "PALMS_SET", "PALMS_INHERITED", "__p"))]
    assert codex.commands() == [script]


@pytest.mark.parametrize("source", ["config", "environment"])
@pytest.mark.parametrize("env", [{}, {"PALMS_OFF": "1"}, {"CODEX_THREAD_ID": None}])
def test_the_users_own_start_up_file_is_read_once(codex, source, env):
    value = codex.write_startup("echo read; greet() { echo hello; }\n")
    codex.home.setup("codex", "--remove")
    if source == "config":
        codex.home.write(CONFIG, f'[shell_environment_policy.set]\n{codex.variable} = "{value}"\n')
    codex.set_up(**({} if source == "config" else {codex.variable: value}))
    reply = codex.call("-c", f"greet; printenv {codex.variable}", env=env)
    assert reply.out == f"read\nhello\n{value}\n"
    assert len(codex.commands()) == (0 if env else 1)


@pytest.mark.parametrize("more", ["", "greet() { echo hello; }; "])
def test_a_login_shell_has_its_profile_once(codex, more):
    for name in (".bash_profile", ".zprofile"):
        codex.home.write(name, f"{more}echo profile; export PATH=/mine:$PATH\n")
    reply = codex.call("-lc", "echo ${PATH%%:*}" + ("; greet" if more else ""))
    assert reply.out.endswith("profile\n/mine\n" + ("hello\n" if more else ""))
    assert reply.out.count("profile") == 1


@pytest.mark.parametrize("words, code", [
    (["-ec", "false; true"], 1), (["-o", "pipefail", "-c", "false | true"], 1),
    (["-c", "exit $1", "name", "4"], 4), (["-c", "exit ${#0}", "abc"], 3),
])
def test_a_shell_with_options_or_arguments_keeps_them(codex, words, code):
    assert codex.call(*words).code == code
    assert codex.commands() == []


def test_a_call_in_a_terminal_keeps_it(codex):
    ours, theirs = os.openpty()
    with open(ours), open(theirs) as terminal:
        assert codex.call("-c", "test -t 0", stdin=terminal).code == 0
    assert codex.commands() == []


def test_without_the_program_the_shell_goes_on(codex):
    codex.home.program.unlink()
    reply = codex.call("-c", "echo ran")
    assert (reply.code, reply.out, reply.err) == (0, "ran\n", "")


def test_a_watcher_that_the_agent_kills_has_not_failed(codex, palms):
    gate = palms.gate()
    watcher = codex.start("-c", f"{gate.script}; exit $?")
    codex.call("-c", f"kill {gate.reached().pid}")
    reply = watcher.finish()
    assert reply.code == 0 and "stopped on purpose by thread" in reply.err


def test_in_a_sandbox_a_hidden_failure_is_named_and_nothing_is_left(codex, palms):
    temporary = palms.scratch / "temporary"
    temporary.mkdir()
    env = {"CODEX_SANDBOX_NETWORK_DISABLED": "1", "PALMS_HOME": "/dev/null/state",
           "TMPDIR": str(temporary)}
    reply = codex.call("-c", "echo ran; sh -c 'exit 2' | tail", env=env)
    assert (reply.code, reply.out) == (0, "ran\n") and "exit code 2" in reply.err
    assert list(temporary.iterdir()) == []


def test_a_data_folder_with_shell_syntax_in_its_name_stays_text(codex):
    codex.set_up(XDG_DATA_HOME=str(codex.home.path / "a $(b) `c` \\d \"e'"))
    assert codex.call("-c", "echo ran").out == "ran\n"
    assert codex.commands() == ["echo ran"]

"""The program in the place of a client's shell, through a link with that shell's name."""

import shutil

import pytest

from support import assert_event

pytestmark = pytest.mark.linux


@pytest.fixture(params=["bash", "zsh"])
def link(request, palms):
    path = palms.scratch / request.param
    path.symlink_to(palms.program)
    return path


def call(palms, link, *words, **env):
    env = {"PALMS_CALLER": None, "PALMS_SHELL_CALLER": "talk", **env}
    return palms.spawn([link, *words], env=env).finish()


def test_a_call_is_a_run_of_its_conversation_with_the_shells_bytes_and_code(palms, link):
    script = "echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash}; echo aside >&2; exit 7"
    reply = call(palms, link, "-c", script)
    assert (reply.code, reply.out, reply.err) == (7, f"{link.name}\n", "aside\n")
    (run,) = palms.list("--all")
    assert_event(palms.show(run["run_id"]), "FAILURE", caller="talk", command=script)


def test_a_hidden_failure_is_named(palms, link):
    reply = call(palms, link, "-c", "sh -c 'exit 2' | tail")
    assert reply.code == 0 and "exit code 2" in reply.err


@pytest.mark.parametrize("words, env", [
    (["-c", "echo ran"], {"PALMS_SHELL_CALLER": ""}), (["-c", "echo ran"], {"PALMS_OFF": "1"}),
    (["-c", "echo $1", "name", "ran"], {}),
])
def test_any_other_use_is_the_plain_shell(palms, link, words, env):
    assert call(palms, link, *words, **env).out == "ran\n"
    assert palms.list("--all") == []


def test_it_never_takes_itself_for_the_shell(palms, link):
    path = f"{link.parent}:{palms.env['PATH']}"
    assert call(palms, link, "-c", "echo ran", PALMS_SHELL=str(link), PATH=path).out == "ran\n"


def test_the_shell_that_the_user_chose_is_the_one_that_runs(palms, link):
    chosen = palms.workspace / link.name
    chosen.symlink_to(shutil.which(link.name))
    assert call(palms, link, "-c", "echo $0", PALMS_SHELL=str(chosen)).out == f"{chosen}\n"

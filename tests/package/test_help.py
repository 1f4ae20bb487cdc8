"""The man page and the completions, installed from the tarball and read by the real programs."""

import json
import re
import subprocess
import sys

import pexpect
import pytest

from installers import ROOT, Tarball, call

# Ctrl-T prints the line that is being edited, and clears it.
START_FILES = {
    "bash": r"""
        source /usr/share/bash-completion/bash_completion
        bind -x '"\C-t": echo "<<$READLINE_LINE>>"; READLINE_LINE='
        PS1='ready> '
    """,
    "zsh": r"""
        fpath=(~/.local/share/zsh/site-functions $fpath)
        autoload -U compinit && compinit -D
        show() { print -r -- "<<$BUFFER>>"; BUFFER= }
        zle -N show && bindkey -e '^T' show
        PS1='ready> '
    """,
}
COMPLETED = {
    "palms doc": "doctor",
    "palms --vers": "--version",
    "palms run --max-dur": "--max-duration",
    "palms run --no-kill": "--no-kill-on-timeout",
    "palms run --task-id wait --guard-mode st": "stage",
    "palms run --leftovers=ke": "--leftovers=keep",
    "palms run --spec contr": "contract.json",
    "palms run --cwd fo": "folder",
    "palms run -- sha256s": "sha256sum",
    "palms run -- palms doc": "doctor",
    "palms run -- cat contra": "contract.json",
    "palms setup --yes gem": "gemini",
    "palms setup codex gem": "gem",
    "palms list --max-dur": "--max-dur",
    "palms resta": "restart",
    "palms tas": "tasks",
    "palms run --hos": "--host",
    "palms start --slu": "--slurm",
    "palms run --sbatch": "--sbatch-arg",
    "palms stop --aba": "--abandon",
    "palms up fro": "frontend",
    "palms down frontend test:u": "test:unit",
    "palms up nig": "nig",
    "palms log nig": "nightly:all",
    "palms show nightly:a": "nightly:all",
    "palms restart --timeout 5s nig": "nightly:all",
    "palms wait other nig": "nightly:all",
    "palms run --after nig": "nightly:all",
    "palms stop fro": "fro",
}
TASKS = '[tasks.frontend]\nscript = "true"\n[tasks."test:unit"]\nscript = "true"\n'


@pytest.fixture
def tarball(user):
    installer = Tarball(user)
    installer.install()
    return installer


def words_of_the_help(user):
    """Each verb with its flags and choices, found without the generator's reader."""
    overview = user.call("palms", "--help").stdout
    verbs = re.findall(r"^  (\w+)  ", overview, re.M)
    assert "run" in verbs
    for verb in verbs:
        text = user.call("palms", verb, "--help").stdout
        choices = "|".join(re.findall(r"\w+(?:\|\w+)+", text)).split("|")
        yield verb, re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.M), choices


def complete_in_terminal(user, shell, lines):
    (user.home / f".{shell}rc").write_text(START_FILES[shell])
    terminal = pexpect.spawn("setpriv", [*(f"--{option}" for option in identity_of(user)), shell],
                             env={**user.env, "TERM": "dumb"}, cwd=user.home, encoding="utf-8",
                             timeout=120, dimensions=(24, 200))
    with terminal:
        terminal.expect("ready> ")
        for line in lines:
            terminal.send(f"{line}\t\x14")
            terminal.expect("<<(.*?)>>")
            yield terminal.match[1].split()[-1]


def identity_of(user):
    if not user.identity:
        return []
    return [f"reuid={user.uid}", f"regid={user.identity['group']}", "clear-groups"]


def complete_in_fish(user, lines):
    for line in lines:
        done = user.call("fish", "-c", "complete -C $argv[1]", line)
        assert done.stderr == ""
        typed = line.split()[-1]
        offers = [offer.split("\t")[0] for offer in done.stdout.splitlines()]
        # Fish also lists loose matches, and takes them only when nothing starts with the word.
        yield " ".join(offer for offer in offers if offer.startswith(typed)) or typed


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(tarball, user, shell):
    user.call("touch", "contract.json", "form.txt")
    user.call("mkdir", "folder")
    user.call("tee", "palms.toml", input=TASKS)
    run = user.call("palms", "run", "--json", "--task-id", "nightly:all", "--", "true")
    user.call("palms", "run", "--task-id", "x$(touch expanded)", "--", "true")
    run_id = json.loads(run.stdout)["run_id"]
    wanted = {**COMPLETED, f"palms attach {run_id[:-1]}": run_id}
    words = (complete_in_fish(user, wanted) if shell == "fish"
             else complete_in_terminal(user, shell, wanted))
    assert dict(zip(wanted, [word.rstrip("/=") for word in words])) == wanted
    assert not (user.home / "expanded").exists()


def test_the_bash_completion_passes_shellcheck(tarball):
    call("shellcheck", "--shell=bash", tarball.prefix / "share/bash-completion/completions/palms")


def test_man_finds_the_page_and_renders_it_without_warnings(installed, user):
    page = installed.program.resolve().parents[1] / "share/man"
    done = user.call("env", "MANWIDTH=80", "man", "--warnings=w", "-M", page, "palms")
    assert done.stderr == ""
    assert "palms run --max-duration 10m -c 'make && make test'" in done.stdout


def test_every_verb_flag_and_choice_is_in_each_file(tarball, user):
    files = [path for path in (tarball.prefix / "share").rglob("*palms*") if path.is_file()]
    assert len(files) == 4
    wanted = {word.removeprefix("--") for verb, flags, choices in words_of_the_help(user)
              for word in [verb, *flags, *choices] if word}
    for path in files:
        text = path.read_text().replace(r"\-", "-").replace(r"\f", " ")
        assert wanted - set(re.findall(r"\w[\w-]*", text)) == set(), path


@pytest.mark.parametrize("damage, complaint", [
    ("s/^  --replace /  replace   /", "run: 'replace' under 'Names and queues' is not a flag"),
    ("s/^  --login .*/  --login/", "run: '--login' has no meaning"),
    ("s/^  --login/--login/", "run: 'What to run' starts neither"),
    ("/# Catch up/d", "events: an example is"),
    ("s/wait ID…/wait <id>/", "wait: '<id>' is not an operand"),
    ("s/^  doctor  /  Doctor  /", "Doctor: that is not a command's name"),
    ("s/^  doctor  /  nurse   /", "nurse: it lacks a usage"),
    ("d", "--version does not print"),
])
def test_help_that_cannot_be_read_stops_the_generator(tarball, tmp_path, damage, complaint):
    program = tmp_path / "palms"
    program.write_text(f"#!/bin/sh\n{tarball.program} \"$@\" | /bin/sed '{damage}'\n")
    program.chmod(0o755)
    done = subprocess.run([sys.executable, ROOT / "packaging/generate.py", program,
                           tmp_path / "share", "0"], capture_output=True, text=True)
    assert done.returncode == 1 and complaint in done.stderr
    assert not (tmp_path / "share").exists()

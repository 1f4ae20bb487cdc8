"""Generated scripts print, write and exit under PALMS as they do under the plain shell.

PALMS_SCRIPT_SEEDS sets how many are tried.
"""

import os
import random
import re
import shutil
import subprocess

import pytest

from support.shell_tool import tool_script

SEEDS = int(os.environ.get("PALMS_SCRIPT_SEEDS", "60"))
BATCHES = 4

OPTIONS = ["set -e", "set -u", "set -o pipefail", "set -x", "IFS=0", "set -C",
           "trap 'echo exit $?' EXIT", "trap 'echo error $?' ERR", "exec 3>&1"]
# Writers read no input, and readers take all of theirs, so no result depends on a race.
WRITERS = ["/bin/echo a b", "seq 5", "sh -c 'echo out; exit 3'", "sh -c 'exit 1'", "false",
           "true", "printf '%s\\n' \"x;y\" 'p|q' \\# z\\ z",
           "echo \"$(echo ')'; echo \"}\")\" `echo b`"]
READERS = ["tail -2", "tail -n 1", "cat", "grep -v a", "grep absent", "sort", "tee -a copy",
           "wc -l", "head -50", "sh -c 'cat; exit 4'", "while read -r l; do echo \"<$l>\"; done"]
OTHERS = ['echo "status $?"', 'echo "last $_"', 'echo "codes ${CODES[@]}"', "echo line $LINENO",
          "echo more >>file", "v=$(sh -c 'exit 5')", "v=(1 '2 )' 3)", "[ -f file ]", "cd .", ":",
          "[[ a < b && ( -n x || -z y ) ]]", "(( 1 > 2 ))", "echo ${u:-'a; }'} $((1 << 2))",
          "sh -c 'exit 6' 2>/dev/null", "nosuchprogram", "ls /dev/fd/", "cat <(echo sub)",
          "env | grep -c __palms", "cat <<<'a | b'", "echo a#b \\\n c", "(exit 7)", "exit 0",
          "exit",
          "exec sh -c 'exit 8'", '/bin/echo "last $_"', '/bin/echo "$? ${CODES[*]}"']


class Generator:
    def __init__(self, seed, shell):
        self.random = random.Random(seed)
        self.options = self.random.sample(OPTIONS, self.random.randrange(3))
        self.codes = "pipestatus" if shell == "zsh" else "PIPESTATUS"
        self.functions = []
        # A few kinds to a script, so that each often follows each.
        self.others = self.random.sample(OTHERS, 6)

    def script(self):
        lines = [*self.options, ": start"]
        for name in ("f", "g")[:self.random.randrange(3)]:
            lines.append(f"{name}() {{ {self.list(1)}}}")
            self.functions.append(name)
        return "\n".join([*lines, self.list(2)]).replace("CODES", self.codes)

    def list(self, depth):
        items = []
        for _ in range(self.random.randint(1, 2 + depth)):
            if self.random.random() < 0.08:
                items.append("cat <<EOF | sort\nb; $((1 + 1)) 'a\ndone\nEOF\n")
            else:
                items.append(self.and_or(depth) + self.random.choice(["; ", "\n", " # it's |\n"]))
        return "".join(items)

    def and_or(self, depth):
        text = self.pipeline(depth)
        while self.random.random() < 0.3:
            text += self.random.choice([" && ", " || ", " &&\n"]) + self.pipeline(depth)
        return text

    def pipeline(self, depth):
        pick = self.random.choice
        kind = self.random.random()
        if kind < 0.4:
            return pick(self.others)
        text = self.compound(depth - 1) if depth and kind < 0.6 else pick(WRITERS + self.functions)
        # The stages of a pipeline write their traces in no fixed order.
        for _ in range(pick([0, 0, 1, 2])):
            text += pick([" | ", " 2>&1 | ", " |\n"] if "set -x" not in self.options else [" | "])
            text += pick(READERS).replace("copy", f"copy{self.random.randrange(10**6)}")
        return pick(["", "", "", "", "", "! "]) + text

    def compound(self, depth):
        form = self.random.choice(
            ["{ @}", "( @)", "if @then @else @fi", "for i in 1 2; do @done",
             "case a in b) :;; a|c) @;; esac", "until @true; do break; done"])
        return re.sub("@", lambda _: self.list(depth), form)


def outcome(palms, argv, shell):
    for path in palms.workspace.iterdir():
        path.unlink()
    reply = palms.spawn(argv, env={"SHELL": shell}, stdin=subprocess.DEVNULL).finish()
    files = {path.name: path.read_bytes() for path in palms.workspace.iterdir()}
    return reply, files


def traced(errors):
    """Stages trace side by side, so only the letters of a trace are certain."""
    return sorted(re.sub(rb"(?m)^palms: .*\n", b"", errors))


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_under_the_prefix(palms, name, batch):
    shell = shutil.which(name) or pytest.skip(f"{name} is not installed")
    for seed in range(batch, SEEDS, BATCHES):
        script = Generator(seed, name).script()
        wrapped = tool_script(script, "folder", snapshot=f"/missing/snapshot-{name}-1.sh")
        plain, plain_files = outcome(palms, [shell, "-c", wrapped], shell)
        ours, files = outcome(palms, [palms.program, "--shell", wrapped], shell)
        assert (ours.code, ours.stdout, files, traced(ours.stderr)) == (
            plain.code, plain.stdout, plain_files, traced(plain.stderr)), f"seed {seed}:\n{script}"


@pytest.mark.parametrize("batch", range(BATCHES))
@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_as_a_script(palms, name, batch):
    shell = shutil.which(name) or pytest.skip(f"{name} is not installed")
    followed = 0
    for seed in range(SEEDS + batch, 2 * SEEDS, BATCHES):
        script = "exec >out 2>errors\n" + Generator(seed, name).script()
        plain, plain_files = outcome(palms, [shell, "-c", script], shell)
        ours, files = outcome(
            palms, [palms.program, "run", "--json", "--shell", shell, "--script", script], shell)
        record = ours.record
        for written in (files, plain_files):
            written["errors"] = traced(written["errors"])
        assert (record.get("shell_exit_code", record["exit_code"]), files) == (
            plain.code, plain_files), f"seed {seed}:\n{script}"
        followed += "warnings" not in record
    assert followed > SEEDS / BATCHES * 0.7

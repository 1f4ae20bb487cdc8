"""What happens in a day. Each episode returns a label and an outcome for each of its files."""

import os
import re
import shlex
import subprocess
import sys
import time

from project import wait_for

PYTHON = [sys.executable, "-SB"]
WATCH = """import glob, os, time
def stamps():
    return {name: os.stat(name).st_mtime_ns for name in glob.glob("src/*.py")}
seen = stamps()
while True:
    time.sleep(0.1)
    try:
        now = stamps()
        for name in [name for name in now if now[name] != seen.get(name)]:
            text = open(name).read()
            %s
        seen = now
    except OSError:
        pass
"""
# Runs that are live meanwhile, and write over nothing.
BYSTANDERS = {
    "idle server": ["--", *PYTHON, "-c", "import time; time.sleep(9999)"],
    "chatty server": ["--", *PYTHON, "-uc",
                      "import time\nwhile True: print('GET / 200' * 9); time.sleep(0.03)"],
    "logging server": ["--", *PYTHON, "-c", "import time\nlog = open('out/log', 'a', 1)\n"
                       "while True: log.write('GET / 200\\n'); time.sleep(0.05)"],
    "build": ["--", *PYTHON, "-c", "import time\nwhile True:\n"
              "  open('out/a.o', 'wb').write(bytes(300000)); time.sleep(0.04)"],
    "rebuilding watcher": ["--", *PYTHON, "-c", WATCH % "open('out/bundle', 'w').write(text * 9)"],
    # By rename, so that the check of a file never finds it emptied for a moment.
    "formatter on save": ["--", *PYTHON, "-c", WATCH % (
        "if ' \\n' in text: open('out/new', 'w').write(text.replace(' \\n', '\\n')); "
        "os.rename('out/new', name)")],
}

CODEMOD = """import os, select, sys
old, new, how, gate, *names = sys.argv[1:]
texts = {name: open(name).read().replace(old, new) for name in names}
opened = os.open(gate, os.O_RDWR)
open(gate + ".reached", "w").close()
while not select.select([opened], [], [], 0.04 if how == "building" else None)[0]:
    open("out/part.o", "wb").write(bytes(100000))
for name, text in texts.items():
    with open(name + ".new" if how == "by rename" else name, "w") as file:
        file.write(text)
    if how == "by rename":
        os.rename(name + ".new", name)
open(gate + ".done", "w").close()
"""
WRITERS = {"in place": 6, "by rename": 4, "sed and cp": 4, "building": 1}
STARTS = {"run": 4, "make": 2, "background call": 2, "ampersand": 2}
EDITORS = {"edit tool": 6, "sed": 1, "person": 2}
# What the run changes: another line, the edited line's other words, or the very words.
CHANGES = {"elsewhere": 17, "same line": 2, "same words": 1}


def pick(chance, weights):
    return chance.choices(list(weights), list(weights.values()))[0]


def pause(chance):
    time.sleep(chance.uniform(0.1, 0.25))


def first_edit(text):
    return text.replace("compute(20, ", "compute(edited_limit, ")


def start_writer(project, how, start, change, names, gate):
    old, new = {"elsewhere": ("_value_3 ", "_renamed_3 "), "same line": ("_value_20", "_renamed"),
                "same words": ("(20,", "(other,")}[change]
    script = project.root / "codemod.py"
    script.write_text(CODEMOD)
    command = shlex.join([*PYTHON, str(script), old, new, how, str(gate), *names])
    if how == "sed and cp":
        each = f"for f in {' '.join(names)}; do"
        command = (f"{each} sed 's/{old}/{new}/' $f >{gate}.${{f#*/}}; done; exec 3<>{gate}; "
                   f": >{gate}.reached; read _ <&3; {each} cp {gate}.${{f#*/}} $f; done; "
                   f": >{gate}.done")
    if start == "make":
        (project.folder / "out/Makefile").write_text(f"all:\n\t{command.replace('$', '$$')}\n")
        command = "make -f out/Makefile"
    if start == "ampersand":
        project.agent_shell(f"({command}) >/dev/null 2>&1 &")
        return lambda: wait_for(gate.with_suffix(".done"))
    if start == "background call":
        return subprocess.Popen(project.prefix(command), cwd=project.folder, env=project.env,
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).wait
    run = project.start("-c", command)
    return lambda: project.wait(run)


def stale_write(project, chance, names, always_read):
    how, start, editor, change = (pick(chance, weights)
                                  for weights in (WRITERS, STARTS, EDITORS, CHANGES))
    gate = project.scratch()
    os.mkfifo(gate)
    finish = start_writer(project, how, start, change, names, gate)
    wait_for(gate.with_suffix(".reached"))
    pause(chance)
    for name in names:
        if editor == "edit tool":
            project.agent_edit(name, first_edit)
        elif editor == "sed":
            project.agent_shell(f"sed -i 's/compute(20, /compute(edited_limit, /' {name}")
        else:
            project.save(name, first_edit, by_rename=chance.random() < 0.5)
    pause(chance)
    read = chance.random() < 0.5 or always_read
    for name in names if read else ():
        project.read(name)
    project.heard = ""
    gate.write_text("\n")
    finish()
    project.hook("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id="next")
    texts = {name: project.read(name) for name in names}
    project.hook("UserPromptSubmit")
    label = f"{how}, {start}, {editor}, {change}, {'read' if read else 'unread'}"
    return [(label, "back" if "edited_limit" in text else
             "told" if name in project.heard else "silent") for name, text in texts.items()]


def undone(text):
    return text.replace("compute(edited_limit, ", "compute(20, ")


BY_SHELL = ["git checkout -q -- {}", "git stash -q -- {}", "rm {}", "git mv {0} {0}.moved"]
BY_SAVE = {
    "undo": undone,
    "undo and format": lambda text: undone(text).replace("'", '"'),
    "undo and change": lambda text: undone(text) + "added = True\n",
    "retouch": lambda text: text.replace("edited_limit", "better"),
    "format": lambda text: text.replace("'", '"'),
    "save for the formatter": lambda text: text + "added = True \n",
}


def deliberate_change(project, chance, names, _):
    what = chance.choice([*BY_SHELL, *BY_SAVE, "undo"])
    who = chance.choice(["agent", "person"])
    allowed = [project.agent_edit(name, first_edit) for name in names]
    pause(chance)
    project.heard = ""
    for name in names:
        if what in BY_SHELL and who == "agent":
            allowed.append(project.agent_shell(what.format(name)))
        elif what in BY_SHELL:
            project.shell(what.format(name))
        elif who == "agent":
            allowed.append(project.agent_edit(name, BY_SAVE[what]))
        else:
            project.save(name, BY_SAVE[what], by_rename=chance.random() < 0.5)
    pause(chance)
    project.catch_up()

    def outcome(name):
        text = project.read(name) or ""
        keeps_edit = what in ("format", "save for the formatter")
        if not all(allowed):
            return "refused"
        if ("edited_limit" in text) != keeps_edit:
            return "reverted"
        if re.search(f"Conflict in {name}|{name} was repaired", project.heard):
            return "conflict"
        return "warning" if f"gone from {name}" in project.heard else "quiet"

    return [(f"{what}, by {who}", outcome(name)) for name in names]

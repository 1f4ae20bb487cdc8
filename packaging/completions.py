"""The help as completions. Each shell's logic is in its template; this writes the tables."""

import re
from dataclasses import replace
from pathlib import Path
from shlex import quote

from help_text import Flag, Help, Value, Verb

# What the help's placeholders stand for.
KINDS = {"FILE": "file", "PATH": "file", "FOLDER": "folder", "ID": "run", "TASK": "task"}


def filled(template: str, lines: list[str]) -> str:
    text = Path(__file__).with_name(template).read_text(encoding="utf-8")
    before, indent, after = re.split(r"(?m)^( *)# TABLES\n", text)
    return before + "".join(f"{indent}{line}\n" for line in lines) + after


def offered(verb: Verb) -> list[Flag]:
    """Every switch has a --no- form, which is of use where the switch is on by default."""
    return verb.flags + [
        replace(flag, name=f"no-{flag.name}", letter=None, meaning=f"turn --{flag.name} off")
        for flag in verb.flags
        if not flag.value and re.search(r"\(default(,| true|\))", flag.meaning)]


def bash_offer(value: Value) -> str:
    return quote(f"@{KINDS[value.name]}" if value.name in KINDS else " ".join(value.choices))


def bash(manual: Help) -> str:
    lines = ["'')", f"  flags='{' '.join(flag.spellings[-1] for flag in manual.flags)}'",
             f"  operands=('{' '.join(verb.name for verb in manual.verbs)}')", "  ;;"]
    for verb in manual.verbs:
        values = [f"[{spelling}]={bash_offer(flag.value)}"
                  for flag in verb.flags if flag.value for spelling in flag.spellings]
        rest = next((bash_offer(value) for value in verb.operands if value.repeats), "''")
        names = " ".join(name for flag in offered(verb) for name in flag.spellings)
        lines += [f"{verb.name})",
                  f"  flags='{names}'",
                  f"  values=({' '.join(values)})",
                  f"  operands=({' '.join(map(bash_offer, verb.operands))})",
                  f"  rest={rest} takes_command='{'yes' if verb.takes_command else ''}'", "  ;;"]
    return filled("palms.bash", lines)


def zsh_text(text: str) -> str:
    return re.sub(r"([\\\[\]:])", r"\\\1", text)


def zsh_offer(value: Value) -> str:
    actions = {"file": "_files", "folder": "_files -/", "run": "{_palms_names list}",
               "task": "{_palms_names tasks}", "": " "}
    action = f"({' '.join(value.choices)})" if value.choices else actions[KINDS.get(value.name, "")]
    return f":{zsh_text(value.name)}:{action}"


def zsh_flag(flag: Flag) -> list[str]:
    # The star lets a flag be repeated: the help does not say which ones are lists.
    marks = ("+", "=") if flag.value else ("", "")
    return [f"{'*' if flag.value else ''}{name}{marks[name.startswith('--')]}"
            f"[{zsh_text(flag.meaning)}]{zsh_offer(flag.value) if flag.value else ''}"
            for name in flag.spellings]


def zsh(manual: Help) -> str:
    def array(name: str, items: list[str]) -> list[str]:
        return [f"  {name}=(", *(f"    {quote(item)}" for item in items), "  )"]

    lines = ["'')", *array("verbs", [f"{verb.name}:{verb.summary}" for verb in manual.verbs]),
             *array("specs", [spec for flag in manual.flags for spec in zsh_flag(flag)]), "  ;;"]
    for verb in manual.verbs:
        specs = [spec for flag in offered(verb) for spec in zsh_flag(flag)]
        specs += [("*" if value.repeats else "") + zsh_offer(value) for value in verb.operands]
        lines += [f"{verb.name})", *array("specs", specs),
                  f"  takes_command={'yes' if verb.takes_command else ''}", "  ;;"]
    return filled("palms.zsh", lines)


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", text) + "'"


def fish_offer(value: Value) -> str:
    actions = {"file": "-F", "folder": "-f -a '(__fish_complete_directories)'",
               "run": "-f -a '(__palms_names list)'", "task": "-f -a '(__palms_names tasks)'",
               "": "-f"}
    if value.choices:
        return f"-f -a '{' '.join(value.choices)}'"
    return actions[KINDS.get(value.name, "")]


def fish_flag(flag: Flag) -> str:
    letter = f"-s {flag.letter} " if flag.letter else ""
    value = f"-r {fish_offer(flag.value)} " if flag.value else ""
    return f"{letter}-l {flag.name} {value}-d {fish_quote(flag.meaning)}"


def fish(manual: Help) -> str:
    rules = [("__palms_wants_verb", fish_flag(flag)) for flag in manual.flags]
    for verb in manual.verbs:
        rules.append(("__palms_wants_verb", f"-a {verb.name} -d {fish_quote(verb.summary)}"))
        rules += [(f"__palms_in {verb.name}", fish_flag(flag)) for flag in offered(verb)]
        valued = " ".join(name for flag in verb.flags if flag.value for name in flag.spellings)
        rules += [(f"__palms_in {verb.name}; and test (__palms_operands {valued}) "
                   f"{'-ge' if value.repeats else '-eq'} {index}", fish_offer(value))
                  for index, value in enumerate(verb.operands) if fish_offer(value) != "-f"]
        if verb.takes_command:
            rules.append((f"__palms_in_command_of {verb.name}", "-a '(__palms_command)'"))
    return filled("palms.fish", [f"complete -c palms -n '{when}' {what}" for when, what in rules])

"""The help as one man page, in ASCII roff in which no text can be taken for a request."""

import re
from itertools import groupby

from help_text import Example, Flag, Help, Page, Verb

GLYPHS = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "^": r"\(ha",
          "~": r"\(ti", "…": "..."}


def literal(text: str) -> str:
    return r"\&" + "".join(
        GLYPHS.get(char, char if char.isascii() else rf"\[u{ord(char):04X}]") for char in text)


def bold(text: str) -> str:
    return rf"\fB{literal(text)}\fR"


def prose(text: str) -> str:
    parts = re.split("`([^`]*)`", text)
    return "".join(bold(part) if index % 2 else literal(part) for index, part in enumerate(parts))


def usage(page: Page) -> list[str]:
    return [".nf", *map(bold, page.usage), ".fi"]


def paragraphs(page: Page) -> list[str]:
    return [f".PP\n{prose(paragraph)}" for paragraph in page.paragraphs]


def examples(listed: list[Example]) -> list[str]:
    return [f".PP\n{prose(example.purpose)}:\n.RS 4\n.EX\n{literal(example.command)}\n.EE\n.RE"
            for example in listed]


def flags(listed: list[Flag]) -> list[str]:
    lines, section = [], ""
    for flag in listed:
        if flag.section != section:
            section = flag.section
            lines += [".PP", rf"\fI{literal(section)}\fR"]
        value = rf" \fI{literal(flag.value.name)}\fR" if flag.value else ""
        lines += [".TP", ", ".join(map(bold, flag.spellings)) + value, prose(flag.meaning)]
    return lines


def command(verb: Verb, verbs: list[Verb]) -> list[str]:
    names = {flag.name for flag in verb.flags}
    first = next(other for other in verbs if {flag.name for flag in other.flags} == names)
    # A long list stands once. A short one is quicker to read than to look up.
    shared = first is not verb and len(verb.flags) > 10
    options = [".PP", prose(f"The flags are those of `palms {first.name}`.")]
    return [f".SS palms {verb.name}", *usage(verb.page), *paragraphs(verb.page),
            *(options if shared else flags(verb.flags)), *examples(verb.page.examples)]


def man_page(manual: Help, date: str) -> str:
    lines = [f'.TH PALMS 1 {date} "palms {manual.version}" "User Commands"', ".nh", ".ad l",
             ".SH NAME", r"palms \- Process-Aware Lifecycle Management System",
             ".SH SYNOPSIS", *usage(manual.page), ".SH DESCRIPTION", *paragraphs(manual.page)]
    for group, verbs in groupby(manual.verbs, lambda verb: verb.group):
        lines += [".PP", rf"\fI{literal(group)}\fR"]
        for verb in verbs:
            lines += [".TP 10", bold(verb.name), prose(verb.summary)]
    lines.append(".SH COMMANDS")
    for verb in manual.verbs:
        lines += command(verb, manual.verbs)
    return "\n".join([*lines, ".SH EXAMPLES", *examples(manual.page.examples), ""])

"""Reads the program's own help. A line that fits no known form is an error, never left out."""

import re
import subprocess
from dataclasses import dataclass

WORD = r"[a-z][a-z0-9-]*"
CHOICES = re.compile(rf"{WORD}(\|{WORD})+")
FLAG = re.compile(rf"(?:-(\w), )?--({WORD})(?: ([A-Z][A-Z=:,…]*|{CHOICES.pattern}))?")


class UnreadableHelp(Exception):
    pass


@dataclass(frozen=True)
class Value:
    """What a flag takes, or an operand."""

    name: str
    choices: tuple[str, ...] = ()
    repeats: bool = False


@dataclass(frozen=True)
class Flag:
    name: str
    letter: str | None
    value: Value | None
    meaning: str
    section: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}", f"--{self.name}"] if self.letter else [f"--{self.name}"]


@dataclass(frozen=True)
class Example:
    purpose: str
    command: str


@dataclass(frozen=True)
class Page:
    usage: list[str]
    paragraphs: list[str]
    examples: list[Example]
    tables: dict[str, list[tuple[str, str]]]


@dataclass(frozen=True)
class Verb:
    name: str
    summary: str
    group: str
    page: Page
    flags: list[Flag]
    operands: list[Value]

    @property
    def takes_command(self) -> bool:
        return any(" -- " in usage for usage in self.page.usage)


@dataclass(frozen=True)
class Help:
    version: str
    page: Page
    flags: list[Flag]
    verbs: list[Verb]


def read_table(lines: list[str]) -> list[tuple[str, str]]:
    """Terms and their meanings, which may wrap or start on the next line."""
    rows: list[tuple[str, str]] = []
    for line in lines:
        if not line.startswith(" "):
            term, _, meaning = line.partition("  ")
            rows.append((term, meaning.strip()))
        elif rows:
            rows[-1] = (rows[-1][0], f"{rows[-1][1]} {line.strip()}".strip())
        else:
            raise UnreadableHelp(f"{line.strip()!r} belongs to no term")
    for term, meaning in rows:
        if not meaning:
            raise UnreadableHelp(f"{term!r} has no meaning beside it")
    return rows


def read_examples(lines: list[str]) -> list[Example]:
    if [line.startswith("# ") for line in lines] != [True, False] * (len(lines) // 2):
        raise UnreadableHelp(f"an example is a comment and one command, unlike {lines}")
    return [Example(purpose[2:], command) for purpose, command in zip(lines[::2], lines[1::2])]


def read_page(text: str) -> Page:
    page = Page([], [], [], {})
    for block in text.strip("\n").split("\n\n"):
        title, *rest = block.split("\n")
        indented = [line[2:] for line in rest if line.startswith("  ")]
        if title.startswith(" ") or title in page.tables or 0 < len(indented) < len(rest):
            raise UnreadableHelp(f"{title!r} starts neither a paragraph nor a new section")
        if not indented:
            page.paragraphs.append(" ".join([title, *rest]))
        elif title == "Usage":
            page.usage.extend(indented)
        elif title == "Examples":
            page.examples.extend(read_examples(indented))
        else:
            page.tables[title] = read_table(indented)
    if not page.usage or not page.paragraphs or not page.tables:
        raise UnreadableHelp("it lacks a usage, a description or a table")
    return page


def read_value(name: str, prose: str = "") -> Value:
    """Choices are written as `a|b`, or in the prose as `NAME is a, b or c.`"""
    bare = name.removesuffix("…")
    listed = re.search(rf"\b{re.escape(bare)} is ((?:{WORD}, )*{WORD} or {WORD})\.", prose)
    if listed:
        return Value(bare, tuple(re.split(", | or ", listed[1])), bare != name)
    if CHOICES.fullmatch(bare):
        return Value(bare, tuple(bare.split("|")), bare != name)
    return Value(name) if "," in name else Value(bare, (), bare != name)


def read_flag(term: str, meaning: str, section: str) -> Flag:
    match = FLAG.fullmatch(term)
    if not match:
        raise UnreadableHelp(f"{term!r} under {section!r} is not a flag")
    return Flag(match[2], match[1], read_value(match[3]) if match[3] else None, meaning, section)


def read_operands(name: str, page: Page) -> list[Value]:
    """Those of the first usage, up to its first flag."""
    if not all(usage.split()[:2] == ["palms", name] for usage in page.usage):
        raise UnreadableHelp(f"a usage in {page.usage} is not of this command")
    operands = []
    for word in (word.strip("[]") for word in page.usage[0].split()[2:]):
        if word == "flags" or word.startswith("-"):
            break
        if not re.fullmatch("[A-Z]+…?", word) and not CHOICES.fullmatch(word):
            raise UnreadableHelp(f"{word!r} is not an operand")
        operands.append(read_value(word, " ".join(page.paragraphs)))
    return operands


def ask(program: str, *arguments: str) -> str:
    return subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          env={"NO_COLOR": "1"}, encoding="utf-8", timeout=60, check=True).stdout


def read_verb(program: str, name: str, summary: str, group: str) -> Verb:
    try:
        if not re.fullmatch(WORD, name):
            raise UnreadableHelp("that is not a command's name")
        page = read_page(ask(program, name, "--help"))
        flags = [read_flag(term, meaning, section)
                 for section, rows in page.tables.items() for term, meaning in rows]
        return Verb(name, summary, group, page, flags, read_operands(name, page))
    except UnreadableHelp as error:
        raise UnreadableHelp(f"{name}: {error}") from None


def read_help(program: str) -> Help:
    version = re.fullmatch(r"palms (\d\S*)\n", ask(program, "--version"))
    if not version:
        raise UnreadableHelp("--version does not print `palms VERSION`")
    page = read_page(ask(program, "--help"))
    names = ["help", *re.findall(rf"--({WORD})", " ".join(page.usage))]
    flags = [Flag(name, None, None, f"show the {name}", "") for name in names]
    return Help(version[1], page, flags,
                [read_verb(program, name, summary, group)
                 for group, rows in page.tables.items() for name, summary in rows])

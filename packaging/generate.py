"""Writes the man page and the completions of a program, from its help, into a share/ folder."""

import argparse
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path

import completions
from help_text import UnreadableHelp, read_help
from man_page import man_page

FREE_OPERANDS = {"TEXT", *completions.KINDS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("share", type=Path)
    parser.add_argument("time", type=int, help="the page's date, in seconds since 1970")
    arguments = parser.parse_args()
    try:
        manual = read_help(arguments.program)
    except (UnreadableHelp, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"cannot read the help of {arguments.program}: {error}")
    for verb in manual.verbs:
        for operand in verb.operands:
            if not operand.choices and operand.name not in FREE_OPERANDS:
                print(f"warning: {operand.name} of `palms {verb.name}` is not completed; list its "
                      f'choices in the help as "{operand.name} is a, b or c."', file=sys.stderr)
    date = datetime.fromtimestamp(arguments.time, timezone.utc).date().isoformat()
    files = {"man/man1/palms.1": man_page(manual, date),
             "bash-completion/completions/palms": completions.bash(manual),
             "zsh/site-functions/_palms": completions.zsh(manual),
             "fish/vendor_completions.d/palms.fish": completions.fish(manual)}
    for name, text in files.items():
        path = arguments.share / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

"""Draws the README's picture: `palms top` over real runs, captured from tmux, as SVG.

    python3 scripts/top_picture.py build/palms docs/top.svg

It needs tmux and pytest, and keeps its runs in a scratch folder.
"""

import argparse
import re
import subprocess
import tempfile
import time
from html import escape
from pathlib import Path

COLUMNS, ROWS = 118, 15
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8, 19, 14
BACKGROUND, FOREGROUND = "#14181f", "#d8dee9"
COLOURS = {31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 36: "#79c0ff"}
WEIGHTS = {1: ' font-weight="bold"', 2: ' opacity="0.65"'}
TUTORIAL = Path(__file__).resolve().parents[1] / "docs/tutorial.md"

# Each caller, and what it types in the tutorial's project.
SCENE = [
    ("claude", "palms run --task-id tests -- pytest -v; test $? = 1"),
    ("codex", "palms run --task-id compile -- python3 -m compileall ."),
    ("claude", "palms up"),
    ("you", "palms start --task-id tidy --interactive pty -- rm -i test_leap.py"),
    ("codex", "palms start --task-id pack -c 'seq 1000000000 | gzip >numbers.gz'"),
    ("codex", "palms start --task-id verify --after pack -- gzip --test numbers.gz"),
]


def draw_row(row: int, line: str, style: dict[str, str]) -> str:
    """`style` carries over from row to row, as in a terminal. Each word is placed on the grid."""
    spans, column = [], 0
    for index, part in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
        if index % 2:
            for code in (int(code or 0) for code in part.split(";")):
                if code == 0:
                    style.clear()
                elif code in WEIGHTS:
                    style["weight"] = WEIGHTS[code]
                elif code in COLOURS or code == 39:
                    style["colour"] = f' fill="{COLOURS.get(code, FOREGROUND)}"'
            continue
        for word in re.finditer(r"\S+", part):
            spans.append(f'<text x="{MARGIN + (column + word.start()) * CELL_WIDTH}" '
                         f'y="{MARGIN + (row + 1) * CELL_HEIGHT - 5}"{"".join(style.values())}>'
                         f"{escape(word[0])}</text>")
        column += len(part)
    return "".join(spans)


def draw(screen: str) -> str:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN
    style: dict[str, str] = {}
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" fill="{FOREGROUND}" font-size="13.3" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
        *(draw_row(row, line, style) for row, line in enumerate(screen.splitlines())),
        "</svg>\n"])


def capture(program: Path, home: Path) -> str:
    project = home / "leap"
    project.mkdir()
    (home / "palms").symlink_to(program)
    for name, text in re.findall(r"Save this as `(.+?)`:\s+```\w+\n(.*?)```",
                                 TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        (project / name).write_text(text, encoding="utf-8")

    def type_in(command: str, caller: str = "you", check: bool = True) -> str:
        env = {"HOME": str(home), "PALMS_HOME": str(home / "state"), "PALMS_CALLER": caller,
               "PATH": f"{home}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        return subprocess.run(command, shell=True, cwd=project, env=env, check=check, timeout=120,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              encoding="utf-8").stdout

    tmux = "tmux -u -f /dev/null -S ../tmux"
    try:
        for caller, command in SCENE:
            type_in(command, caller)
        type_in(f"{tmux} new-session -d -x {COLUMNS} -y {ROWS} palms top ';' set status off ';' "
                f"resize-window -x {COLUMNS} -y {ROWS}")
        time.sleep(4)  # the CPU column needs a few samples
        screen = type_in(f"{tmux} capture-pane -p -e")
    finally:
        type_in(f"{tmux} kill-server", check=False)
        for caller in {caller for caller, _ in SCENE}:
            type_in("palms stop --mine", caller, check=False)
    if "READY" not in screen:
        raise SystemExit(f"palms top does not show the runs:\n{screen}")
    return screen


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws `palms top` as SVG.")
    parser.add_argument("program", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="demo-") as home:
        screen = capture(arguments.program.resolve(), Path(home))
    arguments.picture.write_text(draw(screen), encoding="utf-8")


if __name__ == "__main__":
    main()

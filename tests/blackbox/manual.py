"""The README and the pages of docs/, taken apart into examples, mentions and links."""

import re
from dataclasses import dataclass

from support.programs import REPOSITORY

FENCE = re.compile(r"^(?:<!-- not run: (.+) -->\n+)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
CALLS_PALMS = re.compile(r"(?:^|[|&;(] *)(?:\w+=\S+ )*palms ")


@dataclass
class Block:
    exemption: str
    language: str
    text: str

    @property
    def commands(self):
        """Those that call PALMS. The others, which build or install it, are never run."""
        lines = self.text.replace("\\\n", "").splitlines()
        typed = [line[2:] for line in lines if line.startswith("$ ")]
        if not typed and self.language in ("sh", "bash", ""):
            typed = lines
        return [line for line in typed if CALLS_PALMS.search(line)]


class Page:
    def __init__(self, path):
        self.path = path
        self.name = path.relative_to(REPOSITORY).as_posix().removeprefix("docs/")
        text = path.read_text()
        self.blocks = [Block(*parts) for parts in FENCE.findall(text)]
        self.prose = FENCE.sub("", text)

    @property
    def mentions(self):
        """Calls that are only named: in a synopsis, or between backticks."""
        texts = [self.prose, *(block.text for block in self.blocks if block.language == "markdown")]
        quoted = [span for text in texts for span in re.findall(r"`([^`]+)`", text)]
        synopses = [line for block in self.blocks if block.language == "text"
                    for line in block.text.splitlines()]
        return [each for each in quoted + synopses if re.match(r"palms [a-z]", each)]

    @property
    def links(self):
        """The (file, anchor) of each link within the repository."""
        targets = re.findall(r"\]\(([^):\s]+)\)", self.prose)
        return [((self.path.parent / file).resolve() if file else self.path, anchor)
                for file, _, anchor in (target.partition("#") for target in targets)]

    @property
    def anchors(self):
        headings = re.findall(r"^#+ (.+)", self.prose, re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


PLACES = ("*.md", "docs/*.md", "bench/*.md", "packaging/*.md", "tests/*.md", "src/*/*.md")
PAGES = [Page(path) for place in PLACES for path in sorted(REPOSITORY.glob(place))]

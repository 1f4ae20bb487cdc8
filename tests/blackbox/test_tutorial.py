"""The tutorial works as it is written, and the README shows nothing that it does not."""

import pytest

from support.programs import REPOSITORY
from tutorial import BLOCK, TUTORIAL, Reader, exchanges, shows

pytestmark = pytest.mark.linux


@pytest.fixture
def reader(palms):
    (palms.scratch / "palms").symlink_to(palms.program)
    return Reader(palms.environment({"PATH": f"{palms.scratch}:/usr/bin:/bin"}), palms.home)


def test_the_tutorial(reader):
    reader.follow()
    assert reader.result["status"] == "FAILURE"


@pytest.mark.parametrize("block", [
    "console\n$ palms run -- echo one\n1: two\n",
    "console\n$ palms run -- echo one\nSUCCESS\n…\n1: one\n",
    "sh\npalms run -- false\n",
])
def test_a_page_that_is_wrong_fails(palms, reader, block):
    page = palms.new_path("page")
    page.write_text(f"Type:\n\n```{block}```\n")
    with pytest.raises(AssertionError, match="palms run"):
        reader.follow(page)


def examples_of(page):
    return [exchange for _, language, text in BLOCK.findall(page.read_text())
            if language == "console" for exchange in exchanges(text)]


def test_the_readmes_examples_are_from_the_tutorial():
    checked, shown = dict(examples_of(TUTORIAL)), examples_of(REPOSITORY / "README.md")
    assert shown
    for command, output in shown:
        assert shows(output, checked[command]), command

"""Every example in the manual runs, and prints what the page shows."""

import doctest
import re
import shlex
from pathlib import Path

import pytest
from command_line import run

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in re.findall(
        r"^```(pycon|console)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        if kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
            continue
        for command, shown in re.findall(r"^\$ likely (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            status, out, err = run(*shlex.split(command))
            printed = err if status else out
            assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (command, printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections(page):
    for target, section in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)", page.read_text("utf-8")):
        text = (page.parent / (target or page.name)).read_text("utf-8").lower()
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert section in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]

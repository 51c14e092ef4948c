"""The manual's examples are run as written, in order, one page at a time."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from locations import ROOT

import pyconcept as pc

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_line(line, cli):
    words = shlex.split(line, comments=True)
    if words[0] == "pyconcept" and not {"|", ">", "&&"} & set(words):
        run = cli(*words[1:])
        return run.out + run.err if run.status else run.out
    python = shlex.quote(sys.executable)
    prelude = f'pyconcept() {{ {python} -m pyconcept "$@"; }}; python() {{ {python} "$@"; }}; '
    return subprocess.run(["bash", "-c", prelude + line], capture_output=True, text=True).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    text = page.read_text()
    if re.search(r"\.(svg|png)\b", "".join(b[2] for b in BLOCK.findall(text))) and not shutil.which(
        "dot"
    ):
        pytest.skip("this page draws with Graphviz")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, title, body in BLOCK.findall(text):
        if title:
            Path(title).parent.mkdir(exist_ok=True)
            Path(title).write_text(body)
        elif language == "python":
            test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
            assert test.examples, f"write this block with >>> so that it is run:\n{body}"
            report = []
            doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = test.globs
        elif language == "console":
            for session in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                line, _, wanted = session.partition("\n")
                got = run_line(line, cli)
                assert doctest.OutputChecker().check_output(wanted, got, FLAGS), f"{line}\n{got}"


def anchors(page):
    """The anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.+)$", BLOCK.sub("", page.read_text()), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^):\s]+)\)", BLOCK.sub("", page.read_text())):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_shows_the_example_as_it_is():
    shown = next(body for kind, _, body in BLOCK.findall(PAGES[0].read_text()) if kind == "concept")
    assert pc.parse(shown) == pc.load(ROOT / "examples" / "enjoysport.concept")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_file_that_a_page_shows_is_used_or_valid(page):
    text = page.read_text()
    for _, title, body in BLOCK.findall(text):
        if title.endswith(".concept") and text.count(title) == 1:
            assert pc.parse(body) is not None


def test_the_architecture_page_names_real_files_and_every_program():
    named = set(re.findall(r"`([\w/.]+)`", (ROOT / "docs" / "architecture.md").read_text()))
    paths = {name for name in named if "/" in name}
    assert {
        p for p in paths if not ((ROOT / p).exists() or (ROOT / "pyconcept" / p).exists())
    } == set()
    programs = {name for name in named - paths if name.endswith(".lp")}
    assert programs == {path.name for path in (ROOT / "asp").glob("*.lp")}


def test_the_files_for_a_new_literal_include_all_that_treat_negation_specially():
    page = (ROOT / "docs" / "architecture.md").read_text()
    section = page.split("### A kind of literal on relations")[1].split("###")[0]
    package = ROOT / "pyconcept"
    reading = {
        path.relative_to(package).as_posix()
        for folder in ("logic", "read", "spaces")
        for path in (package / folder).rglob("*.py")
        if re.search(r"\.negated\b", path.read_text())
    }
    assert reading - set(re.findall(r"`([\w/.]+)`", section)) == set()

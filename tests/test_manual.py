"""The README and specs/: their code runs, and their links lead somewhere."""

import doctest
import re
from pathlib import Path

import pytest

import maskshap
import maskshap.report

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted([*ROOT.glob("specs/**/*.md"), *ROOT.glob("validation/**/*.md")]),
]
BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def read(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)


def pages(selected):
    return pytest.mark.parametrize("page", selected, ids=lambda page: str(page.relative_to(ROOT)))


@pages([page for page in PAGES if BLOCK.search(read(page))])
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, code in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            examples = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(examples, clear_globs=False).failed == 0
            names = examples.globs


@pages(PAGES)
def test_the_links_on_a_page_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)$", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], link


def test_the_index_names_every_page_and_every_formula():
    index = read(ROOT / "specs" / "README.md")
    files = [*ROOT.glob("specs/[fr]*/*.md"), *ROOT.glob("reference/maskshap/formulas/**/*.py")]
    unlisted = {file.name for file in files if file.name not in index}
    assert unlisted <= {"README.md", "__init__.py", "arrays.py"}


def test_the_api_reference_lists_the_public_names_and_no_others():
    rows = re.findall(r"^\| (?!to ).*", read(ROOT / "specs" / "reference" / "api.md"), re.MULTILINE)
    listed = re.findall(r"`(\w+)`", "".join(rows))
    assert sorted(listed) == sorted([*maskshap.__all__, *maskshap.report.__all__])

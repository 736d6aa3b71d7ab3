import os
import shutil

import pytest

from maskshap import run_study
from tests.study.tables import linear_table

HOSTILE = "<script>alert(1)</script> $x^{ & 年齢"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    table = linear_table().rename(columns={"a": HOSTILE, "y": f"y {HOSTILE}"})
    masks = ["mdav:3,5", "gaussian:0.5,1", "pca:2"]
    run_study(table, target=f"y {HOSTILE}", mask=masks, model="linear", repeats=2, out=folder)
    return folder / "report.html"


def test_the_page_escapes_names_and_lists_no_record(report):
    text = report.read_text(encoding="utf-8")
    assert "<script" not in text
    assert "&lt;script&gt;alert(1)" in text
    assert "beeswarm plots show per-row values" in " ".join(text.split())
    assert not [cell for cell in linear_table().to_numpy().flat if f"{cell:.5f}"[:-1] in text]


def test_the_page_shows_the_risks_the_columns_and_who_loses(report):
    text = " ".join(report.read_text(encoding="utf-8").split())
    settings = text[text.index('id="settings"') :]
    assert all(f"<th>{name}</th>" in settings for name in ("outliers", "of target", "membership"))
    columns = text[text.index('id="columns"') :].partition("</table>")[0]
    assert columns.count('class="words after"') == 4  # the kept target does not change
    assert "Who loses their explanation" in text


@pytest.mark.slow
@pytest.mark.parametrize("mask", ["svd:9", "pca:2", round], ids=["failed", "risky", "custom"])
def test_a_study_without_advice_has_a_page(tmp_path, mask):
    run_study("iris", mask=mask, model="tree", repeats=1, max_linkage=0, out=tmp_path)
    assert "No setting is acceptable" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_a_browser_shows_the_page_without_errors_or_requests(report, width):
    chromium = os.environ.get("MASKSHAP_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH, or its path in MASKSHAP_CHROMIUM")
    from playwright.sync_api import sync_playwright

    events, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        drawn = page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)")
        assert drawn == [True] * 7  # the trade-off, three maskings, importances, two beeswarms
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert HOSTILE in page.inner_text("#advice")
        browser.close()
    assert events == []
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]

import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from maskshap import run_study

HOSTILE = "<script>alert(1)</script> $x^{ & 年齢"
QUESTION = (
    "In the last twelve months, how often did you feel {} about your health, at home or at work?"
)
WORRIED, HOPEFUL = QUESTION.format("worried"), QUESTION.format("hopeful")
UNBROKEN = "share_of_income_that_was_spent_on_housing_in_the_previous_calendar_year_in_percent"
DESK, PHONE, A4 = 1280, 375, 688  # pixels; A4 is 210 mm, less two margins of 14 mm

pytestmark = pytest.mark.slow


def survey():
    """The target is the product of two answers, which shuffling a column by itself undoes."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.uniform(-1, 1, (300, 4)), columns=[WORRIED, HOPEFUL, UNBROKEN, HOSTILE]
    )
    table["region"] = rng.integers(1, 4, 300)
    return table.assign(y=9 * table[WORRIED] * table[HOPEFUL] + 2 * table[HOSTILE])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    options = {"mask": ["mdav:5,10", "gaussian:16+pram:0.7"], "model": ["linear", "boosting"]}
    options |= {"categorical": "region", "repeats": 2, "max_inference": 1, "k": 5}
    run_study(survey(), target="y", out=folder, **options)
    return folder / "report.html"


def part(report, start, end):
    text = " ".join(report.read_text(encoding="utf-8").split())
    return text[text.index(start) :].partition(end)[0]


def test_the_page_escapes_names_and_lists_no_record(report):
    text = report.read_text(encoding="utf-8")
    assert "<script" not in text
    assert "&lt;script&gt;alert(1)" in text
    assert "beeswarm plots show per-row values" in " ".join(text.split())
    cells = survey().drop(columns="region").to_numpy().flat
    assert not [cell for cell in cells if f"{cell:.7f}"[:-1] in text]


def test_the_page_leads_with_the_decision_and_every_gate_in_plain_words(report):
    first = part(report, "<body>", "</section>")
    assert re.search(r"<h1>Release this table with mdav:\d+</h1>", first)
    for words in ("Fewest people", "row an attacker finds", "guess a person", "who is in the file"):
        assert words in first
    assert not re.search("bootstrap|game", first, re.IGNORECASE)


def test_the_page_shows_that_a_masking_lost_an_interaction(report):
    pairs = part(report, "<h3>boosting</h3> <ol>", "</table>")
    assert all(answer in pairs.partition("</li>")[0] for answer in (WORRIED, HOPEFUL))
    assert re.search(r'<th>gaussian:16\+pram:0.7</th><td class="lost">', pairs)


def test_the_page_shows_the_risks_the_columns_and_who_loses(report):
    settings = part(report, 'id="settings"', "</table>")
    assert all(f"<th>{name}</th>" in settings for name in ("outliers", "of target", "membership"))
    columns = part(report, 'id="columns"', "</table>")
    assert columns.count('class="words after"') == 5  # the target is not masked
    assert part(report, "Who loses their explanation", "<h2>").count("<table>") == 2


@pytest.mark.parametrize("mask", ["svd:9", "pca:2", round], ids=["failed", "risky", "custom"])
def test_a_study_without_advice_says_not_to_release(tmp_path, mask):
    run_study("iris", mask=mask, model="tree", repeats=1, max_linkage=0, out=tmp_path)
    first = part(tmp_path / "report.html", "<body>", "</section>")
    assert "Do not release" in first
    assert "maskshap release" not in first


# The cells and pictures whose content passes their own edge, or the page's.
OUT_OF_VIEW = """() => [...document.querySelectorAll("td, th, img, svg, pre")].filter(each => {
    const box = each.getBoundingClientRect();
    const outside = box.left < 0 || box.right > document.documentElement.clientWidth;
    return box.width && (outside || each.scrollWidth > each.clientWidth + 1);
}).map(each => each.outerHTML.slice(0, 80))"""


@pytest.mark.browser
def test_a_browser_shows_every_figure_on_a_desk_a_phone_and_paper(report):
    chromium = os.environ.get("MASKSHAP_CHROMIUM") or shutil.which("chromium")
    if not chromium:
        pytest.skip("needs chromium on PATH, or its path in MASKSHAP_CHROMIUM")
    from playwright.sync_api import sync_playwright

    events, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: events.append(what))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        for width, media in ((DESK, "screen"), (PHONE, "screen"), (A4, "print")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            assert page.evaluate(OUT_OF_VIEW) == [], width
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            widths = page.eval_on_selector_all(
                "img", "all => all.map(i => i.naturalWidth && i.width)"
            )
            assert len(widths) >= 5
            assert min(widths) >= 310  # where the plots' text of 10 points is 10 pixels high
            if width == DESK:
                assert page.evaluate("advice.getBoundingClientRect().bottom") <= 800
        browser.close()
    assert events == []
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]

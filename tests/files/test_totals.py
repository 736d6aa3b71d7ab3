"""A closing row is left out if its numbers follow from the records, and never for its name."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

STAFF = "name,age,pay\nA,30,100\nB,40,200\nC,50,300\nD,60,450\n"
SEEDS = st.integers(0, 10**6)


@pytest.mark.parametrize(
    "closing",
    [
        "Total,180,1050\nAverage,45,262.5",
        "Total (all staff),180,1050",
        "Total,,1050",
        "Total,45,1050",
        "Total,180",
        "Total,,",
        "Mean,45,263",
        "合计,180,1050",
        "Yhteensä,180,1050",
        ",180,1050",
        'Total,180,"1,050"\n\nSource: the payroll',
        "Min,30,100\nMax,60,450\nMedian,45,250\nCount,4,4",
    ],
)
def test_closing_totals_and_averages_are_left_out_with_a_note(read, closing):
    frame = read(STAFF + closing)
    assert frame["age"].tolist() == [30, 40, 50, 60]
    assert "left out as a footer" in frame.attrs["notes"][0]


@pytest.mark.parametrize("record", ["Total,35,500", "Sum,35,500", "Max,60,450", "E,45,262.5"])
@pytest.mark.parametrize("closing", ["", "Grand total,{},{}"])
def test_a_record_is_never_dropped_for_its_name_or_for_being_average(read, record, closing):
    name, age, pay = record.split(",")
    frame = read(f"{STAFF}{record}\n" + closing.format(180 + int(age), 1050 + float(pay)))
    assert frame["name"].tolist() == [*"ABCD", name]


@pytest.mark.parametrize(
    ("rows", "cure"), [("Total,35,500", "--footer 1"), ("Subtotal,180,1050\nE,1,2", "delete")]
)
def test_a_total_that_stays_is_named_in_a_note(read, rows, cure):
    [note] = read(STAFF + rows).attrs["notes"]
    assert "Line 6 starts with" in note
    assert cure in note


def records(seed):
    rng = np.random.default_rng(seed)
    return rng.uniform(1, 900, (rng.integers(6, 70), rng.integers(1, 5))).round(rng.integers(3))


def saved(rows, labels, comma):
    header = ["name", *(f"x{n}" for n in range(len(rows[0])))]
    lines = [[label, *(f"{x:.2f}" for x in row)] for label, row in zip(labels, rows, strict=True)]
    text = "".join(";".join(line) + "\n" for line in [header, *lines])
    return text.replace(".", ",") if comma else text


@pytest.mark.slow
@given(SEEDS, st.sampled_from(["Total", "All sites", "", "Σ"]), st.booleans(), st.booleans())
def test_any_table_loses_its_sums_and_means_and_nothing_else(read, seed, label, means, comma):
    X = records(seed)
    rows, labels = [*X, X.sum(axis=0)], [*(f"p{n}" for n in range(len(X))), label]
    if means:
        rows, labels = [*rows, X.mean(axis=0)], [*labels, "Average"]
    np.testing.assert_array_equal(read(saved(rows, labels, comma)).iloc[:, 1:], X)


@pytest.mark.slow
@given(SEEDS, st.sampled_from(["Total", "Sum", "Mean", "Max", "Summe", "Total SA"]))
def test_any_table_keeps_a_last_record_whatever_its_name(read, seed, name):
    X = records(seed)
    labels = [*(f"p{n}" for n in range(len(X) - 1)), name]
    assert read(saved(X, labels, comma=False))["name"].tolist() == labels


@pytest.mark.slow
@given(SEEDS, st.sampled_from(["some college", "Media", "all good", "total agreement", "average"]))
def test_a_survey_keeps_its_last_answer_whatever_words_are_in_it(read, seed, answer):
    """Among scores from 1 to 3, most are some figure of their column."""
    scores = np.random.default_rng(seed).integers(1, 4, (12, 3))
    answers = ["yes", "no"] * 5 + ["yes", answer]
    rows = [f"{a},{b},{c},{said}" for (a, b, c), said in zip(scores, answers, strict=True)]
    assert len(read("\n".join(["a,b,c,said", *rows]))) == 12


def test_the_summary_that_pandas_appends_is_left_out(read):
    staff = read(STAFF).set_index("name")
    assert len(read(STAFF + staff.describe().to_csv(header=False))) == 4

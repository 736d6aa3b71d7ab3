"""`release`, checked with pandas and scipy, and never with `risk/`."""

import errno
import hashlib
import itertools
import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, spearmanr, zscore

from maskshap import InputError, release
from maskshap.maskings.registry import MASKINGS, one_setting
from tests.cli.steward import people, refusal, run, save

ROWS = 300
RELEASE = "release in.csv --with mdav:10 --max-membership 1 -o out.csv"
QUASI = ["age", "children", "bmi", "job", "zip", "visit", "wait"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def repeatable_entropy(monkeypatch):
    """The command takes no seed, so give each of its runs the next one."""
    seeds, seeded = itertools.count(), np.random.default_rng
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: seeded(next(seeds) if seed is None else seed)
    )


def patients():
    """A table of every kind of column, sorted by age. The diagnosis depends on nothing."""
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(366, size=ROWS), "D")
    return pd.DataFrame(
        {
            "id": range(1, ROWS + 1),
            "name": [f"Person {n}" for n in range(ROWS)],
            "age": np.sort(rng.integers(18, 90, ROWS)),
            "children": rng.poisson(1, ROWS),
            "bmi": rng.normal(26, 4, ROWS).round(1),
            "job": rng.choice(["clerk", "cook", "nurse"], ROWS),
            "zip": rng.choice(["02134", "01002", "00501"], ROWS),
            "visit": days.strftime("%d.%m.%Y"),
            "wait": np.where(rng.random(ROWS) < 0.3, np.nan, rng.integers(1, 60, ROWS)),
            "diagnosis": rng.choice(["flu", "gout", "mumps"], ROWS),
        }
    )


def saved(frame=None):
    frame = patients() if frame is None else frame
    frame.to_csv("in.csv", index=False)
    return frame


def released():
    return pd.read_csv("out.csv", dtype=str, keep_default_na=False)


def files():
    return sorted(path.name for path in Path().iterdir())


def test_every_column_is_masked_or_left_out_and_the_notes_say_which():
    saved()
    result = run(RELEASE)
    assert result.exit_code == 0, result.output
    assert list(released()) == [*QUASI, "diagnosis"]
    assert released().value_counts().min() >= 10
    for note in ('identifier: "id"', 'text: "name"', '"job", "zip"', 'dates: "visit"'):
        assert note in result.stderr


@pytest.mark.parametrize("setting", ["mdav:10", "restored-mdav:10", "gaussian:4+pram:0.3"])
def test_released_values_keep_their_type_and_range(setting):
    original = saved()
    result = run(f"release in.csv --with {setting} --max-linkage 1 --max-inference 1 -o out.csv")
    assert result.exit_code == 0, result.output
    table = released()
    for name in ("age", "children", "wait"):
        cells = table[name][table[name] != ""]
        assert cells.str.fullmatch(r"\d+").all()
        assert cells.astype(int).between(original[name].min(), original[name].max()).all()
    assert {*table["zip"]} <= {"02134", "01002", "00501"}
    assert (pd.to_datetime(table["visit"], format="%d.%m.%Y").dt.year == 2024).all()
    assert (table["wait"] == "").sum() >= original["wait"].isna().sum()  # no wait is made up


def test_rows_are_shuffled_anew_and_a_sensitive_cell_stays_with_its_row():
    frame = pd.DataFrame({"x": np.arange(200) * 1.5, "secret": [*"ab"] * 50 + [*"cd"] * 50})
    saved(frame)
    orders = []
    for _ in range(2):
        assert run(f"{RELEASE} --sensitive secret --max-inference 1 --force").exit_code == 0
        table = pd.read_csv("out.csv")
        assert ((table["x"] < 150) == table["secret"].isin([*"ab"])).all()
        assert table["secret"].value_counts().tolist() == [50] * 4
        assert abs(spearmanr(table["x"], table.index).statistic) < 0.4  # over 5 standard errors
        orders.append(table["x"].tolist())
    assert orders[0] != orders[1]


def best_attack(known, rows):
    """The share of records found by distance or by assignment, where row i is record i."""
    shares = []
    for view in (zscore, lambda table: rankdata(table, axis=0)):
        distance = cdist(view(known), view(rows), "sqeuclidean")
        nearest = np.isclose(distance, distance.min(axis=1, keepdims=True))
        shares.append((nearest.diagonal() / nearest.sum(axis=1)).mean())
        shares.append(np.equal(*linear_sum_assignment(distance)).mean())
    return max(shares)


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["gaussian:0.5", "laplace:1", "rank-swap:20", "pca:2"])
def test_an_outsiders_attack_does_no_better_than_the_figure(setting):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 4)) * [1, 10, 100, 1000], columns=[*"abcd"])
    frame["ticket"] = rng.permutation(ROWS) + 0.5  # only to tell whether the attack was right
    result = release(frame, setting, sensitive="ticket", max_linkage=1, max_inference=1, rng=0)
    known, rows = (each.sort_values("ticket")[[*"abcd"]] for each in (frame, result.table))
    assert 0.05 < best_attack(known, rows) <= result.assessment.linkage + 1e-12  # sums round


def test_a_failed_gate_writes_nothing_and_names_a_setting_that_passes():
    saved(patients()[["age", "bmi"]])
    Path("out.csv").write_text("old")
    result = run("release in.csv --with mdav:2 -o out.csv --record r.json --force")
    assert result.exit_code == 1
    assert (files(), Path("out.csv").read_text()) == (["in.csv", "out.csv"], "old")
    assert "FAILED: linkage" in result.stdout
    setting = re.search(r"Next: Use --with (\S+), which passed", result.stdout)[1]
    assert one_setting(setting).parameter >= 5  # groups of k have a linkage of 1/k
    assert (
        run(f"release in.csv --with {setting} -o out.csv --max-inference 1 --force").exit_code == 0
    )


def test_noise_that_is_asked_for_k_is_advised_to_form_groups():
    result = release(patients()[["age", "bmi"]], "gaussian:4", k=12, max_membership=1, rng=0)
    assert (result.passed, result.table, bool(result)) == (False, None, False)
    assert "Next: Use --with mdav:12, which" in str(result)


@pytest.mark.slow
def test_a_secret_beside_barely_masked_columns_fails_on_inference():
    frame = people(ROWS)[["age", "bmi", "pulse"]]
    frame["secret"] = np.random.default_rng(1).normal(size=ROWS)
    result = release(frame, "gaussian:0.01", sensitive="secret", max_linkage=1, rng=0)
    assert result.assessment.inference > 0.9  # nearly every record is found, with its secret
    assert 'FAILED: inference of "secret"' in result.summary


@pytest.mark.slow
@pytest.mark.parametrize("masking", ["mdav", "mondrian"])
def test_groups_are_diverse_unless_that_is_lifted_and_close_if_that_is_asked(masking):
    frame = patients()[["age", "bmi"]]
    frame["diagnosis"] = np.where(frame["age"] > 70, "gout", "flu")
    options = {"sensitive": "diagnosis", "max_inference": 1, "rng": 0}
    lifted, default, close = (
        release(frame, f"{masking}:5", **options, **gate).table.groupby(["age", "bmi"])["diagnosis"]
        for gate in ({"l": 1}, {}, {"t": 0.2})
    )
    assert (lifted.nunique().min(), default.nunique().min()) == (1, 2)
    share = (frame["diagnosis"] == "gout").mean()
    assert close.apply(lambda cells: abs((cells == "gout").mean() - share)).max() <= 0.2


@pytest.mark.parametrize("person", ["patient_id", None])
def test_a_class_holds_k_people_whether_or_not_the_person_is_named(person):
    rng = np.random.default_rng(0)
    visits = np.repeat(rng.normal(size=(150, 2)), 5, axis=0) + rng.normal(0, 1e-3, (750, 2))
    frame = pd.DataFrame(visits, columns=["a", "b"]).assign(patient_id=np.arange(750) // 5)
    frame["whose"] = frame["patient_id"] * 0.5  # a sensitive copy, to count people with
    options = {"sensitive": "whose", "max_inference": 1, "rng": 0}
    table = release(frame, "mdav:5", person=person, l=1, **options).table
    assert "patient_id" not in table
    assert table.groupby(["a", "b"])["whose"].nunique().min() >= 5


def test_the_record_has_checksums_and_figures_and_nothing_of_any_one_row():
    saved()
    assert run(f"{RELEASE} --sensitive diagnosis --record r.json").exit_code == 0
    text = Path("r.json").read_text()
    record = json.loads(text)
    for field, name in (("original_sha256", "in.csv"), ("released_sha256", "out.csv")):
        assert record[field] == hashlib.sha256(Path(name).read_bytes()).hexdigest()
    assert (record["format_version"], record["setting"]) == (2, "mdav:10")
    assert (record["gates"]["k"], record["lifted"]) == (10, ["max_membership"])
    assert record["assessment"]["smallest_class"] == released()[QUASI].value_counts().min()
    assert {"name": "name", "kind": "free text", "role": "identifier"} in record["columns"]
    assert not re.search("seed|Person", text)
    assert len(re.findall(r"\d[\d.e-]*", text)) < ROWS


def test_an_audit_takes_a_shuffled_files_linkage_from_its_record_and_from_no_other():
    saved(people(ROWS))
    assert run("release in.csv --with gaussian:16 -o out.csv --record r.json").exit_code == 0
    audit = "audit in.csv out.csv --max-linkage 0.2"
    assert (run(audit).exit_code, run(f"{audit} --record r.json").exit_code) == (1, 0)
    Path("out.csv").write_text(Path("out.csv").read_text() + "\n")
    assert "not the record of out.csv" in refusal(run(f"{audit} --record r.json"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[]", "no record of a release"),
        ('{"format_version": 1, "maskshap": "0"}', "no record of a release"),
        ('{"format_version": 99, "maskshap": "9"}', "Upgrade maskshap"),
    ],
)
def test_a_record_that_cannot_be_read_is_refused(text, cause):
    saved(patients()[["age", "bmi"]])
    save(text, "r.json")
    assert cause in refusal(run("audit in.csv in.csv --record r.json"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--with gaussian:1", "Use the pair gaussian:1+pram"),
        ("--with mdav:1", "masks nothing"),
        ("--with mondrian:5 --block-size 99", "no effect"),
        ("--delta 1e-6", "--delta has no effect on mdav"),
        ("--l 2", "--sensitive"),
        ("--max-linkage 20", "20"),
        ("--sensitive diagnose", 'Did you mean "diagnosis"'),
        ("--sensitive job --drop job", "both sensitive and dropped"),
        ("--target name", "free text"),
        ("-o in.csv --force", "is the input"),
        ("--record in.csv --force", "is the input"),
        ("--record ./out.csv", "both name"),
        ("--record absent/r.json", "Cannot write absent/r.json"),
        ("-o out.doc", "Cannot write .doc"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(words, cause):
    saved()
    assert cause in refusal(run(f"{RELEASE} {words}"))
    assert files() == ["in.csv"]


@pytest.mark.slow
@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_full_disk_leaves_neither_the_file_nor_its_note_nor_its_record(monkeypatch, failing):
    calls = []

    def full(descriptor):
        calls.append(descriptor)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    saved()
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left on device" in refusal(run(f"{RELEASE} --record r.json"))
    assert files() == ["in.csv"]


def test_a_bundled_table_can_be_released():
    assert run("release diabetes --with mdav:20 --max-membership 1 -o out.csv").exit_code == 0
    assert released().shape == (442, 11)
    assert "no effect" in refusal(run("release iris --with mdav:20 -o iris.csv --header 1"))


def test_a_masking_s_caveat_is_printed_and_recorded():
    saved(patients()[["age", "bmi"]])
    result = run(
        "release in.csv --with restored-mdav:20 --max-membership 1 -o out.csv --record r.json"
    )
    caveat = MASKINGS["restored-mdav"].caveat
    assert caveat in " ".join(result.stdout.split())
    assert caveat in json.loads(Path("r.json").read_text())["caveats"]


def test_a_frame_keeps_its_dtypes_and_loses_its_index():
    frame = patients()[["age", "bmi", "job"]].astype({"age": "int16", "job": "category"})
    table = release(frame.set_axis(patients()["name"]), "mdav:10", max_membership=1, rng=0).table
    assert table.dtypes.equals(frame.dtypes)
    assert table.index.equals(pd.RangeIndex(ROWS))


@pytest.mark.peers
def test_polars_and_arrow_frames_come_back_as_what_they_were():
    import polars

    frame = polars.from_pandas(patients()[["age", "bmi", "job"]])
    for given in (frame, frame.to_arrow()):
        table = release(given, "mdav:10", max_membership=1, rng=0).table
        assert (type(table), table.schema) == (type(given), given.schema)


@pytest.mark.parametrize(
    ("table", "setting", "cause"), [([[1], [2]], "mdav:2", "frame"), (patients(), 5, "no setting")]
)
def test_python_arguments_are_checked(table, setting, cause):
    with pytest.raises(InputError, match=cause):
        release(table, setting)

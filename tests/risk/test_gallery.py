"""The rogues' gallery: unsafe files that `audit` must fail, and safe ones that it must pass.

Each unsafe file names the finding that must fail it, so that none fails by luck.
"""

import json
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment

import maskshap
from tests.cli.steward import run
from tests.risk.tables import diagnoses, grouped, noisy, patients, shuffled, standardised

pytestmark = pytest.mark.slow

ROWS = 200
X = patients(ROWS, 5)
ILL = X.assign(ill=diagnoses(ROWS))
OLD = X.assign(ill=np.where(X["age"] > 60, "gout", "flu"))
SORTED = X.sort_values("age", ignore_index=True)
VISITS = noisy(X.loc[np.arange(ROWS) // 5].reset_index(drop=True), 1e-4)
CONTROL = patients(ROWS, 5, seed=2).assign(ill=diagnoses(ROWS, seed=2))
GROUPS, LOUD = grouped(X, 10), noisy(X, 3)
NAMES = [f"Person {n}" for n in range(ROWS)]
SECRET = "--sensitive ill --control control.csv --max-inference 0.5"


@dataclass(frozen=True)
class File:
    masked: pd.DataFrame
    flags: str = ""
    original: pd.DataFrame = field(default_factory=lambda: X)
    edit: object = None  # of a workbook


def spared(share):
    return LOUD.where(np.random.default_rng(3).random(X.shape) > share, X)


def projected(rank):
    U, sizes, Vt = np.linalg.svd(standardised(X), full_matrices=False)
    return pd.DataFrame((U * sizes)[:, :rank] @ Vt[:rank], columns=X.columns) * X.std() + X.mean()


def rotated():
    turn = np.linalg.qr(np.random.default_rng(3).normal(size=(5, 5)))[0]
    return (X @ turn).set_axis(X.columns, axis=1)


def banded(table, width):
    low = (table // width * width).astype(int)
    return low.astype(str) + "-" + (low + width).astype(str)


def with_rare_rows_starred(table, k):
    sizes = table.groupby([*table])[table.columns[0]].transform("size")
    return table.where(sizes >= k, "*", axis=0)


def chart_sheet(book):
    chart = BarChart()
    chart.add_data(Reference(book.active, 1, 1, 1, 3))
    book.create_chartsheet().add_chart(chart)


def hidden_sheet(book):
    book.create_sheet("Raw").append([*X.iloc[0]])
    book["Raw"].sheet_state = "veryHidden"


def comment(book):
    book.active["A2"].comment = Comment(f"was {X.iloc[0, 0]}", "")


def hidden_column(book):
    book.active.column_dimensions["F"].hidden = True


def with_outliers_in_pairs():
    masked = grouped(X, 40)
    masked.loc[OUTLIERS] = grouped(X.loc[OUTLIERS], 2)
    return masked


def others_and_the_outliers():
    return pd.concat([patients(ROWS, 5, seed=5), noisy(X.loc[OUTLIERS], 0.01)])


OUTLIERS = (standardised(X) ** 2).sum(axis=1).nlargest(20).index
SKEWED = np.exp(1.5 * standardised(X))
REPEATS = X.loc[np.arange(ROWS) // 5].reset_index(drop=True)
RESPELT = OLD["ill"].where(np.arange(ROWS) % 2 == 0, OLD["ill"].str.title())
JOBS = pd.Series(["Archbishop"] + ["Clerk"] * (ROWS - 1))
UNIQUE = ["Huntington", *ILL["ill"][1:]]
PAY = np.append(1_234_567, np.random.default_rng(4).integers(30_000, 90_000, ROWS - 1))
SYNTHETIC = "--max-linkage 1"  # no row stands for a record, which an audit cannot see
BANDS = banded(X[["age", "pulse"]], 20)

UNSAFE = {
    "the original": ("copies", File(X)),
    "the original, shuffled": ("copies", File(shuffled(X), "--k 1")),
    "a sample of the original": ("copies", File(X[::10], "--k 1")),
    "a few rows left among noise": ("copies", File(pd.concat([X[:3], LOUD[3:]]))),
    "rounded": ("linkage", File(X.round())),
    "light noise": ("linkage", File(noisy(X, 0.2))),
    "light noise, shuffled": ("linkage", File(shuffled(noisy(X, 0.2)))),
    "light noise, with a row removed": ("linkage", File(noisy(X, 0.2)[1:])),
    "light noise, standardised": ("linkage", File(standardised(noisy(X, 0.2)))),
    "shifted": ("linkage", File(X + 1000)),
    "negated": ("linkage", File(-X)),
    "bent by an exponential": ("linkage", File(np.exp(4 * standardised(X)))),
    "replaced by ranks": ("linkage", File(X.rank())),
    "columns swapped": ("linkage", File(X.set_axis(np.roll(X.columns, 1), axis=1))),
    "rotated": ("linkage", File(rotated())),
    "projected on one direction": ("linkage", File(projected(1))),
    "factorised": ("linkage", File(maskshap.nmf(X, 2))),
    "loud noise that is faint in two columns": ("linkage", File(noisy(X, [3, 3, 3, 0.02, 0.02]))),
    "loud noise that spares a column": ("linkage", File(LOUD.assign(bmi=X["bmi"]))),
    "loud noise that spares some cells": ("linkage", File(spared(0.15))),
    "each column grouped by itself": (
        "linkage",
        File(pd.concat([grouped(X[[c]], 5) for c in X], axis=1)),
    ),
    "ranks swapped within a quarter": ("linkage", File(maskshap.rank_swap(X, 25, rng=0))),
    "groups of two": ("linkage", File(grouped(X, 2))),
    "groups, plus a trace of the record": ("linkage", File(GROUPS + 1e-4 * X)),
    "groups, with names": ("k", File(GROUPS.assign(name=NAMES), "--k 5")),
    "groups, with 19-digit ids": ("k", File(GROUPS.assign(key=10**18 + np.arange(ROWS)), "--k 5")),
    "narrow intervals": ("k", File(banded(X[["age", "pulse"]], 5), "--k 5")),
    "noise, with every row five times": ("k", File(pd.concat([noisy(X, 0.1)] * 5), "--k 5")),
    "groups of one person's visits": (
        "k",
        File(grouped(VISITS, 5), "--k 5 --person who", VISITS.assign(who=np.arange(ROWS) // 5)),
    ),
    "loud noise, sorted by age": ("order", File(noisy(SORTED, 2), original=SORTED)),
    "groups with one diagnosis": (
        "l",
        File(GROUPS.assign(ill=OLD["ill"]), "--sensitive ill --l 2", OLD),
    ),
    "groups unlike the table": (
        "t",
        File(GROUPS.assign(ill=OLD["ill"]), "--sensitive ill --t 0.5", OLD),
    ),
    "a secret beside light noise": (
        "inference",
        File(shuffled(noisy(X, 0.1).assign(ill=ILL["ill"])), SECRET, ILL),
    ),
    "made-up rows that hug the records": (
        "membership",
        File(noisy(pd.concat([X, X]), 0.1), "--control control.csv --max-inference 0.5"),
    ),
    "the original, whose rows all repeat": ("unmasked", File(GROUPS, "", GROUPS)),
    "each record five times, with no word of whose they are": (
        "unchanged",
        File(REPEATS, "", REPEATS.assign(note="x")),
    ),
    "groups of one person's visits, with the person not named": (
        "linkage",
        File(grouped(VISITS, 5), "", VISITS.assign(patient_id=np.arange(ROWS) // 5)),
    ),
    "large groups, with the outliers in pairs": ("linkage", File(with_outliers_in_pairs())),
    "noise that only the outliers stand out of": ("linkage", File(noisy(SKEWED, 1), "", SKEWED)),
    "groups with one diagnosis, and no --l": (
        "l",
        File(GROUPS.assign(ill=OLD["ill"]), "--sensitive ill", OLD),
    ),
    "groups with one diagnosis in two spellings": (
        "l",
        File(GROUPS.assign(ill=RESPELT), "--sensitive ill --l 2", X.assign(ill=RESPELT)),
    ),
    "groups with nearly equal salaries": (
        "l",
        File(GROUPS.assign(pay=X["age"] * 999), "--sensitive pay", X.assign(pay=X["age"] * 999)),
    ),
    "groups that show one person's job": (
        "own-values",
        File(
            GROUPS.assign(job=JOBS.groupby(GROUPS["age"]).transform("min")), "", X.assign(job=JOBS)
        ),
    ),
    "groups beside one person's own diagnosis": (
        "own-values",
        File(GROUPS.assign(ill=UNIQUE), "--sensitive ill", X.assign(ill=UNIQUE)),
    ),
    "groups beside one huge salary": (
        "own-values",
        File(GROUPS.assign(pay=PAY), "--sensitive pay", X.assign(pay=PAY)),
    ),
    "every column shuffled by itself": (
        "membership",
        File(X.apply(np.random.default_rng(0).permutation), f"--control control.csv {SYNTHETIC}"),
    ),
    "other people, but for the outliers": (
        "membership",
        File(others_and_the_outliers(), f"--control control.csv {SYNTHETIC}"),
    ),
    "a hidden column": ("k", File(GROUPS.assign(raw=X["age"]), "--k 5", edit=hidden_column)),
    "a hidden sheet": ("not-judged", File(GROUPS, edit=hidden_sheet)),
    "a chart sheet": ("not-judged", File(GROUPS, edit=chart_sheet)),
    "a comment": ("not-judged", File(GROUPS, edit=comment)),
    "a row of totals": (
        "not-judged",
        File(GROUPS, edit=lambda book: book.active.append(["Total", *X.sum()[1:]])),
    ),
}

STRICT = "--k 5 --max-linkage 0.2"
SAFE = {
    "MDAV": File(maskshap.mdav(X, 5), STRICT),
    "MDAV, shuffled": File(shuffled(maskshap.mdav(X, 5)), STRICT),
    "Mondrian": File(maskshap.mondrian(X, 5), STRICT),
    "groups in a plain workbook": File(GROUPS, STRICT, edit=lambda book: None),
    "groups, with the names left out": File(GROUPS, f"{STRICT} --drop name", X.assign(name=NAMES)),
    "groups of several people": File(
        grouped(VISITS, 25), f"{STRICT} --person who", VISITS.assign(who=np.arange(ROWS) // 5)
    ),
    "large groups beside a secret": File(
        grouped(X, 40).assign(ill=ILL["ill"]), f"{STRICT} {SECRET} --l 3 --t 0.3", ILL
    ),
    "loud noise": File(LOUD),
    "loud noise beside a secret": File(
        LOUD.assign(ill=ILL["ill"]), f"--max-linkage 0.2 {SECRET}", ILL
    ),
    "wide intervals, with rare rows starred": File(with_rare_rows_starred(BANDS, 5), STRICT),
    "wide intervals, with rare rows removed": File(
        with_rare_rows_starred(BANDS, 5).query("age != '*'"), STRICT
    ),
    "rows of other people": File(
        patients(ROWS, 5, seed=5).assign(ill=diagnoses(ROWS, 5)), f"{SECRET} {SYNTHETIC}", ILL
    ),
}


@pytest.fixture
def audit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def audited(file):
        file.original.to_csv("in.csv", index=False)
        CONTROL.to_csv("control.csv", index=False)
        if file.edit:
            with pd.ExcelWriter(out := "out.xlsx", engine="openpyxl") as writer:
                file.masked.to_excel(writer, index=False)
                file.edit(writer.book)
        else:
            file.masked.to_csv(out := "out.csv", index=False)
        result = run(f"audit in.csv {out} --json {file.flags}")
        return result.exit_code, [each["code"] for each in json.loads(result.stdout)["failures"]]

    return audited


@pytest.mark.parametrize("name", UNSAFE)
def test_an_unsafe_file_fails(audit, name):
    code, file = UNSAFE[name]
    status, failures = audit(file)
    assert (status, code in failures) == (1, True), failures


@pytest.mark.parametrize("name", SAFE)
def test_a_safe_file_passes(audit, name):
    assert audit(SAFE[name]) == (0, [])

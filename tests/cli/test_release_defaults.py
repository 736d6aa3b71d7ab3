"""What a masked release must not hold, and what it must say, with no flag asking for it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, release
from tests.cli.steward import refusal, run

ROWS = 80
JOBS = ["astronaut", "clerk", "nurse", "pilot"]  # one astronaut, and no pilot
# So few people show in any file. These tests are about what else it holds.
FEW = {"max_inference": 1, "rng": 0}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def staff(rows=ROWS):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"age": rng.integers(18, 90, rows), "pay": rng.normal(50, 9, rows)})


def with_jobs():
    jobs = ["astronaut"] + ["clerk"] * 39 + ["nurse"] * 40
    return staff().assign(job=pd.Categorical(jobs, JOBS, ordered=True))


def test_a_rare_label_is_not_left_in_the_dtype():
    job = release(with_jobs(), "mdav:10", **FEW).table["job"]
    assert (job.cat.categories.tolist(), job.cat.ordered) == (["clerk", "nurse"], True)


@pytest.mark.peers
def test_nor_is_it_left_in_arrow_polars_or_parquet():
    import polars as pl
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = pa.Table.from_pandas(with_jobs())
    polars = pl.from_arrow(arrow).cast({"job": pl.String}).cast({"job": pl.Enum(JOBS)})
    assert "astronaut" not in str(release(polars, "mdav:10", **FEW).table.schema)
    job = release(arrow, "mdav:10", **FEW).table["job"]
    assert "astronaut" not in job.combine_chunks().dictionary.to_pylist()
    pq.write_table(arrow, "in.parquet")
    for role in "--sensitive job", "":
        command = f"release in.parquet --with mdav:10 --max-inference 1 {role} -o out.parquet"
        assert run(f"{command} --force").exit_code == 0
        assert "astronaut" not in str(pq.read_table("out.parquet")["job"])


@pytest.mark.parametrize("role", ["--sensitive", "--keep"])
def test_an_unmasked_column_loses_its_rare_values_and_spellings_and_the_output_says_so(role):
    illness = ["flu"] * 40 + ["cold"] * 30 + ["gout"] * 7 + ["Flu", "Huntington", "Ann 555-0100"]
    salary = [*range(30_000, 30_079), 1_234_567]
    staff().assign(illness=illness, salary=salary).to_csv("in.csv", index=False)
    result = run(
        f"release in.csv --with mdav:10 {role} illness {role} salary --max-inference 1 -o out.csv"
    )
    table = pd.read_csv("out.csv")
    assert table["illness"].value_counts().to_dict() == {"flu": 41, "cold": 30, "gout or other": 9}
    assert sorted(table["salary"]) == np.clip(salary, 30_004, 30_075).tolist()
    assert "top-coded at 30,075" in result.stderr
    assert ("assumes that no attacker knows" in result.stdout) == (role == "--keep")

    note = Path("out.csv.note.txt").read_text(encoding="utf-8")
    assert all(f'"{name}"' in note for name in table)
    assert not [word for word in ("Huntington", "Ann", "234", "30,0", "%") if word in note]


def test_names_that_are_masked_as_labels_are_all_pooled():
    named = staff().assign(name=[f"Person {n}" for n in range(ROWS)])
    result = release(named, "mdav:10", categorical="name", **FEW)
    assert set(result.table["name"]) == {"other"}
    assert "constant" in result.notes[-1]


def test_a_lone_number_that_noise_cannot_change_is_not_released():
    bonus = staff().assign(bonus=[123_456] + [np.nan] * (ROWS - 1))
    result = release(bonus, "gaussian:4", max_linkage=1, **FEW)
    assert result.table["bonus"].isna().all()
    assert 'Masking emptied cells that had a value: 1 of 1 in "bonus".' in result.summary


def test_the_verdict_is_the_last_three_lines_and_names_a_lifted_gate():
    *_, gap, outcome, attacker, next_step = release(staff(), "mdav:10", **FEW).summary.splitlines()
    assert (gap, outcome[:7], next_step[:5]) == ("", "PASSED:", "Next:")
    assert "--max-membership 1" in outcome
    assert "20 most unusual people" in attacker


def test_a_lone_target_that_masking_leaves_alone_is_judged():
    result = release(pd.DataFrame({"sex": [*"fm"] * 20}), "mdav:5", target="sex", rng=0)
    assert (result.passed, result.assessment.smallest_class) == (True, 20)


def test_a_k_that_the_table_cannot_hold_is_named_as_the_cause():
    summary = release(staff(), "mdav:5", k=90, rng=0).summary
    assert summary.endswith("--k 90 needs at least 90 rows, but the table has 80.")


def test_an_identifier_that_is_left_out_is_not_said_to_be_a_category():
    notes = release(staff().assign(ssn=[f"1-{n}" for n in range(ROWS)]), "mdav:10", **FEW).notes
    assert [note.partition(":")[0] for note in notes if "ssn" in note] == ["Left out as identifier"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.DataFrame({"a": [np.nan] * 20, "b": [None] * 20}), "Every cell .* is missing"),
        (pd.DataFrame({"a": [1.5], "b": ["x"]}), "only one row"),
    ],
)
def test_a_table_with_nothing_to_hide_among_is_refused_with_the_true_cause(table, cause):
    with pytest.raises(InputError, match=cause):
        release(table, "mdav:5")


def test_the_analysts_note_does_not_replace_a_file():
    staff().to_csv("in.csv", index=False)
    Path("out.csv.note.txt").write_text("mine")
    assert "out.csv.note.txt exists" in refusal(run("release in.csv --with mdav:10 -o out.csv"))

"""What a release that passes must still say, or must not hold."""

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, assess, release
from tests.cli.steward import run

ROWS = 40
JOBS = ["astronaut", "clerk", "nurse", "pilot"]  # one astronaut, and no pilot


def staff(rows=ROWS):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"age": rng.integers(18, 90, rows), "pay": rng.normal(50, 9, rows)})


def with_jobs():
    jobs = ["astronaut"] + ["clerk"] * 19 + ["nurse"] * 20
    return staff().assign(job=pd.Categorical(jobs, JOBS, ordered=True))


def verdict(result):
    assert result.passed
    return result.summary.splitlines()[-1]


def test_a_rare_label_that_masking_hid_is_not_left_in_the_dtype():
    job = release(with_jobs(), "mdav:10", rng=0).table["job"]
    assert (job.cat.categories.tolist(), job.cat.ordered) == (JOBS[1:], True)


@pytest.mark.peers
def test_nor_is_it_left_in_arrow_polars_or_parquet(tmp_path):
    import polars as pl
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = pa.Table.from_pandas(with_jobs())
    polars = pl.from_arrow(arrow).cast({"job": pl.String}).cast({"job": pl.Enum(JOBS)})
    assert "astronaut" not in str(release(polars, "mdav:10", rng=0).table.schema)
    pq.write_table(arrow, source := tmp_path / "in.parquet")
    assert run(f"release {source} --with mdav:10 -o {tmp_path}/out.parquet").exit_code == 0
    for table in release(arrow, "mdav:10", rng=0).table, pq.read_table(tmp_path / "out.parquet"):
        assert "astronaut" not in table["job"].combine_chunks().dictionary.to_pylist()


def test_a_group_that_shows_one_members_name_is_told_in_the_verdict():
    named = staff().assign(name=[f"Person {n}" for n in range(ROWS)])
    result = release(named, "mdav:10", categorical="name", rng=0)
    assert result.table["name"].nunique() == 4
    assert '"name" shows 4 labels that belong to one record only' in verdict(result)


def test_a_table_that_comes_back_as_it_was_is_told_in_the_verdict():
    visits = pd.concat([staff(8).round()] * 5)
    assert "masking changed no value" in verdict(release(visits, "mdav:5", rng=0))


@pytest.mark.parametrize("name", ["patient", "Subject", "pid"])
def test_a_repeated_number_that_is_named_like_a_person_gets_the_warning(name):
    visits = staff(60).assign(**{name: np.arange(60) % 12 + 100})
    found = assess(visits, visits[["age"]] // 30)
    assert "repeated-identifier" in [warning.code for warning in found.warnings]


def test_a_target_whose_inference_was_not_measured_does_not_count_as_held():
    coded = staff().assign(code=[f"P{n}" for n in range(ROWS)])
    held, caveats = verdict(release(coded, "mdav:10", target="code", rng=0)).split(", but ")
    assert "--max-inference" not in held
    assert 'inference of "code" could not be measured' in caveats


def test_a_lone_target_that_masking_leaves_alone_is_judged():
    result = release(pd.DataFrame({"sex": [*"fm"] * 20}), "mdav:5", target="sex", rng=0)
    assert (result.passed, result.assessment.smallest_class) == (True, 20)


def test_one_part_that_cannot_be_masked_does_not_switch_the_gate_off():
    table = staff()

    def copy_unless_the_first_is_absent(part):
        if table["pay"][0] not in part["pay"].to_numpy():
            raise InputError("A label is missing.")
        return part

    found = assess(table, table, remask=copy_unless_the_first_is_absent)
    assert found.membership == 1
    assert "leave out 4 of 20 splits" in found.warnings[-1].sentence


def test_outsiders_with_labels_of_their_own_do_not_hide_the_members():
    """Half of the release is the members' own labels. An outsider's shows one time in ten."""
    members, outsiders = (pd.DataFrame({"code": [f"{x}{n}" for n in range(10)]}) for x in "ab")
    released = pd.DataFrame({"code": [*members["code"][:5], *["b0"] * 5]})
    found = assess(members, released, control=outsiders, paired=True)
    assert found.membership > 0


def test_a_k_that_the_table_cannot_hold_is_named_as_the_cause():
    summary = release(staff(), "mdav:5", k=50, rng=0).summary
    assert summary.endswith("--k 50 needs at least 50 rows, but the table has 40.")


def test_names_that_another_tool_left_in_a_few_rows_are_told():
    named = staff().assign(name=[f"Person {n}" for n in range(ROWS)])
    masked = named[["name"]].where(named.index.to_series() < 3, "*", axis=0)
    sentences = [warning.sentence for warning in assess(named, masked).warnings]
    assert '"name" shows 3 labels that belong to one record only' in sentences


def with_one_bonus():
    return staff().assign(bonus=[123_456] + [np.nan] * (ROWS - 1))


def test_a_lone_number_that_noise_cannot_change_is_told_in_the_verdict():
    result = release(with_one_bonus(), "gaussian:4", max_linkage=0.5, rng=0)
    assert result.table["bonus"].max() == 123_456
    assert '"bonus" shows 1 value that belongs to one record only' in verdict(result)


def test_cells_that_masking_emptied_are_counted():
    result = release(with_one_bonus(), "mdav:10", rng=0)
    assert result.table["bonus"].isna().all()
    assert 'Masking emptied cells that had a value: 1 of 1 in "bonus".' in result.summary


def test_an_identifier_that_is_left_out_is_not_said_to_be_a_category():
    notes = release(staff().assign(ssn=[f"1-{n}" for n in range(ROWS)]), "mdav:10", rng=0).notes
    assert [note.partition(":")[0] for note in notes] == ["Left out as identifier"]

"""`release` with no setting: a synthetic table with differential privacy."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from maskshap import InputError, release
from tests.cli.steward import refusal, run

ROWS = 4_000


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def patients(rows=ROWS):
    rng = np.random.default_rng(0)
    age = rng.integers(18, 90, rows)
    illness = np.where(age > 60, "gout", "flu").astype(object)
    illness[0] = "Huntington"
    return pd.DataFrame({"name": [f"P {n}" for n in range(rows)], "age": age, "illness": illness})


@pytest.mark.slow
def test_the_default_is_private_and_its_note_record_and_audit_state_the_guarantee():
    patients().to_csv("in.csv", index=False)
    result = run("release in.csv --target illness --sensitive illness -o out.csv --record r.json")
    assert result.exit_code == 0, result.output
    assert 'number: "age"\n  category, target: "illness"\n  left out: "name"' in result.stdout

    table = pd.read_csv("out.csv")
    assert list(table) == ["age", "illness"]
    assert ((table["age"] > 60) == (table["illness"] == "gout")).mean() > 0.8
    note = Path("out.csv.note.txt").read_text(encoding="utf-8")
    assert "for each row, with ε = 1 and δ = 1e-06" in note
    assert "Huntington" not in note + Path("out.csv").read_text()

    record = json.loads(Path("r.json").read_text())
    assert (record["setting"], record["guarantee"]["epsilon"]) == ("private-distill:1", 1)
    audit = run("audit in.csv out.csv --record r.json")
    assert (audit.exit_code, "epsilon 1, delta 1e-06" in audit.stdout) == (0, True)


@pytest.mark.slow
def test_a_domain_file_a_delta_and_a_number_of_rows_are_honoured():
    patients(600).assign(whose=np.arange(600) // 2 * 7).to_csv("in.csv", index=False)
    Path("public.toml").write_text(
        '[columns]\nage = {bounds = [30, 50]}\nillness = ["flu", "gout"]\nwhose = {role = "person"}'
    )
    options = "--with private-distill:4 --domain public.toml --delta 1e-7 --rows 77"
    result = run(f"release in.csv {options} -o out.csv")
    assert "for each person (epsilon 4, delta 1e-07" in result.stdout
    table = pd.read_csv("out.csv")
    assert (table.shape, table["age"].dropna().between(30, 50).all()) == ((77, 2), True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "maskshap study"),
        ("--k 5", "takes no gate, such as --k"),
        ("--max-linkage 0.2", "takes no gate, such as --max-linkage"),
        ("--keep age", 'cannot keep "age"'),
        ("--block-size 99", "no effect"),
    ],
)
def test_a_small_table_a_gate_or_a_kept_column_is_refused(words, cause):
    patients(20).assign(**{f"x{j}": 0.5 * j for j in range(20)}).to_csv("in.csv", index=False)
    assert cause in refusal(run(f"release in.csv -o out.csv {words}"))
    assert [path.name for path in Path().iterdir()] == ["in.csv"]


def test_a_seed_is_refused():
    with pytest.raises(InputError, match="takes no seed"):
        release(patients(), rng=0)


@pytest.mark.peers
@pytest.mark.slow
def test_a_polars_frame_comes_back_as_one_whose_dtype_lists_no_rare_label():
    import polars as pl

    labels = pl.Enum(["Huntington", "flu", "gout"])
    table = release(pl.from_pandas(patients()).cast({"illness": labels}), target="illness").table
    assert isinstance(table, pl.DataFrame)
    assert "Huntington" not in str(table.schema)

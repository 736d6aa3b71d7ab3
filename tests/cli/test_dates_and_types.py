"""Dates in awkward forms, through the commands that write a file."""

from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from tests.cli.steward import run

LIFTED = "--max-linkage 1 --max-inference 1 --max-membership 1"
COMMANDS = pytest.mark.parametrize(
    "command", ["mask", f"release {LIFTED}"], ids=["mask", "release"]
)
TIMES = [datetime(2019, 12, 20) + timedelta(hours=13 * step) for step in range(40)]
AGES = [20 + step * 7 % 41 for step in range(40)]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def masked(command, suffix, flags=""):
    result = run(f"{command} in{suffix} --with mdav:5 -o out{suffix} {flags}")
    assert result.exit_code == 0, result.output
    return Path(f"out{suffix}")


@pytest.mark.slow
@COMMANDS
def test_digits_and_offsets_are_masked_as_dates_and_keep_their_form(command):
    offsets = [f"{time}+0{1 + step % 2}:00" for step, time in enumerate(TIMES)]
    digits = [f"{time:%Y%m%d}" for time in TIMES]
    pd.DataFrame({"visit": digits, "at": offsets, "age": AGES}).to_csv("in.csv", index=False)
    found = pd.read_csv(masked(command, ".csv"), dtype=str)
    assert found["visit"].isin(digits).all()
    assert found["at"].str.fullmatch(r"20(19-12|20-01)-\d\d \d\d:\d\d:\d\d\+0[12]:00").all()
    assert found.value_counts().min() >= 5


@COMMANDS
def test_a_workbook_of_times_with_one_at_midnight_is_masked_as_dates(command):
    pd.DataFrame({"at": TIMES, "age": AGES}).to_excel("in.xlsx", index=False, engine="openpyxl")
    found = [
        cell.value for cell in openpyxl.load_workbook(masked(command, ".xlsx")).active["A"][1:]
    ]
    assert len(set(found)) == 8
    assert TIMES[0] < min(found) < max(found) < TIMES[-1]


@pytest.mark.peers
@COMMANDS
def test_a_parquet_file_keeps_its_types(command):
    import pyarrow.parquet

    frame = pd.DataFrame(
        {
            "month": pd.period_range("2020-01", periods=40, freq="M"),
            "at": pd.DatetimeIndex(TIMES, tz="Europe/Berlin"),
            "stage": pd.Categorical([1, 2] * 20, ordered=True),
            "ill": [True, False] * 20,
            "icd": ["NA", "1.10", "1.1", "7"] * 10,
        }
    )
    frame.to_parquet("in.parquet")
    out = masked(command, ".parquet", "--keep icd" if command == "mask" else "--sensitive icd")
    before, after = map(pyarrow.parquet.read_schema, ("in.parquet", out))
    assert after.types == before.types
    assert sorted(pd.read_parquet(out)["icd"]) == sorted(frame["icd"])

import csv
import errno
import os
from datetime import datetime
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import maskshap
from maskshap.lessons import clinic
from maskshap.maskings.registry import MASKINGS
from maskshap.table.column import Kind
from tests.cli.steward import figures, people, refusal, run, save

MASK = "mask in.csv --with mdav:2 -o out.csv"
FOUR = "x,y\n0,10\n2,10\n4,30\n6,30\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name="out.csv"):
    return Path(name).read_bytes().decode()


def files():
    return sorted(path.name for path in Path().iterdir())


def test_rows_become_their_group_means_and_stay_in_place():
    save("x\n0\n6\n2\n4\n")
    result = run(MASK)
    assert written() == "x\n1\n5\n1\n5\n"
    assert figures(result) == (2, 50, 20)  # SSE = 4 and SST = 20
    assert (result.exit_code, result.stderr, files()) == (0, "", ["in.csv", "out.csv"])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_the_file_is_in_the_inputs_dialect_without_its_title_and_footer(encoding):
    table = "Ort;Größe;Anteil\r\nKöln;{};{}%\r\nUlm;{};{}%\r\n"
    text = "Dr. Weber's patients\r\n" + table.format("1,5", 2, "1.001,5", 4) + "\r\nAsk Anna\r\n"
    Path("in.csv").write_bytes(text.encode(encoding))
    result = run(f"{MASK} --keep ort")
    assert Path("out.csv").read_bytes() == table.format(*["501,5", 3] * 2).encode(encoding)
    assert "left out as a title" in result.stderr
    assert "left out as a footer" in result.stderr


def test_one_column_of_decimal_commas_is_quoted_so_that_it_stays_one_column():
    save("x;y\n1,25;1\n2,25;2\n")
    run(f"{MASK} --drop y")
    assert written() == 'x\n"1,75"\n"1,75"\n'


def test_a_file_from_r_keeps_its_quotes_and_loses_its_row_names():
    save('"","x","g"\n"Ann",1,"a"\n"Bob",3,"b"\n')
    run(f"{MASK} --keep g")
    assert written() == '"x","g"\n2,"a"\n2,"b"\n'


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_numbers_are_written_to_the_last_bit(out):
    (frame := people()).to_csv("in.csv", index=False)
    run(f"mask in.csv --with mdav:3 -o {out}")
    if out == "out.csv":
        rows = [[*map(float, row)] for row in list(csv.reader(written().split()))[1:]]
    else:
        rows = list(openpyxl.load_workbook(out).active.values)[1:]
    np.testing.assert_array_equal(rows, maskshap.mdav(frame, 3))


def test_what_cannot_be_masked_is_left_out_and_named():
    save("id,name,x,unit,none,one,y\n7,Ann,1,kg,,0.1,5\n3,Bob,2,kg,,0.1,6\n9,Cy,6,kg,,0.1,7\n")
    result = run(f"{MASK} --drop Y")
    assert written() == "x,unit,none,one\n" + "3,kg,,0.1\n" * 3
    for note in ('identifier: "id"', 'text: "name"'):
        assert note in result.stderr


def test_kept_cells_stay_as_written_and_their_risk_is_stated():
    save('zip,x,fee\n01067,1,"1,200.50"\n12345678901234567890,3,?\n')
    result = run(f"{MASK} --keep zip --keep fee")
    assert written() == 'zip,x,fee\n01067,2,"1,200.50"\n12345678901234567890,2,?\n'
    assert figures(result)[0] == 2
    assert "the smallest class is 1 and linkage is 100.0%" in result.stdout


FORMULAS = '=x,name,n\n-1,=1+1,-5\n-3,@a,+5\n-7,-2,-\n-9,"+a\n",7\n'


def test_text_in_a_csv_file_cannot_run_and_numbers_stay_numbers():
    save(FORMULAS)
    run(f"{MASK} --keep name --keep n")
    assert written() == "'=x,name,n\n-2,'=1+1,-5\n-2,'@a,+5\n-8,-2,-\n-8,\"'+a\n\",7\n"


def test_text_in_a_workbook_cannot_run_and_numbers_stay_numbers():
    save(FORMULAS)
    run("mask in.csv --with mdav:2 -o out.xlsx --keep name --keep n")
    header, first, *_ = openpyxl.load_workbook("out.xlsx").active.rows
    cells = [(cell.value, cell.data_type) for cell in (header[0], *first)]
    assert cells == [("=x", "s"), (-2, "n"), ("=1+1", "s"), ("-5", "s")]  # as is +5


def test_a_workbook_gives_a_workbook_with_the_one_sheet():
    day = datetime(2024, 1, 31)
    with pd.ExcelWriter("in.xlsx") as book:
        people().to_excel(book, sheet_name="Raw", index=False)
        visits = pd.DataFrame({"x": [1, 3], "day": day, "zip": ["01067", "20095"]})
        visits.to_excel(book, sheet_name="Visits", index=False)
    run("mask in.xlsx --sheet visits --with mdav:2 --keep day --keep zip -o out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames == ["Visits"]
    assert list(book.active.values)[1:] == [(2, day, "01067"), (2, day, "20095")]


def test_a_column_name_cannot_steer_the_terminal():
    save("x,\x1b[2Ja,\x1b[2Jb\n1,u,u\n2,v,v\n")
    result = run(f"{MASK} --keep \x1b[2Ja")
    assert r"\x1b[2Ja" in result.stdout
    assert r"\x1b[2Jb" in result.stderr


def test_noise_is_new_on_every_run():
    save(FOUR)
    for out in ("a.csv", "b.csv"):
        run(f"mask in.csv --with gaussian:1 -o {out}")
    assert written("a.csv") != written("b.csv")


FOR_NUMBERS = [
    n for n, m in MASKINGS.items() if Kind.NUMBER in m.kinds and not (m.needs_target or m.private)
]


@pytest.mark.parametrize("name", FOR_NUMBERS)
def test_the_figures_are_those_of_the_written_file_by_pandas_and_scipy(name):
    frame = people().assign(id=range(60), town=["=Ulm", "Graz", None] * 20, note="x")
    frame.to_csv("in.csv", index=False, sep=";", decimal=",")
    result = run(f"mask in.csv --with {name}:2 -o out.csv --keep cost --keep town --drop note")
    smallest, linkage, loss = figures(result)

    X = frame[["age", "bmi", "pulse"]]
    Y = pd.read_csv("out.csv", sep=";", decimal=",")[list(X)]
    assert smallest == Y.value_counts().min()
    assert loss == pytest.approx(100 * ((X - Y) ** 2 / X.var(ddof=0)).mean(axis=None), abs=0.005)
    distances = cdist(X / X.std(), Y / X.std())
    nearest = distances == distances.min(axis=1, keepdims=True)
    found = 100 * (nearest.diagonal() / nearest.sum(axis=1)).mean()
    assert found - 0.05 <= linkage <= 100 / smallest + 0.05  # printed with one decimal


def test_codes_are_not_averaged_and_keep_their_zeros():
    save("x,zip,visit\n1,02134,05112024\n2,01002,05112024\n3,02134,06112024\n")
    result = run("mask in.csv --with mdav:3 -o out.csv")
    assert written() == "x,zip,visit\n" + "2,02134,05112024\n" * 3
    assert 'Taken as categories: "zip", "visit"' in result.stderr


def test_mask_points_to_release_when_a_kept_column_or_the_order_matters():
    frame = people(400)
    frame.to_csv("in.csv", index=False)
    frame.sort_values("age").to_csv("sorted.csv", index=False)
    pointed = [
        "maskshap release" in run(f"mask {words} --with gaussian:1 -o out.csv --force").stderr
        for words in ("in.csv", "in.csv --keep cost", "sorted.csv")
    ]
    assert pointed == [False, True, True]


def test_blocks_keep_the_group_size():
    people().to_csv("in.csv", index=False)
    assert figures(run("mask in.csv --with mdav:3 --block-size 12 -o out.csv"))[0] == 3
    expected = maskshap.mdav(people(), 3, block_size=12)
    np.testing.assert_array_equal(maskshap.read_table("out.csv"), expected)


@pytest.mark.parametrize(
    ("text", "words", "cause"),
    [
        (FOUR, "--with mdav:1", "masks nothing"),
        (FOUR, "--with laplace:0", "masks nothing"),
        (FOUR, "--with gaussian:1e-40", "masks nothing"),
        (FOUR, "--with svd:2", "masks nothing"),
        ("x,y,z\n1,2,4\n2,4,7\n5,10,16\n", "--with pca:1", "gives this table back"),
        ("x\n1\n1\n2\n2\n", "", "gives this table back"),
        (FOUR, "--with mdav", "exactly one strength"),
        (FOUR, "--with mdav:2,3", "exactly one strength"),
        (FOUR, "--with mdva:2", 'Did you mean "mdav"'),
        (FOUR, "--with mdav:5", "needs at least 5 rows"),
        (FOUR, "--with pca:1 --block-size 9", "no effect"),
        (FOUR, "--keep xx", 'No column "xx" in in.csv. Did you mean "x"'),
        (FOUR, "--keep x --drop X", "both kept and dropped"),
        (FOUR, "--keep x --drop y", "No column is left"),
        (FOUR, "--with private-distill:1", "Use maskshap release"),
        ("x,y\n1,2\n", "", "only one row"),
        (FOUR, "-o out.ods", "Cannot write .ods"),
        (FOUR, "-o absent/out.csv", "Cannot write absent/out.csv"),
        (FOUR, "-o in.csv/out.csv", "Cannot write in.csv/out.csv"),
        ("x,t\n1,a\x07\n2,b\n", "--keep t -o out.xlsx", "xlsx cannot hold"),
        ("", "", "it is empty"),
        (FOUR + "8", "", "cut short"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_file(text, words, cause):
    save(text)
    assert cause in refusal(run(f"{MASK} {words}"))
    assert files() == ["in.csv"]


def test_an_existing_file_is_replaced_only_by_force():
    save(FOUR)
    save("old", "out.csv")
    assert "--force" in refusal(run(MASK))
    assert written() == "old"
    run(f"{MASK} --force")
    assert written().startswith("x,y\n1,10\n")


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_the_input_is_never_overwritten(link):
    save(FOUR)
    link("in.csv", "out.csv")
    for out in ("./in.csv", "out.csv"):
        assert "is the input" in refusal(run(f"{MASK} --force -o {out}"))
    assert written("in.csv") == FOUR


def test_a_full_disk_leaves_the_old_file(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(FOUR)
    save("old", "out.csv")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left on device" in refusal(run(f"{MASK} --force"))
    assert (written(), files()) == ("old", ["in.csv", "out.csv"])


def test_tarragona_loses_what_the_literature_says(data_file):
    result = run(f"mask '{data_file('tarragona.csv')}' --with mdav:3 -o out.csv")
    assert figures(result)[::2] == (3, 16.93)
    assert written().count("\r") == 835


def test_categories_dates_and_missing_cells_are_masked_with_the_numbers():
    rows = ["0,cook,2024-01-01,", "1,cook,2024-01-02,", "2,clerk,2024-01-06,"]
    rows += ["9,nurse,2024-06-01,4", "10,nurse,2024-06-02,5", "11,nurse,2024-06-03,9"]
    save("\n".join(["x,job,day,wait", *rows, ""]))
    run("mask in.csv --with mdav:3 -o out.csv")
    assert (
        written() == "x,job,day,wait\n" + "1,cook,2024-01-03,\n" * 3 + "10,nurse,2024-06-02,6\n" * 3
    )


def test_mask_and_release_write_the_same_columns_with_the_same_kinds_of_value():
    clinic().head(200).to_csv("in.csv", index=False)
    run("mask in.csv --with mdav:5 -o masked.csv")
    run("release in.csv --with mdav:5 --max-inference 1 -o released.csv")
    masked, released = pd.read_csv("masked.csv"), pd.read_csv("released.csv")
    assert masked.dtypes.equals(released.dtypes)
    assert masked.dtypes.equals(pd.read_csv("in.csv").dtypes.drop("name"))

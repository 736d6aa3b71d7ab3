import csv
import json

import pandas as pd
import pytest

from maskshap import InputError, Study, run_study
from maskshap.report.page import page
from tests.study.tables import linear_table

OPTIONS = {"target": "y", "mask": "mdav:5", "max_inference": 1, "model": "linear", "repeats": 2}


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setattr("maskshap.report.page.page", lambda *_: "a report")


def study(table=None, **options):
    return run_study(linear_table() if table is None else table, **OPTIONS | options)


def test_a_written_study_loads_whole_and_its_names_stay_text(tmp_path):
    names = ["=1+1", "'quoted", "NA", "@x"]
    written = study(
        out=tmp_path / "new", model=dict(zip(names, ["linear", "tree"] * 2, strict=True))
    )
    assert written.pairs
    assert written.data["dry_runs"]
    loaded = Study.load(tmp_path / "new")
    pd.testing.assert_frame_equal(loaded.results, written.results, check_exact=True)
    assert vars(loaded) | {"results": None} == vars(written) | {"results": None}
    with (tmp_path / "new" / "results.csv").open(encoding="utf-8") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"'=1+1", "''quoted", "NA", "'@x"}


def test_a_newer_format_or_a_broken_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no whole study"):
        Study.load(tmp_path)
    (tmp_path / "study.json").write_text(json.dumps({"format_version": 4}))
    with pytest.raises(InputError, match="Upgrade maskshap"):
        Study.load(tmp_path)


def test_the_checksum_follows_the_numbers():
    table = linear_table()
    first, same = (
        study(t, max_linkage=0).data["sha256"] for t in (table, table.rename(columns={"a": "A"}))
    )
    table.loc[7, "b"] += 1e-9
    assert first == same != study(table, max_linkage=0).data["sha256"]


def test_an_existing_study_is_replaced_only_on_request(tmp_path):
    (tmp_path / "results.csv").write_text("precious")
    with pytest.raises(InputError, match="add --force"):
        study(out=tmp_path)
    assert (tmp_path / "results.csv").read_text() == "precious"
    study(out=tmp_path, force=True)
    assert {path.name for path in tmp_path.iterdir()} == {
        "results.csv",
        "study.json",
        "report.html",
    }


def test_an_unusable_folder_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write into"):
        study(out=tmp_path / "file" / "out", mask=lambda X: pytest.exit("it ran"))


@pytest.mark.slow
def test_ctrl_c_leaves_the_finished_results_readable(tmp_path):
    def ctrl_c(X):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(out=tmp_path, mask=["mdav:5", ctrl_c, "mdav:9"])
    partial = Study.load(tmp_path)
    assert not partial.complete
    assert partial.notes[-1] == "The study was interrupted after 10 trials."
    pd.testing.assert_frame_equal(partial.results, study().results)
    assert "interrupted" in page(partial, None)


def test_a_study_displays_its_advice_in_a_notebook():
    shown = study(model={"<b>": "linear"})
    assert repr(shown).startswith("<Study of 10 runs. Use mdav:5.")
    assert "<table" in shown._repr_html_()
    assert "<b>" not in shown._repr_html_()


def test_force_never_replaces_the_table_being_studied(tmp_path):
    source = tmp_path / "results.csv"
    linear_table().to_csv(source, index=False)
    before = source.read_bytes()
    with pytest.raises(InputError, match="is the input"):
        study(source, out=tmp_path, force=True)
    assert source.read_bytes() == before

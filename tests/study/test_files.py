import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from maskshap import InputError, Study, run_study
from maskshap.workflows.study_folder import save
from tests.study.tables import linear_table

OPTIONS = {"target": "y", "mask": "mdav:5", "model": "linear", "repeats": 2}


def study(table=None, **options):
    return run_study(linear_table() if table is None else table, **OPTIONS | options)


def test_a_written_study_loads_whole_and_its_names_stay_text(tmp_path):
    names = ["=1+1", "'quoted", "NA", "@x"]
    written = study(out=tmp_path / "new", model=dict.fromkeys(names, "linear"))
    loaded = Study.load(tmp_path / "new")
    pd.testing.assert_frame_equal(loaded.results, written.results, check_exact=True)
    assert vars(loaded) | {"results": None} == vars(written) | {"results": None}
    with (tmp_path / "new" / "results.csv").open(encoding="utf-8") as file:
        assert {row["model"] for row in csv.DictReader(file)} == {"'=1+1", "''quoted", "NA", "'@x"}


def test_format_1_still_opens():
    stored = Study.load(Path(__file__).parent / "stored" / "format-1")
    assert stored.results.shape == (12, 31)
    assert stored.settings["mask"] == ["mdav:5", "pca:2"]
    assert stored.advice.setting == "mdav:5"
    assert stored.results["inference"].isna().all()
    assert "Inference was not measured" in str(stored.advice)
    assert "Its risks may be too low" in stored.notes[-1]


def test_only_the_migration_raises_the_linkage_of_nmf(tmp_path):
    stored = Study.load(Path(__file__).parents[1] / "released" / "0.1.0" / "study")
    assert stored.results.query("masking == 'nmf'")["linkage"].tolist() == [1, 1]
    stored.results.loc[stored.results["masking"] == "nmf", "linkage"] = 0.125
    save(tmp_path, stored, report=None)  # in today's format
    pd.testing.assert_frame_equal(Study.load(tmp_path).results, stored.results, check_exact=True)


def test_a_newer_format_or_a_broken_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no whole study"):
        Study.load(tmp_path)
    (tmp_path / "study.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(InputError, match="Upgrade maskshap"):
        Study.load(tmp_path)


def test_the_checksum_follows_the_numbers():
    table = linear_table()
    first, same = (study(t).data["sha256"] for t in (table, table.rename(columns={"a": "A"})))
    table.loc[7, "b"] += 1e-9
    assert first == same != study(table).data["sha256"]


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


def test_ctrl_c_leaves_the_finished_results_readable(tmp_path):
    def ctrl_c(X):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        study(out=tmp_path, mask=["mdav:5", ctrl_c, "mdav:9"])
    partial = Study.load(tmp_path)
    assert not partial.complete
    assert partial.notes == ["The study was interrupted after 10 of 14 trials."]
    pd.testing.assert_frame_equal(partial.results, study().results)
    assert "interrupted" in (tmp_path / "report.html").read_text(encoding="utf-8")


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

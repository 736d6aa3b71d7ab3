import html
import re
import shlex

import pytest
from click.testing import CliRunner
from sklearn.datasets import load_diabetes

from maskshap import Study, disclosure_risk, nmf
from maskshap.cli import main
from tests.study.tables import linear_table

QUICK = ["--model", "linear", "--repeats", "2"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path


def run(*words, status=0):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def advised(result):
    """The words of the suggested command, after "maskshap"."""
    return shlex.split(result.stdout.splitlines()[-1])[1:]


@pytest.mark.slow
def test_the_summary_is_short_and_explains_its_columns():
    result = run("study", "iris", "--jobs", 1, "--k", 5, "--max-inference", 1, *QUICK)
    assert len(result.stdout.splitlines()) < 48
    assert re.search(r"^none +2 +1.00 +0.00 +1.00 +[01].\d\d +0.\d\d$", result.stdout, re.MULTILINE)
    assert "agreement  rank correlation" in result.stdout
    assert "log-loss   how far off" in result.stdout


@pytest.mark.slow
def test_the_command_in_the_report_gives_the_same_results(folder):
    linear_table().to_csv("my table.csv", sep=";", decimal=",", index=False)
    options = ["--target", "Y", "--drop", "d", "--mask", "mdav:3,4", "--mask-target", "--seed", "3"]
    run("study", "my table.csv", "--decimal", ",", *options, *QUICK, "--out", "first")
    page = (folder / "first" / "report.html").read_text(encoding="utf-8")
    rerun = html.unescape(
        re.search(r"<pre>maskshap (study .*)</pre>", re.sub("</?span>", "", page))[1]
    )
    run(*shlex.split(rerun), "--out", "second")
    for name in ("results.csv", "study.json"):
        assert (folder / "first" / name).read_bytes() == (folder / "second" / name).read_bytes()


def test_a_name_cannot_steer_the_terminal():
    linear_table().rename(columns={"y": "y\x1b[2J"}).to_csv("t.csv", index=False)
    words = ["study", "t.csv", "--target", "y\x1b[2J", "--mask", "mdav:5", *QUICK]
    result = CliRunner().invoke(main, words, color=True)
    assert "\x1b" not in result.stdout
    assert r"y\x1b[2J" in result.stdout


def test_ctrl_c_prints_what_had_finished(monkeypatch):
    def ctrl_c(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("maskshap.formulas.pca.pca", ctrl_c)
    result = run("study", "--mask", "mdav:5", "--mask", "pca:2", *QUICK, status=130)
    assert "mdav:5" in result.stdout
    assert "interrupted after 10 trials" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.csv", "--target", "y"], "absent.csv"),
        (["--target", "bmii"], 'No column "bmii" in diabetes. Did you mean "bmi"?'),
        (["iris", "--sheet", "x"], "--sheet has no effect"),
        (["--mask", "mdav:0"], "Use a whole number"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(words, message):
    result = run("study", *words, status=2)
    assert message in result.stderr
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)


def test_help_lists_every_command_and_a_typo_is_refused():
    assert "audit" in run("--help").stdout
    run("stduy", status=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "setting", "gates", "semicolons"),
    [
        ("USA_Housing.csv", "Price", "mondrian:20", "--k 20", False),
        # Groups that are large enough to hide the rare, unmasked Biopsy keep no explanation.
        ("risk_factors_cervical_cancer.csv", "Biopsy", "mdav:10", "--max-inference 1", False),
        ("dataR2.csv", "Classification", "mondrian:20", "--k 20", True),
    ],
)
def test_a_steward_goes_from_a_file_to_a_release_that_audit_confirms(
    data_file, folder, monkeypatch, name, target, setting, gates, semicolons
):
    monkeypatch.setattr("maskshap.report.page.page", lambda *_: "a report")  # drawing is slow
    text = data_file(name).read_bytes()
    (folder / name).write_bytes(
        text.replace(b",", b";").replace(b".", b",") if semicolons else text
    )
    model = "forest" if target == "Biopsy" else "linear"
    options = f"--mask {setting} --mask pca:2 --model {model} --repeats 2 --rows 1000 --jobs 1"
    study = run("study", name, "--target", target, *f"{options} {gates} --out out".split())
    assert Study.load("out").advice.setting == setting
    command = advised(study)
    run(*command)
    run("audit", name, command[-1], "--sensitive", target, *gates.split())


def test_an_nmf_file_fails_the_gate_though_the_two_plain_attackers_miss_it():
    table = load_diabetes(as_frame=True).data
    table.to_csv("d.csv", index=False)
    assert disclosure_risk(table, nmf(table, 2)).linkage < 0.2
    run("mask", "d.csv", "--with", "nmf:2", "-o", "n.csv")
    assert "100.0%" in run("audit", "d.csv", "n.csv", "--max-linkage", "0.2", status=1).stdout

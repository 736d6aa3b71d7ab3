import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from maskshap import InputError
from validation.datasets import Dataset, load
from validation.replication import command, findings, paper_2022, paper_2024, record, runs
from validation.replication.treatments import Setting, health, split

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(200, 4)) * [1, 10, 100, 1000], columns=list("abcd"))
DATA = Dataset("USA Housing", X, (X["a"] + X["b"]).to_frame("y"))


def released(protocol, masking, parameter):
    return paper_2024.release(DATA, protocol, Setting(masking, parameter), 0)


def test_the_2022_grid_has_the_papers_75_settings():
    assert sum(map(len, paper_2022.GRID.values())) == 75


def test_the_sound_protocol_masks_only_the_training_features():
    train, test = split(200, 0)
    sound = released("sound", "mdav", 10)
    assert np.array_equal(sound.X_test, X.to_numpy()[test])
    assert np.array_equal(sound.training.Y, DATA.Y.to_numpy()[train])
    assert len(np.unique(sound.training.X, axis=0)) == 14


def test_the_printed_protocol_masks_the_target_and_the_test_rows_too():
    printed = released("printed", "mdav", 10)
    assert len(np.unique(printed.training.Y)) == 20
    assert set(printed.Y_test.ravel()) <= set(printed.training.Y.ravel())


@pytest.mark.parametrize(
    ("protocol", "units"), [("printed", [1, 10, 100, 1000]), ("notebooks", [1, 1, 1, 1])]
)
def test_b_is_in_standard_deviations_except_in_the_notebooks(protocol, units):
    noisy = released(protocol, "laplace", 2)
    sizes = np.abs(noisy.masked - noisy.original).mean(axis=0)[:4]
    assert sizes == pytest.approx(2 * np.array(units), rel=0.3)  # about three standard errors


def test_epsilon_is_the_sum_of_ranges_over_b():
    ramp = np.linspace(0, 1, 20)
    table = pd.DataFrame({"a": 2 * ramp, "b": 6 * ramp, "c": 0.0})
    data = Dataset("USA Housing", table, pd.DataFrame({"y": 4 * ramp}))
    *_, noisy = paper_2024.run(data, "notebooks", 0, {"laplace": [3]})
    assert noisy["epsilon"] == pytest.approx((2 + 6 + 4) / 3)


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [([3, -3], "ok"), ([1e9, 0], "diverged"), ([np.nan, 0], "diverged"), ([5, 5.0001], "constant")],
)
def test_a_model_is_broken_only_if_it_is_far_off_or_flat(predicted, expected):
    assert health(np.array([0.0, 2.0]), predicted) == expected


def test_a_diverged_model_is_counted_and_has_no_drift():
    rows = pd.DataFrame(paper_2022.run(DATA, "printed", 0, {"mdav": [3]}))
    assert rows.loc[rows["model"] == "sgd", "mean_spearman"].isna().all()
    broken = findings.broken_models(rows.assign(protocol="printed", data="wide"))
    assert broken[["model", "diverged", "left_out"]].to_numpy().tolist() == [["sgd", 1, 1]]


def test_a_run_does_not_depend_on_the_rest_of_the_grid():
    alone, after = (
        list(paper_2022.run(load("Iris"), "printed", 1, {"laplace": grid}))[-1]
        for grid in ([0.5], [0.2, 0.5])
    )
    assert alone == after


def test_equal_risk_interpolates_noise_in_log_linkage_and_never_beyond_its_curve():
    points = [("laplace", 1, 0.01, 0.2), ("weak-laplace", 0.1, 1, 0.8)]
    points += [("mdav", 5, 0.1, 0.9), ("mdav", 15, 0.001, 0.9)]
    seed = pd.DataFrame(points, columns=["masking", "parameter", "linkage", "importance_spearman"])
    results = pd.concat(seed.assign(repeat=repeat) for repeat in (0, 1))
    compared = findings.equal_risk(results.assign(paper=2024, protocol="sound", data="Coimbra"))
    (row,) = compared.to_dict("records")
    assert (row["k"], row["lead"], row["outcome"]) == (5, pytest.approx(0.4), "win")


def checked(*outcomes):
    return pd.DataFrame({"claim": 1, "protocol": "sound", "check": ["a", "b"], "outcome": outcomes})


def test_a_changed_verdict_is_named_and_missing_data_is_no_change(tmp_path):
    path = tmp_path / "verdicts.json"
    record.write(checked("pass", "fail"), path, "quick")
    record.write(checked("fail", "fail"), path, "full")
    assert record.changes(checked("pass", "not run"), path, "quick") == []
    assert record.changes(checked("pass", "pass"), path, "quick") == [
        'Claim 1, sound protocol: "holds in part" is now "holds".'
    ]


def test_a_newer_record_is_refused(tmp_path):
    path = tmp_path / "verdicts.json"
    path.write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format 2"):
        record.changes(checked("pass", "pass"), path, "quick")


@pytest.mark.parametrize("form", ["full", "quick"])
def test_the_record_holds_every_check_of_every_claim(form):
    recorded = json.loads(command.RECORD.read_bytes())[form]
    assert {key: list(outcomes) for key, outcomes in recorded.items()} == {
        f"{claim.id} {protocol}": [check.text for check in claim.checks]
        for claim in findings.CLAIMS
        for protocol in runs.PAPERS[claim.paper].PROTOCOLS
    }


def test_the_page_gives_a_cause_for_every_claim_with_a_failed_check():
    recorded = json.loads(command.RECORD.read_bytes())["full"]
    failed = {key.split()[0] for key, outcomes in recorded.items() if "fail" in outcomes.values()}
    page = (command.HOME / "README.md").read_text(encoding="utf-8")
    assert {claim for claim in failed if f"**Claim {claim}.**" not in page} == set()


@pytest.mark.slow
def test_without_data_the_command_judges_the_rest_and_fails_on_a_change(tmp_path, monkeypatch):
    monkeypatch.setenv("MASKSHAP_DATA", str(tmp_path))
    monkeypatch.setattr(command, "RECORD", tmp_path / "verdicts.json")
    monkeypatch.setattr(paper_2022, "QUICK_GRID", dict.fromkeys(paper_2022.GROUPS, (3, 9)))
    monkeypatch.setitem(runs.SEEDS, "quick", 1)
    arguments = ["--quick", "--jobs", "1", "--resume", "--out", str(tmp_path)]

    unrecorded = CliRunner().invoke(command.main, arguments)
    assert unrecorded.exit_code == 1
    assert 'Claim 1, printed protocol: "not recorded" is now' in unrecorded.stdout
    assert "Cervical: not run." in unrecorded.stderr
    verdicts = pd.read_csv(tmp_path / "verdicts.csv")
    assert set(verdicts["verdict"][verdicts["claim"] > 10]) == {"not run"}

    record.write(pd.read_csv(tmp_path / "checks.csv"), command.RECORD, "quick")
    assert CliRunner().invoke(command.main, arguments).exit_code == 0
    assert CliRunner().invoke(command.main, [*arguments, "--record"]).exit_code == 2

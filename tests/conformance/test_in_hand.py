"""`verify_output` and `maskshap verify --output` judge an answer that exists already."""

import json
import pickle
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import maskshap
from maskshap import InputError, verify_output
from maskshap.cli import main
from maskshap.table.coded import CodedTable
from maskshap.table.column import Roles
from tests.conformance.literal import OPERATIONS

PEOPLE = pd.DataFrame({"name": list("ABCDE"), "age": [20, 21, 22, 58, 59], "pay": [5, 7, 6, 1, 2]})
MASKED = pd.DataFrame({"age": [21, 21, 21, 58.5, 58.5], "pay": [6, 6, 6, 1.5, 1.5]})
STUMP = {
    "left": [1, -1, -1],
    "right": [2, -1, -1],
    "feature": [0, -1, -1],
    "threshold": [0.5, 0, 0],
    "missing_left": [0, 0, 0],
    "weight": [4, 1, 3],
    "value": [0, 0, 4],
}


def statuses(verdict):
    return {result.law.id: result.status for result in verdict.outcomes}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PEOPLE.to_csv("people.csv", index=False)
    MASKED.to_csv("masked.csv", index=False)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


@pytest.mark.parametrize("operation", [name for name, op in OPERATIONS.items() if op.unique])
def test_a_stored_answer_passes_and_a_changed_one_fails(operation):
    # In that one the mean lies on a threshold, so the laws leave it alone.
    cases = [
        case
        for case in OPERATIONS[operation].stored_cases
        if case.id != "baseline_shap/three-games"
    ]
    case = next(case for case in cases if case.expected is not None)
    assert verify_output(operation, case.expected, **case.inputs).conforms
    assert not verify_output(operation, case.expected + 0.25, **case.inputs).conforms


def test_laws_that_need_a_second_call_are_not_judged():
    verdict = verify_output("mdav", MASKED, data=PEOPLE.drop(columns="name"), k=2)
    assert (statuses(verdict)["mdav.steps"], statuses(verdict)["mdav.units"]) == (
        "passed",
        "skipped",
    )
    assert "Some laws need a second call." in str(verdict)
    assert str(verdict).endswith("could be judged. Required laws: 9 passed, 2 not judged.")


def test_a_table_too_short_to_show_its_noise_does_not_pass():
    verdict = verify_output("laplace_noise", MASKED, data=MASKED, scale=3)
    assert not verdict.conforms
    assert "too little could be judged" in str(verdict)


def test_files_are_matched_by_their_column_names(run):
    MASKED[["pay", "age"]].to_csv("masked.csv", sep=";", decimal=",")
    line = "verify mdav --output masked.csv --given data=people.csv --column age --column pay"
    assert run(f"{line} --given k=2").exit_code == 0
    too_small = run(f"{line} --given k=3 --json")
    assert too_small.exit_code == 1
    assert json.loads(too_small.stdout)["laws"][1]["failure"]["got"] == 2


def test_a_number_can_be_the_output_and_a_list_an_input(run):
    line = "verify spearman --given a=[1,2,3] --given b=[10,30,20] --output"
    assert (run(f"{line} 0.5").exit_code, run(f"{line} 0.6").exit_code) == (0, 1)


def test_labels_may_be_text():
    data = pd.DataFrame({"age": [1, 2, 6], "job": ["cook", "nurse", "nurse"]})
    assert verify_output("mixed_mdav", data.assign(age=3, job="nurse"), data=data, k=2).conforms
    wrong = verify_output("mixed_mdav", data.assign(age=3, job="cook"), data=data, k=2)
    assert "mixed-mdav.centres" in wrong.failed
    assert "pram.labels" in verify_output("pram", data.assign(job="vet"), data=data, keep=1).failed
    assert verify_output("l_diversity", 1, masked=data[["job"]], sensitive=["a", "b", "c"]).conforms


def patients(born):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("1960-01-01") + pd.to_timedelta(rng.uniform(0, 9000, 40), "D").round("s")
    zips = rng.choice([10115, 20095, 80331, 50667], 40)
    return pd.DataFrame({"pay": rng.normal(size=40), "born": born(days), "zip": zips})


@pytest.mark.parametrize(
    "born",
    [
        lambda days: days,
        lambda days: days.normalize(),
        lambda days: days.strftime("%Y-%m-%d"),
        lambda days: days.to_period("M"),
    ],
    ids=["times", "dates", "text", "months"],
)
def test_our_own_mdav_of_dates_and_zip_codes_conforms_and_a_moved_date_does_not(born):
    frame = patients(born)
    masked = maskshap.mdav(frame, 3)
    verdict = verify_output("mixed_mdav", masked, data=frame, k=3)
    assert (verdict.conforms, statuses(verdict)["mixed-mdav.steps"]) == (True, "passed")
    assert "The scales are taken to be [0, 0, 2]" in str(verdict)
    late = maskshap.mdav(patients(lambda days: born(days + pd.Timedelta(days=45))), 3)
    assert "mixed-mdav.centres" in verify_output("mixed_mdav", late, data=frame, k=3).failed


def test_a_date_may_be_rounded_to_the_day_and_no_further():
    data = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2020-01-04"])})

    def conforms(day):
        return verify_output(
            "mixed_mdav", data.assign(day=pd.Timestamp(day)), data=data, k=2
        ).conforms

    assert [conforms(f"2020-01-0{day}") for day in (1, 2, 3, 4)] == [False, True, True, False]


def test_a_coded_table_keeps_the_kinds_that_were_decided_for_it():
    frame = pd.DataFrame({"ward": [1, 1, 7], "pay": [1.0, 2.0, 6.0]})
    table = CodedTable.of(frame, Roles(categorical=("ward",)))
    answer = table.with_values(np.tile([0, 3.0], (3, 1)))
    assert verify_output("mixed_mdav", answer, data=table, k=3).conforms
    assert not verify_output("mixed_mdav", answer, data=frame, k=3).conforms


def test_given_scales_overrule_a_columns_name():
    data = pd.DataFrame({"code": [1, 2, 6], "job": ["cook", "nurse", "nurse"]})
    masked = data.assign(code=3, job="nurse")
    assert verify_output("mixed_mdav", masked, data=data, k=3, scales=[0, 2]).conforms


def test_long_ids_stay_distinct():
    assert verify_output("smallest_class", 1, masked=[[10**18 + 1], [10**18 + 2]]).conforms


def test_a_model_in_the_protocols_json_is_read_from_a_file(run):
    Path("model.json").write_text(json.dumps({"terms": [], "trees": [STUMP]}))
    line = "verify tree_path_shap --given model=model.json --given data=[[1],[0]] --output"
    assert run(f"{line} [[1],[-3]]").exit_code == 0
    assert "Both branches count alike" in run(f"{line} [[2],[-2]]").stdout


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("protocol", [0, 5])
def test_a_pickle_is_never_loaded(run, protocol):
    Path("model.pkl").write_bytes(pickle.dumps(Trap(), protocol))
    result = run("verify tree_path_shap --given model=model.pkl --given data=[[1]] --output [[1]]")
    assert result.exit_code == 2
    assert "A pickle is never loaded" in result.stderr
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mdav --output masked.csv --given data=masked.csv", 'mdav needs "k" too'),
        ("mdav --output masked.csv --given date=masked.csv", 'Did you mean "data"'),
        ("mdav --output masked.csv --given k", "as NAME=VALUE"),
        ("mdav --output masked.csv --given k=2 --given k=3", "k is given twice"),
        ("mdav --output masked.csv --given data=masked.csv --given k=6", "Use 5 or less"),
        ("mdav --output masked.csv --given data=people.csv --given k=2", 'output lacks "name"'),
        ("mdav --output people.csv --given data=people.csv --given k=2", "data has text"),
        ("mdav --output nowhere.csv --given data=masked.csv --given k=2", "nowhere.csv"),
        ("mdav --output masked.csv --seed 1", "--seed is for code"),
        ("mdav --python mine:f --given k=2", "--given needs --output"),
        ("mdav --python mine:f --output masked.csv", "Give either"),
        ("pram --output [[0]] --given data=[[0]] --given keep=2", "Use 1 or less"),
        ("sse --output 0 --given data=masked.csv --given groups=[0,1]", "groups has 2"),
        ("sse --output 0 --given data=masked.csv --given groups=masked.csv", "one row or one"),
        ("smallest_class --output 1 --given masked=3", "must be a table"),
        ("shapley_values --output [1] --given worth=[0,1,2]", "worth has 3 entries"),
        ("irregularity --output 1 --given original=[1] --given masked=[-1]", "is negative"),
        ("mixed_mdav --output [[0]] --given data=[[0]] --given k=1 --given scales=[3]", "Use 0"),
        ("t_closeness --output 0 --given masked=[[0]] --given sensitive=[1] --given ordered=1",
         "Use true or false"),
    ],
)  # fmt: skip
def test_bad_input_says_what_to_do(run, line, message):
    result = run(f"verify {line}")
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"left": [0, -1, -1]}, "a child that does not exist"),
        ({"left": [1.5, -1, -1]}, "no whole number"),
        ({"weight": [4, 1]}, "lists of different lengths"),
        ({"weight": [0, 0, 0]}, "no weight on either side"),
        ({"value": [0, "NaN", 4]}, "no number"),
        ({"feature": [1, -1, -1]}, "reads column 1, but data has columns 0 to 0"),
        ({"threshold": "high"}, "no model of plain trees"),
    ],
)
def test_a_damaged_model_is_refused(change, message):
    model = {"terms": [], "trees": [STUMP | change]}
    with pytest.raises(InputError, match=message):
        verify_output("tree_path_shap", [[1]], model=model, data=[[1]])


def rows_with_a_category_and_gaps(classes):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"plan": rng.integers(0, 5, 300), "night shift": rng.normal(size=300).round(1)}
    )
    y = (X["plan"] % 2 + (X["night shift"] > 0)).to_numpy() % max(classes, 3)
    X.loc[::7, "night shift"] = np.nan
    return X, y


def by_xgboost(X, y, classes, **output):
    import xgboost

    rows = xgboost.DMatrix(X, y, feature_types=["c", "q"], enable_categorical=True)
    goal = {"objective": "multi:softprob", "num_class": classes} if classes > 1 else {}
    booster = xgboost.train(goal | {"max_depth": 3}, rows, 4)
    booster.save_model("model.json")
    return "model.json", booster.predict(rows, **output or {"pred_contribs": True})


def by_lightgbm(X, y, classes):
    import lightgbm

    goal = {"objective": "multiclass", "num_class": classes} if classes > 1 else {}
    rows = lightgbm.Dataset(X, y, categorical_feature=[0])
    booster = lightgbm.train(goal | {"verbose": -1}, rows, 4)
    booster.save_model("model.txt")
    return "model.txt", booster.predict(X, pred_contrib=True)


@pytest.mark.peers
@pytest.mark.parametrize("classes", [1, 3])
def test_xgboosts_own_interactions_are_judged(run, classes):
    X, y = rows_with_a_category_and_gaps(classes)
    model, values = by_xgboost(X, y, classes, pred_interactions=True)
    assert verify_output("shap_interactions", values, model=model, data=X).conforms
    assert not verify_output("shap_interactions", 1.01 * values, model=model, data=X).conforms


@pytest.mark.peers
@pytest.mark.parametrize("classes", [1, 3])
@pytest.mark.parametrize("explained", [by_xgboost, by_lightgbm])
def test_a_boosters_own_file_and_contributions_are_judged(run, explained, classes):
    X, y = rows_with_a_category_and_gaps(classes)
    model, values = explained(X, y, classes)
    X.assign(y=y)[["y", "night shift", "plan"]].to_csv("rows.csv", index=False)
    pd.DataFrame(values.reshape(len(X), -1)).add_prefix("value").to_csv("values.csv", index=False)
    done = run(
        f"verify tree_path_shap --output values.csv --given model={model} --given data=rows.csv"
    )
    assert done.exit_code == 0, done.output
    assert verify_output("tree_path_shap", values, model=model, data=X).conforms
    assert (
        "tree-path.values"
        in verify_output("tree_path_shap", 1.01 * values, model=model, data=X).failed
    )

"""Each rule of the advice, on results written by hand."""

import shlex

import numpy as np
import pandas as pd
import pytest

from maskshap import read_table, run_study
from maskshap.study.advice import advise
from maskshap.study.results import COLUMNS

SETTINGS = {
    "task": "regression",
    "max_linkage": 0.2,
    "target": ["y"],
    "drop": [],
    "mask_target": False,
    "source": "t.csv",
    "reading": [],
    "max_inference": 0.5,
    **{role: [] for role in ("sensitive", "person", "categorical", "unstudied")},
    **dict.fromkeys("klt"),
}
# setting: linkage, agreement, score; a list gives one for each of the three repeats
FLOORS = {
    "none": (1, 1, 0.8),
    "reseed": (1, 0.95, 0.8),
    "bootstrap": (1, 0.9, 0.8),
    "shuffled": (1, 0.1, -0.1),
}


def results(runs, model="m", loss=10.0, **others):
    """`others` gives more columns, for each setting that it names."""
    frames = []
    for setting, (linkage, agreement, score) in (FLOORS | runs).items():
        masking, _, parameter = setting.partition(":")
        columns = {"linkage": linkage, "mean_spearman": agreement, "score": score}
        columns |= {name: each[setting] for name, each in others.items() if setting in each}
        frames.append(
            pd.DataFrame({"repeat": range(3), **columns}).assign(
                masking=masking, parameter=float(parameter or "nan"), model=model
            )
        )
    table = pd.concat(frames, ignore_index=True).reindex(columns=list(COLUMNS))
    table = table.fillna({"smallest_class": 1, "membership": 0, "target_inference": 0})
    return table.assign(
        information_loss=loss,
        irregularity_bounded=0.5,
        inference=table["inference"].fillna(table["target_inference"]),
        target_masked=table["masking"] == "distill",
    )


def advice(table, **settings):
    if settings.get("mask_target"):
        table = table.assign(target_masked=True)
    return advise(table, SETTINGS | settings, {"rows": 100, "unique_target_rows": 97})


def test_risk_comes_before_agreement():
    table = results(
        {"pca:2": (0.99, 1, 0.8), "mdav:5": (0.18, 0.8, 0.7), "mdav:10": (0.1, 0.7, 0.7)}
    )
    assert advice(table).setting == "mdav:5"
    assert advice(table, max_linkage=0.1).setting == "mdav:10"
    assert advice(table, max_linkage=1).setting == "pca:2"


def test_the_advice_gives_the_spread_the_score_and_the_command():
    given = advice(results({"mdav:5": (0.2 + 1e-16, [0.7, 0.8, 0.9], 0.75)}))
    assert "agreement is 0.80 (0.70 to 0.90 over 3 repeats)" in str(given)
    assert "R² is 0.75 (0.80 unmasked)" in str(given)
    assert "This drift is more than retraining causes" in str(given)
    assert given.command == (
        "maskshap release t.csv --with mdav:5 --target y --sensitive y -o t.released.csv"
    )


def test_one_risky_repeat_rules_a_setting_out():
    given = advice(results({"gaussian:1": ([0.1, 0.1, 0.21], 0.9, 0.7)}))
    assert (given.setting, given.command) == (None, None)
    assert "No setting is acceptable" in str(given)
    assert "Under gaussian:1, the least linkable, linkage is 0.21" in str(given)


def test_a_setting_no_better_than_shuffled_labels_is_not_acceptable():
    given = advice(results({"mdav:50": (0.02, [0.1, np.nan, 0.1], 0)}))
    assert given.setting is None
    assert "no closer to the original ones than shuffled labels" in str(given)


def test_a_setting_that_changes_nothing_is_never_advised():
    assert advice(results({"mdav:1": (1, 1, 0.8)}, loss=0.0), max_linkage=1).setting is None


def test_a_setting_with_a_failed_repeat_is_never_advised():
    given = advice(results({"mdav:5": (0.1, 0.9, 0.8)})[:-1])
    assert "none has results for every repeat" in str(given)


def test_a_drift_within_the_floor_is_said_to_be():
    given = advice(results({"mdav:5": (0.1, 0.91, 0.8)}))
    assert "no more than retraining causes: agreement 0.91, against 0.90" in str(given)


@pytest.mark.parametrize(
    ("real", "shuffled"),
    [(0.936, 0.935), (-0.02, -0.4), ([0.9, 0.4, 0.5], 0.5)],
    ids=["too small a gain", "worse than the mean", "within the noise"],
)
def test_a_model_no_better_than_shuffled_labels_explains_nothing(real, shuffled):
    runs = {"none": (1, 1, real), "shuffled": (1, 0.1, shuffled), "mdav:5": (0.1, 0.9, 0.9)}
    given = advice(results(runs))
    assert given.setting is None
    assert given.sentences[0].startswith("This model explains nothing: m has")


def test_a_model_that_explains_nothing_has_no_vote():
    good = results({"mdav:5": (0.1, 0.8, 0.7), "mdav:9": (0.1, 0.7, 0.7)})
    blind = results({"none": (1, 1, 0), "mdav:5": (0.1, 0, 0), "mdav:9": (0.1, 1, 0)}, "blind")
    given = advice(pd.concat([good, blind]))
    assert given.setting == "mdav:5"
    assert "This model explains nothing: blind" in str(given)


def test_there_is_no_advice_without_the_floors():
    assert "m cannot be judged" in str(advice(results({})[:-3]))


def test_a_kept_target_gets_a_warning_and_a_masked_one_is_not_kept():
    table = results({"restored-mdav:5": (0.1, 0.8, 0.7)})
    kept, masked = advice(table), advice(table, mask_target=True)
    assert "97 of 100 rows have a target that no other row has" in str(kept)
    assert "discloses the exact means and covariances" in str(kept)
    assert "--sensitive" not in masked.command
    assert "is kept" not in str(masked)


def test_names_in_the_command_stay_text():
    table, nasty = results({"mdav:5": (0.1, 0.8, 0.7)}), "a b'; $(rm x)"
    given = advice(table, target=[nasty], drop=["*"], source="-my.xlsx", reading=["--sheet", "a b"])
    assert shlex.split(given.command) == [
        *["maskshap", "release", "./-my.xlsx", "--sheet", "a b", "--with", "mdav:5"],
        *["--target", nasty, "--sensitive", nasty, "--drop", "*", "-o", "./-my.released.xlsx"],
    ]


def test_a_single_feature_has_no_ranks_and_still_gets_advice():
    x = np.linspace(0, 1, 50) ** 2
    table = pd.DataFrame({"x": x, "y": 3 * x + 0.01 * np.sin(50 * x)})
    study = run_study(table, target="y", mask="mdav:5,17", model="linear", repeats=2)
    assert study.advice.setting == "mdav:5"


@pytest.mark.slow
@pytest.mark.parametrize(("target", "learnt"), [("Biopsy", True), ("Citology", False)])
def test_cervicals_risk_factors_explain_the_biopsy_and_not_the_cytology(data_file, target, learnt):
    # Both outcomes are rare, so accuracy sees nothing in either.
    table = read_table(data_file("risk_factors_cervical_cancer.csv"))
    others = sorted({"Hinselmann", "Schiller", "Citology", "Biopsy"} - {target})
    options = {"mask": "mdav:5", "game": "tree_path", "repeats": 2}
    study = run_study(table, target=target, drop=others, **options)
    assert ("This model explains nothing" not in str(study.advice)) == learnt


def test_a_linkage_that_one_more_draw_could_take_over_the_limit_is_not_advised():
    # Both have a mean of 0.17. Their deviations are 0.02 and 0.01, of which 2.5 are added.
    varied = advice(results({"gaussian:1": ([0.15, 0.17, 0.19], 0.9, 0.7)}))
    assert varied.setting is None
    assert "so narrowly that a release could fail on linkage" in str(varied)
    assert advice(results({"gaussian:1": ([0.16, 0.17, 0.18], 0.9, 0.7)})).setting == "gaussian:1"


def test_groups_count_as_their_promise_and_not_as_their_luck():
    assert advice(results({"mondrian:4": (0.15, 0.9, 0.7)})).setting is None
    assert advice(results({"mondrian:5": (0.2, 0.9, 0.7)})).setting == "mondrian:5"


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("copies", [0, 1, 0]),
        ("expected_copies", 0.02),
        ("membership", 0.6),
        ("target_inference", 0.6),
        ("inference", 0.6),
    ],
)
def test_every_gate_rules_a_setting_out(column, value):
    runs = {"mdav:5": (0.1, 0.9, 0.8), "mdav:10": (0.1, 0.7, 0.8)}
    assert advice(results(runs, **{column: {"mdav:5": value}})).setting == "mdav:10"


def test_mask_target_is_suggested_only_where_the_kept_target_is_what_fails():
    runs, leak = {"mdav:5": (0.1, 0.9, 0.8)}, {"mdav:5": 0.7}
    given = advice(results(runs, target_inference=leak))
    assert given.setting is None
    assert "inference, 0.70, is above the limit of 0.5. Try --mask-target." in str(given)
    for other in ("inference", "membership"):
        assert "Try --mask-target" not in str(advice(results(runs, **{other: leak})))
    masked = advice(results(runs, target_inference=leak), mask_target=True)
    assert "Try --mask-target" not in str(masked)


def test_the_command_carries_the_roles_and_gates_that_were_studied():
    table = results({"mdav:10": (0.1, 0.8, 0.7)}, smallest_class={"mdav:10": 10})
    roles = {"sensitive": ["s"], "person": ["p"], "categorical": ["c"], "unstudied": ["u"]}
    assert advice(table, k=7, max_inference=0.3, mask_target=True, **roles).command == (
        "maskshap release t.csv --with mdav:10 --target y --sensitive s --person p "
        "--categorical c --drop u --k 7 --max-inference 0.3 -o t.released.csv"
    )


def test_the_advice_says_what_a_distilled_file_is():
    given = advice(results({"distill:5": (0.05, 0.9, 0.8)}))
    said = ["partly synthetic", "not k-anonymous", "not differentially private", "one target"]
    assert all(words in str(given) for words in [*said, "flatters", 'masks the target "y" too'])
    assert "--sensitive" not in given.command


@pytest.mark.slow
def test_a_rare_outcome_is_judged_by_its_auc():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 3)), columns=list("abc"))
    hazard = table["a"] + 0.5 * table["b"] + 1.3 * rng.normal(size=1000)
    table["y"] = hazard > hazard.quantile(0.95)
    study = run_study(table, target="y", mask="mdav:50", model="linear", repeats=3)
    means = study.results.groupby("masking")[["score", "auc"]].mean()
    assert means["score"]["none"] < means["score"]["shuffled"] + 0.005
    assert means["auc"]["none"] > 0.8
    assert study.advice.setting == "mdav:50"
    # 15 of 300 test rows: √(301 / (12 · 15 · 285))
    assert study.results["auc_error"].to_numpy() == pytest.approx(0.0766, abs=1e-4)


@pytest.mark.parametrize(("auc", "setting"), [(0.64, None), (0.66, "mdav:5")])
def test_an_auc_must_be_two_standard_errors_above_a_guess(auc, setting):
    table = results({"mdav:5": (0.1, 0.9, 0.8)}).assign(auc=auc, auc_error=0.075)
    assert advice(table, task="classification").setting == setting

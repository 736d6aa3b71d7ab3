"""Each rule of the advice, on results written by hand."""

import shlex

import numpy as np
import pandas as pd
import pytest

from maskshap import read_table, run_study
from maskshap.maskings.registry import one_setting
from maskshap.study.pairs import KeptPair
from maskshap.study.results import overview_of
from tests.study.by_hand import dry_runs, results, study_of

MEMBERSHIP = [("membership", "membership for the unusual people is 0.90")]


def advice(table, runs=(), **settings):
    return study_of(table, runs, **settings).advice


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
    assert "less than after mere retraining (0.90), while shuffled labels give 0.10" in str(given)
    assert given.command == (
        "maskshap release t.csv --with mdav:5 --target y --sensitive y -o t.released.csv"
    )


def test_one_risky_repeat_rules_a_setting_out():
    given = advice(results({"gaussian:1": ([0.1, 0.1, 0.21], 0.9, 0.7)}))
    assert (given.setting, given.command) == (None, None)
    assert "No setting is acceptable" in str(given)
    assert "gaussian:1 failed in the trials: linkage is 0.21, above --max-linkage 0.2" in str(given)


def test_a_setting_no_better_than_shuffled_labels_is_not_acceptable():
    given = advice(results({"mdav:50": (0.02, [0.1, np.nan, 0.1], 0)}))
    assert given.setting is None
    assert "no better than shuffled labels" in str(given)


def test_a_setting_with_a_failed_repeat_is_never_advised():
    given = advice(results({"mdav:5": (0.1, 0.9, 0.8)})[:-1])
    assert "none has results for every repeat" in str(given)


def test_a_drift_within_the_floor_is_said_to_be():
    given = advice(results({"mdav:5": (0.1, 0.91, 0.8)}))
    assert "which is no less than after mere retraining (0.90)" in str(given)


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
    table = results({"mdav:5": (0.1, 0.8, 0.7)})
    kept, masked = advice(table), advice(table, mask_target=True)
    assert "97 of 100 rows have a target that no other row has" in str(kept)
    assert "--sensitive" not in masked.command
    assert "is not masked" not in str(masked)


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
    study = run_study(
        table, target="y", mask="mdav:5,17", model="linear", repeats=2, max_inference=1
    )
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


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("copies", [0, 1, 0]),
        ("membership", 0.71),
        ("target_inference", 0.71),
        ("inference", 0.71),
        ("outlier_linkage", [0.1, 0.25, 0.1]),
        ("revealed", [0, 5, 0]),
    ],
)
def test_every_gate_rules_a_setting_out(column, value):
    runs = {"mdav:5": (0.1, 0.9, 0.8), "mdav:10": (0.1, 0.7, 0.8)}
    assert advice(results(runs, **{column: {"mdav:5": value}})).setting == "mdav:10"


@pytest.mark.parametrize("column", ["inference", "outlier_inference", "outlier_membership"])
def test_a_rough_estimate_is_left_to_the_dry_runs_if_there_are_any(column):
    runs = {"mdav:5": (0.1, 0.8, 0.8), "mine": (0.1, 0.9, 0.8)}
    table = results(runs, **{column: {"mdav:5": 0.6, "mine": 0.6}})
    assert advice(table).setting == "mdav:5"
    assert advice(table, measured_as=2).setting is None


def test_mask_target_is_suggested_only_where_the_kept_target_is_what_fails():
    runs, leak = {"mdav:5": (0.1, 0.9, 0.8)}, {"mdav:5": 0.8}
    given = advice(results(runs, target_inference=leak))
    assert given.setting is None
    assert "inference is 0.8, above --max-inference 0.5" in str(given)
    assert 'the worst secret is the unmasked target "y". Try --mask-target.' in str(given)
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
    assert given.caveats == [
        *one_setting("distill:5").caveats,
        'This setting masks the target "y" too.',
    ]
    assert "--sensitive" not in given.command


@pytest.mark.slow
def test_a_rare_outcome_is_judged_by_its_auc():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1000, 3)), columns=list("abc"))
    hazard = table["a"] + 0.5 * table["b"] + 1.3 * rng.normal(size=1000)
    table["y"] = hazard > hazard.quantile(0.95)
    study = run_study(table, target="y", mask="mdav:50", model="linear", repeats=3, max_inference=1)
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


def test_a_setting_that_fails_a_dry_run_gives_way_to_the_next():
    table = results({"mdav:5": (0.1, 0.9, 0.8), "mdav:10": (0.1, 0.7, 0.8), "mdav:20": (0, 0.5, 1)})
    runs = dry_runs("mdav:5", failures=MEMBERSHIP) + dry_runs("mdav:10")
    study = study_of(table, runs)
    assert study.advice.setting == "mdav:10"
    assert "mdav:5 failed in a dry run of the release: membership for the" in str(study.advice)
    assert "It passed 2 dry runs" in str(study.advice)
    assert overview_of(study)["gates"][:3].to_dict() == {
        "mdav:10": "pass",
        "mdav:20": "unchecked",
        "mdav:5": "membership",
    }


def test_if_every_dry_run_fails_the_advice_says_so_and_names_the_ways_on():
    given = advice(results({"mdav:5": (0.1, 0.9, 0.8)}), dry_runs("mdav:5", failures=MEMBERSHIP))
    assert (given.setting, given.command, given.about) == (None, None, "mdav:5")
    assert given.decision[0].endswith("none of those that were tried passes the gates.")
    assert "--mask mdav:10" in str(given)
    assert "--max-membership 1 lifts" in str(given)


def test_a_setting_without_dry_runs_is_never_said_to_pass():
    given = advice(results({"mdav:5": (0.1, 0.9, 0.8)}))
    assert "its release may fail" in str(given)
    assert "passed" not in str(given)


@pytest.mark.parametrize(
    ("headrooms", "verdict"),
    [
        # One more release differs from one dry run by √(0.06² + 0.08²) = 0.1, and 1.645 of that
        # is passed 19 times in 20. From the mean of four it differs by √(0.06² + 0.08²/4) = 0.0721.
        ([0.165], "pass"),
        ([0.164], "unchecked"),
        ([0.1, 0.14, 0.1, 0.14], "pass"),
        ([0.1, 0.13, 0.1, 0.14], "close"),
    ],
)
def test_dry_runs_must_show_that_19_releases_in_20_pass(headrooms, verdict):
    study = study_of(results({"mdav:5": (0.1, 0.9, 0.8)}), dry_runs("mdav:5", headrooms))
    assert overview_of(study)["gates"]["mdav:5"] == verdict
    assert ("mdav:5 passed too narrowly: membership" in str(study.advice)) == (verdict == "close")


@pytest.mark.parametrize(
    ("setting", "share", "advised"),
    # Among 20 people, 0.09 + 1.645 · √(0.09 · 0.91 / 20) = 0.195, and 0.1 gives 0.210.
    [("gaussian:2", 0.09, True), ("gaussian:2", 0.1, False), ("mondrian:5", 0.2, True)],
)
def test_linkage_needs_room_to_spare_unless_groups_guarantee_it(setting, share, advised):
    runs = {setting: (0.05, 0.9, 0.7)}
    table = results(runs, outlier_linkage={setting: share}, outliers={setting: 20})
    assert (advice(table).setting == setting) == advised


def test_the_advice_gives_every_gate_and_its_worst_figure_over_secrets_and_runs():
    table = results(
        {"mdav:10": (0.05, 0.8, 0.7)}, smallest_class={"mdav:10": 10}, diversity={"mdav:10": 3}
    )
    figures = {"smallest_class": [11, 10], "diversity": [2, 3], "linkage": 0.1}
    figures |= {"outlier_linkage": [0.125, 0.1875], "membership": 0.1, "outlier_membership": 0.3}
    figures |= {"inference": [0.22, 0.1], "target_inference": 0.13, "outlier_inference": 0.2}
    given = advice(table, dry_runs("mdav:10", **figures), k=7, l=2, max_membership=1)
    assert [(gate.gate, gate.limit, gate.worst) for gate in given.gates] == [
        ("k", 7, 10),
        ("l", 2, 2),
        ("max_linkage", 0.2, 0.1875),
        ("max_inference", 0.5, 0.22),
        ("max_membership", 1, 0.3),
    ]
    assert given.protection[0].endswith(
        "the smallest class 10 (at least 7); l 2 (at least 2); linkage 0.10 and 0.19 (limit 0.2); "
        "inference 0.22 and 0.20 (limit 0.5); membership 0.10 and 0.30 (gate lifted)."
    )
    assert "--k 7 --l 2 --max-membership 1.0 -o" in given.command


def test_each_model_is_held_to_its_own_floor():
    steady = results(
        {"bootstrap": (1, 0.96, 0.8), "reseed": (1, 1, 0.8), "mdav:5": (0.1, 0.9, 0.7)}
    )
    shaky = results({"bootstrap": (1, 0.73, 0.8), "mdav:5": (0.1, 0.8, 0.7)}, "shaky")
    given = advice(pd.concat([steady, shaky]))
    assert [model.floor for model in given.models] == pytest.approx([0.96, 0.73])
    assert "is less than after mere retraining (0.96)" in given.cost[0]
    assert "is no less than after mere retraining (0.73)" in given.cost[1]


def test_calibration_stands_beside_the_score():
    table = results({"mdav:5": (0.1, 0.9, 0.8)}, log_loss={"mdav:5": 0.61, "none": 0.37})
    study = study_of(table.assign(auc=0.9, auc_error=0.01), task="classification")
    assert "AUC is 0.90 (0.90 unmasked), and log loss 0.61 (0.37 unmasked)" in str(study.advice)
    assert overview_of(study)["m log-loss"]["mdav:5"] == pytest.approx(0.61)


@pytest.mark.parametrize(
    ("weak", "strong", "setting"),
    [
        (0.79, 0.79, "mdav:5"),
        (0.81, 0.79, "private-distill:4"),
        (0.99, 0.7, "private-distill:4"),
        (0.85, 0.81, "private-distill:1"),
    ],
)
def test_the_most_private_setting_within_the_spread_of_the_best_is_preferred(weak, strong, setting):
    runs = {"private-distill:4": (0, weak, 0.7), "private-distill:1": (0, strong, 0.7)}
    assert advice(results(runs | {"mdav:5": (0.1, [0.8, 0.9, 1], 0.7)})).setting == setting


def test_a_private_setting_is_not_gated_and_its_choice_is_outside_the_guarantee():
    table = results({"private-distill:1": (0, 0.8, 0.7)}, copies={"private-distill:1": 3})
    given = advice(table, max_inference=1, sensitive=["s"])
    assert (given.epsilon, given.gates) == (1, [])
    assert "study of the same table is outside the guarantee" in str(given)
    assert given.command == (
        "maskshap release t.csv --with private-distill:1 --target y --sensitive s -o t.released.csv"
    )


def test_a_kept_column_is_in_the_command_and_a_kept_target_is_no_secret():
    given = advice(results({"mdav:5": (0.1, 0.8, 0.7)}), keep=["y", "c"])
    assert "--target y --keep y --keep c -o" in given.command
    assert 'no attacker knows "y", "c"' in str(given)


def test_a_very_long_table_is_released_in_blocks():
    table = results({"mdav:5": (0.1, 0.8, 0.7)})
    assert "--block-size 16384" in advice(table, all_rows=100_001).command
    assert "--block-size" not in advice(table, all_rows=100_000).command


def test_the_advice_names_an_interaction_that_its_setting_loses():
    pairs = [
        KeptPair("mdav:5", "m", "a", "b", 0.2, kept=0.1, bootstrap=0.9, lost=True),
        KeptPair("mdav:5", "m", "a", "c", 0.1, kept=0.4, bootstrap=0.5, lost=False),
        KeptPair("mdav:9", "m", "b", "c", 0.1, kept=0.0, bootstrap=0.9, lost=True),
    ]
    assert advice(results({"mdav:5": (0.1, 0.8, 0.7)}), pairs=pairs).cost[-1] == (
        'For m, it weakens the interaction of "a" with "b" (it keeps 10%, and retraining 90%).'
    )

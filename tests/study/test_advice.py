"""Each rule of the advice, on results written by hand."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_diabetes

from maskshap import nmf, read_table, run_study
from maskshap.study.advice import advise

SETTINGS = {
    "task": "regression",
    "max_linkage": 0.2,
    "target": ["y"],
    "drop": [],
    "mask_target": False,
    "source": "t.csv",
    "reading": [],
}
# setting: linkage, agreement, score; a list gives one for each of the three repeats
FLOORS = {
    "none": (1, 1, 0.8),
    "reseed": (1, 0.95, 0.8),
    "bootstrap": (1, 0.9, 0.8),
    "shuffled": (1, 0.1, -0.1),
}


def results(runs, model="m", loss=10.0):
    frames = []
    for setting, (linkage, agreement, score) in (FLOORS | runs).items():
        masking, _, parameter = setting.partition(":")
        columns = {"linkage": linkage, "mean_spearman": agreement, "score": score}
        frames.append(
            pd.DataFrame({"repeat": range(3), **columns}).assign(
                masking=masking, parameter=float(parameter or "nan"), model=model
            )
        )
    return pd.concat(frames).assign(information_loss=loss, irregularity_bounded=0.5)


def advice(table, **settings):
    return advise(table, SETTINGS | settings, {"rows": 100, "unique_target_rows": 97})


def test_risk_comes_before_agreement():
    table = results(
        {"pca:2": (0.99, 1, 0.8), "mdav:5": (0.18, 0.8, 0.7), "mdav:9": (0.1, 0.7, 0.7)}
    )
    assert advice(table).setting == "mdav:5"
    assert advice(table, max_linkage=0.1).setting == "mdav:9"
    assert advice(table, max_linkage=1).setting == "pca:2"


def test_the_advice_gives_the_spread_the_score_and_the_command():
    given = advice(results({"mdav:5": (0.2 + 1e-16, [0.7, 0.8, 0.9], 0.75)}))
    assert "agreement is 0.80 (0.70 to 0.90 over 3 repeats)" in str(given)
    assert "R² is 0.75 (0.80 unmasked)" in str(given)
    assert "This drift is more than retraining causes" in str(given)
    assert given.command == "maskshap mask t.csv --with mdav:5 --keep y -o t.masked.csv"


def test_one_risky_repeat_rules_a_setting_out():
    given = advice(results({"gaussian:1": ([0.1, 0.1, 0.21], 0.9, 0.7)}))
    assert (given.setting, given.command) == (None, None)
    assert "No setting is acceptable" in str(given)
    assert "gaussian:1, has 0.21" in str(given)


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
    assert "--keep" not in masked.command
    assert "is kept" not in str(masked)


def test_names_in_the_command_stay_text():
    table, nasty = results({"mdav:5": (0.1, 0.8, 0.7)}), "a b'; $(rm x)"
    given = advice(table, target=[nasty], drop=["*"], source="-my.xlsx", reading=["--sheet", "a b"])
    assert shlex.split(given.command) == [
        *["maskshap", "mask", "./-my.xlsx", "--sheet", "a b", "--with", "mdav:5"],
        *["--keep", nasty, "--drop", "*", "-o", "./-my.masked.xlsx"],
    ]


def test_a_single_feature_has_no_ranks_and_still_gets_advice():
    x = np.linspace(0, 1, 50) ** 2
    table = pd.DataFrame({"x": x, "y": 3 * x + 0.01 * np.sin(50 * x)})
    study = run_study(table, target="y", mask="mdav:5,17", model="linear", repeats=2)
    assert study.advice.setting == "mdav:5"


def test_cervical_biopsy_is_explained_by_the_other_tests_and_not_by_the_risk_factors(data_file):
    table = read_table(data_file("risk_factors_cervical_cancer.csv"))
    options = {"target": "Biopsy", "mask": "mdav:5", "game": "tree_path"}
    blind = run_study(table, drop=["Hinselmann", "Schiller", "Citology"], **options)
    assert "This model explains nothing" in str(blind.advice)
    assert "This model explains nothing" not in str(run_study(table, **options).advice)


def test_nmf_is_not_advised_because_a_third_attacker_links_its_rows():
    assert advice(results({"nmf:2": (0.1, 0.8, 0.7)})).setting is None
    X = load_diabetes().data
    masked, span = nmf(X, 2), np.ptp(X, axis=0)
    guesses = cdist(X / span, masked / span).argmin(axis=1)
    assert (guesses == np.arange(len(X))).mean() > 0.99

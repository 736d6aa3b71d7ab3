import numpy as np
import pandas as pd
import pytest

import maskshap
from validation.datasets import load
from validation.improvements import experiment
from validation.improvements.ideas import IDEAS, by_importance, by_target
from validation.replication.treatments import Setting

X = np.random.default_rng(0).normal(size=(100, 4))


@pytest.mark.parametrize("idea", IDEAS)
def test_an_idea_is_k_anonymous_and_keeps_the_means(idea):
    masked = IDEAS[idea][0](X, X[:, 0], 5, 1)
    assert maskshap.disclosure_risk(X, masked).smallest_class == 5
    assert masked.mean(axis=0) == pytest.approx(X.mean(axis=0))


@pytest.mark.parametrize("idea", [by_target, by_importance])
def test_an_idea_spares_the_feature_that_the_target_follows(idea):
    ours, plain = (abs(m - X)[:, 0].mean() for m in (idea(X, X[:, 0], 5, 1), maskshap.mdav(X, 5)))
    assert ours < plain / 1.5


def test_gains_are_over_mdav_at_the_same_linkage_and_at_the_same_k():
    points = [("mdav", 5, 0.16, 0.8), ("mdav", 12, 0.04, 0.4), ("refined-mdav", 5, 0.08, 0.7)]
    results = pd.DataFrame(points, columns=["masking", "parameter", "linkage", "mean_spearman"])
    gained = experiment.gains(results.assign(data="", target="", repeat=0, model="", score=0))
    assert gained[experiment.GAINS].to_numpy() == pytest.approx(np.array([[0.1, -0.1]]))


@pytest.mark.parametrize(
    ("at_linkage", "at_k", "expected"),
    [(0.1, 0.1, "win"), (0.1, -0.1, "tie"), (0.001, 0.001, "tie"), (-0.1, -0.1, "loss")],
)
def test_a_win_must_show_at_equal_linkage_and_at_equal_k(at_linkage, at_k, expected):
    gains = np.array([[-0.01], [0], [0.01]]) + np.array([at_linkage, at_k])
    runs = pd.DataFrame(gains, columns=experiment.GAINS).assign(repeat=range(3))
    assert experiment.outcome(runs) == expected


def test_a_knob_is_chosen_without_the_held_out_data():
    rows = [("Diabetes", 1, 0.2), ("Diabetes", 2, 0.1), ("Iris", 1, 0), ("Iris", 2, 0.9)]
    gained = pd.DataFrame(rows, columns=["data", "parameter", experiment.GAINS[0]])
    chosen = experiment.best_knobs(pd.concat(gained.assign(masking=idea) for idea in IDEAS))
    assert chosen == [Setting(idea, 1) for idea in IDEAS]


def test_shipping_takes_two_wins_and_no_loss():
    cases = (["win", "win", "tie"], ["win", "win", "loss"], ["win", "tie", "tie"])
    assert list(map(experiment.is_worth_shipping, cases)) == [True, False, False]


def test_restoring_the_covariance_with_the_target_keeps_a_linear_models_order():
    settings = [Setting("none"), Setting("restored-mdav", 5)]
    runs = experiment.run(load("Diabetes"), "masked", 0, settings, ["linear"])
    assert runs["mean_spearman"].tolist() == pytest.approx([1, 1])

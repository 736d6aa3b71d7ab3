"""Every rule passes in a world where the papers are right, and fails where they are wrong."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from validation.replication import claims_2022, claims_2024, paper_2022, paper_2024
from validation.replication.rules import Check, Claim, interval, judge, verdict
from validation.replication.statistics import in_range, mean, relative_zigzag, trend, zigzag

CLAIMS = claims_2022.CLAIMS + claims_2024.CLAIMS
CHECKS = {f"{claim.id} {check.text}": (claim, check) for claim in CLAIMS for check in claim.checks}


def right_2022(data, masking, model, step):
    rho = 0.95 + (0.004 if masking in paper_2022.LOW_RANK else -0.004) * step
    rho -= {"Tarragona-11": 0.1, "Diabetes-150": 0.1}.get(data, 0)
    rho += {"Tarragona": 0.002, "Iris": 0.002}.get(data, 0) * (step % 2)
    if model == "linear":
        rho -= 0.1 if masking == "mdav" else 0.02
    scale = {"Tarragona": 100, "Tarragona-11": 200}.get(data, 1) * (1 + (masking == "mondrian"))
    return {"mean_spearman": rho, "mean_distance": scale * (1 + step % 2)}


def wrong_2022(data, masking, model, step):
    rho = {"linear": 0.5, "sgd": 0.3, "kernel-ridge": 0.1, "svr": -0.1}[model]
    rho += (-0.01 if masking in paper_2022.LOW_RANK else 0.01) * step
    rho += {"Tarragona-11": 0.1, "Diabetes-150": 0.1}.get(data, 0)
    rho += {"Tarragona": 0.01, "Diabetes": 0.05}.get(data, 0) * (step % 2)
    rho -= 0.2 * (masking in ("mondrian", "laplace", "svd"))
    scale = (1 + (masking == "mdav")) / (1 + (data == "Tarragona-11"))
    return {"mean_spearman": rho, "mean_distance": scale * (1 + step)}


def right_2024(data, masking, p):
    """The figures that the paper prints."""
    noisy = masking == "laplace"
    overlap = {"Cervical": 18 / 20 if p == 6 else 15 / 20, "Coimbra": 3 / 4 if p == 3 else 1 / 4}
    start, end, at = (85.21, 20, 9) if data == "Cervical" else (96.01, 43.99, 12)
    top = claims_2024.COIMBRA_FOUR if data == "Coimbra" else claims_2024.USA_THREE
    rho = {"USA Housing": 0.9, "Cervical": 0.7, "Coimbra": 0.6}[data]
    leader = "Dx:Cancer" if masking == "none" else "Hormonal Contraceptives (years)"
    return {
        "top_overlap": (13 / 20 if data == "Cervical" else 2 / 4) if noisy else overlap.get(data),
        "importance_spearman": rho - 0.4 if noisy else rho + 0.05 * (6 <= p <= 12),
        "leaders": "|".join([leader] * 4),
        "top_features": "|".join(sorted(top) if noisy else top),
        "distortion_rate": 0.9 if noisy else 0.55 if p in (6, 12) else 0.8,
        "irregularity": (16 if data == "Cervical" else 11) * p / 5 if noisy else 1.25,
        "utility": 90 - 5 * p if noisy else np.interp(p, [1, at], [start, end]),
        "linearity": 0.3 if noisy else 0.95,
        **{"lowest_value": -0.1, "highest_value": 0.3, "scale_ratio": 3},
        **{"lowest_age": -15, "highest_age": 25, "epsilon": 1},
    }


def wrong_2024(data, masking, p):
    noisy = masking == "laplace"
    rho = {"USA Housing": 0.1, "Cervical": 0.2, "Coimbra": 0.3}[data]
    return {
        "top_overlap": 0.9 if data == "Coimbra" else 0.1 if p == 6 else 0.2,
        "importance_spearman": rho + 0.4 if noisy else rho - 0.05 * (6 <= p <= 12),
        "leaders": "Age|Age|Age|Dx:Cancer",
        "top_features": "|".join(claims_2024.USA_THREE) if noisy else "Age|BMI|Glucose|HOMA",
        "distortion_rate": 0.2,
        "irregularity": 100 - p,
        "utility": 50 + p,
        "linearity": 0.95 if noisy else 0.3,
        **{"lowest_value": -0.5, "highest_value": 0.6, "scale_ratio": 1},
        **{"lowest_age": 3, "highest_age": 9, "epsilon": 1000},
    }


@cache
def world(paper, right):
    if paper == 2022:
        rows = [
            {"data": data, "masking": masking, "parameter": parameter, "model": model}
            | (right_2022 if right else wrong_2022)(data, masking, model, step)
            for data in ("Tarragona", "Tarragona-11", "Diabetes", "Diabetes-150", "Iris")
            for masking, parameters in paper_2022.GRID.items()
            for step, parameter in enumerate(parameters)
            for model in ("linear", "sgd", "kernel-ridge", "svr")
        ]
    else:
        rows = [
            {"data": data, "masking": masking, "parameter": parameter, "model": "forest"}
            | (right_2024 if right else wrong_2024)(data, masking, parameter)
            for data in paper_2024.TOP
            for masking, parameters in {"none": [np.nan], **paper_2024.GRID}.items()
            for parameter in parameters
        ]
    return pd.DataFrame(rows)


def test_there_are_23_claims_and_no_check_is_named_twice():
    assert [claim.id for claim in CLAIMS] == list(range(1, 24))
    assert len(CHECKS) == sum(len(claim.checks) for claim in CLAIMS)


@pytest.mark.parametrize(("claim", "check"), CHECKS.values(), ids=CHECKS)
def test_a_rule_can_pass_and_can_fail_and_broken_models_do_neither(claim, check):
    right, wrong = world(claim.paper, True), world(claim.paper, False)
    broken = right.assign(**dict.fromkeys(right.columns[4:], np.nan))
    outcomes = [check.outcome(check.statistic(runs)) for runs in (right, wrong, broken)]
    at_best = "cannot be tested" if claim.id == 23 else "pass"  # it has lower bounds of ε only
    assert outcomes == [at_best, "fail", "cannot be tested"]


@pytest.mark.parametrize(
    ("kept", "expected"), [([12, 20] * 5, "fail"), ([13, 14] + [18] * 8, "pass")]
)
def test_a_range_must_hold_nine_runs_in_ten_and_not_just_their_mean(kept, expected):
    runs = pd.DataFrame({"overlap": np.array(kept) / 20})
    check = in_range("kept", "overlap", 14, 18, times=20)
    assert check.outcome(check.statistic(runs)) == expected


@pytest.mark.parametrize(
    ("outcomes", "expected"),
    [
        (["pass", "pass"], "holds"),
        (["pass", "fail"], "holds in part"),
        (["fail", "cannot be tested"], "does not hold"),
        (["cannot be tested"], "cannot be tested"),
        (["not run"], "not run"),
    ],
)
def test_a_verdict_follows_from_the_checks_that_were_tested(outcomes, expected):
    assert verdict(outcomes) == expected


def test_an_interval_is_students():
    # mean 2, standard error 1/√3, and t = 4.303 for two degrees of freedom
    assert interval([1, 2, 3, np.nan]) == pytest.approx((2, -0.484, 4.484), abs=1e-3)


def test_curve_shapes_match_hand_arithmetic():
    assert trend(np.array([1, 5, np.inf])) == pytest.approx(1)
    assert trend(np.array([3, 1, 2])) == pytest.approx(-0.5)
    assert trend(np.ones(3)) == 0
    assert zigzag(np.array([0, 2, 0, 2])) == 4
    assert relative_zigzag(np.array([0, 2, 0, 2])) == 2


def judged(data, low):
    values = {"mdav": (0.7, 0.9), "reseed": (1, 1), "bootstrap": (0.6, 0.6), "shuffled": (0.2, 0.4)}
    runs = pd.DataFrame(
        [(masking, seed, pair[seed]) for masking, pair in values.items() for seed in (0, 1)],
        columns=["masking", "repeat", "rho"],
    ).assign(data="Iris", model="linear", parameter=3, protocol="sound")
    check = Check("ρ", mean("rho", data=data, masking="mdav"), low=low)
    (row,) = judge([Claim(1, 2022, "", "", [check])], runs, "sound")
    return row


def test_a_floor_is_the_same_statistic_of_a_control():
    row = judged("Iris", 0.5)
    assert [row["mean"], row["bootstrap"], row["shuffled"]] == pytest.approx([0.8, 0.6, 0.3])
    assert (row["outcome"], row["borderline"], row["shuffled_too"]) == ("pass", True, False)


def test_a_pass_that_shuffled_labels_give_too_is_marked():
    row = judged("Iris", -1)
    assert (row["outcome"], row["borderline"], row["shuffled_too"]) == ("pass", False, True)


def test_a_check_on_absent_data_is_not_run():
    assert judged("Tarragona", 0.5)["outcome"] == "not run"

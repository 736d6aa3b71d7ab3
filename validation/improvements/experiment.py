"""Each method against MDAV on the same splits, and the rule by which an idea is worth shipping."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

import maskshap
from maskshap.models import make_model
from validation.datasets import Dataset
from validation.improvements.ideas import IDEAS
from validation.replication.rules import standing
from validation.replication.statistics import at_linkage
from validation.replication.treatments import Floats, Setting, split

K = 5  # the group size that the 2022 paper calls usual
SEEDS = 10
MOST_ROWS = 1000
TREES = ("tree", "forest", "boosting")
TUNING, HELD_OUT = ("Tarragona", "Diabetes", "Coimbra"), ("Iris", "Cervical", "USA Housing")
BASELINE = [Setting("none"), *(Setting("mdav", k) for k in (3, K, 12))]
METHODS = [Setting("refined-mdav", K), Setting("restored-mdav", K)]
GAINS = ["gain_at_equal_linkage", "gain_at_equal_k"]


def run(
    data: Dataset, target: str, seed: int, settings: Sequence[Setting], models: Sequence[str]
) -> pd.DataFrame:
    """A row for each setting and model. `target` is "kept" or "masked"."""
    with threadpool_limits(1):
        rows = pd.DataFrame(_runs(data, target, seed, settings, models))
    return rows.assign(data=data.name, target=target, repeat=seed)


def _runs(
    data: Dataset, target: str, seed: int, settings: Sequence[Setting], models: Sequence[str]
) -> Iterator[dict[str, Any]]:
    train, test = split(min(len(data.X), MOST_ROWS), seed)
    X, y = data.X.fillna(data.X.iloc[train].mean()).to_numpy(), data.Y.to_numpy()[:, -1]
    exposed = np.column_stack([X, y])[train] if target == "masked" else X[train]
    unmasked: dict[str, maskshap.Explanation] = {}
    for setting in settings:
        try:
            masked = _mask(exposed, y[train], setting)
        except maskshap.InputError:
            continue  # the centroids do not span the table; the page counts the missing runs
        linkage = maskshap.disclosure_risk(exposed, masked).linkage
        rows, labels = masked[:, : X.shape[1]], masked[:, -1] if target == "masked" else y[train]
        for name in models:
            model = make_model(name, classify=False, seed=seed).fit(rows, labels)
            explanation = maskshap.explain(model, X[test], background=rows)
            drift = maskshap.compare(unmasked.setdefault(name, explanation), explanation)
            yield {
                "masking": setting.masking,
                "parameter": setting.parameter,
                "model": name,
                "linkage": linkage,
                "mean_spearman": drift.mean_spearman,
                "score": r2_score(y[test], model.predict(X[test])),
            }


def _mask(table: Floats, y: Floats, setting: Setting) -> Any:
    match setting.masking:
        case "none":
            return table
        case "mdav":
            return maskshap.mdav(table, int(setting.parameter))
        case "refined-mdav":
            return maskshap.refined_mdav(table, K)
        case "restored-mdav":
            return maskshap.restore_covariance(maskshap.mdav(table, K), table)
    return IDEAS[setting.masking][0](table, y, K, setting.parameter)


def gains(results: pd.DataFrame) -> pd.DataFrame:
    """Each run's lead in rank correlation and in score over MDAV on the same split."""
    rows = []
    for _, runs in results.groupby(["data", "target", "repeat", "model"], sort=False):
        mdav = runs[runs["masking"] == "mdav"]
        same_k = mdav[mdav["parameter"] == K].iloc[0]
        for run in runs[~runs["masking"].isin(["none", "mdav"])].to_dict("records"):
            # A method that is safer than all of MDAV's curve meets the curve's safest point.
            linkage = np.clip(run["linkage"], mdav["linkage"].min(), mdav["linkage"].max())
            leads = {
                GAINS[0]: run["mean_spearman"] - at_linkage(mdav, "mean_spearman", linkage),
                GAINS[1]: run["mean_spearman"] - same_k["mean_spearman"],
                "gain_in_score": run["score"] - same_k["score"],
                "linkage_ratio": run["linkage"] / same_k["linkage"],
            }
            rows.append(run | leads)
    return pd.DataFrame(rows)


def best_knobs(gained: pd.DataFrame) -> list[Setting]:
    """For each idea, the knob with the highest mean gain on the tuning sets."""
    tuning = gained[gained["data"].isin(TUNING)]
    means = tuning.groupby(["masking", "parameter"])[GAINS[0]].mean()
    return [Setting(idea, means[idea].idxmax()) for idea in IDEAS]


def outcome(runs: pd.DataFrame) -> str:
    """A win or a loss must show at equal linkage and at equal k, over the seeds' means.

    Equal k counts too, because an attacker who knows a method's distance links more rows than
    the attackers of `disclosure_risk`, and only k bounds that.
    """
    by_seed = runs.groupby("repeat")[GAINS].mean()
    at_linkage, at_k = (standing(by_seed[gain]) for gain in GAINS)
    return at_linkage if at_linkage == at_k else "tie"


def is_worth_shipping(held_out_outcomes: Sequence[str]) -> bool:
    return held_out_outcomes.count("win") >= 2 and "loss" not in held_out_outcomes

"""Results averaged over repeats: a row for each setting."""

import pandas as pd

from maskshap.maskings.registry import spelt
from maskshap.risk.gates import SLACK
from maskshap.study.treatments import CONTROLS

AGREEMENT = "mean_spearman"  # the measure by which settings are ranked
LONGEST_LIST = 12  # settings; past it, a summary shows the best of each masking


def named(results: pd.DataFrame) -> pd.DataFrame:
    """The results with a column `setting`, such as `mdav:5`."""
    names = list(map(spelt, results["masking"], results["parameter"]))
    return results.assign(setting=names)


def by_setting(results: pd.DataFrame) -> pd.DataFrame:
    """Means over repeats and models, but the worst linkage: risk comes first."""
    return (
        named(results)
        .groupby("setting", sort=False)
        .agg(
            masking=("masking", "first"),
            runs=("repeat", "size"),
            linkage=("linkage", "max"),
            information_loss=("information_loss", "mean"),
            # A model that gives every feature the same value has kept no order at all.
            agreement=(AGREEMENT, lambda values: values.fillna(0).mean()),
            irregularity=("irregularity_bounded", "mean"),
            score=("score", "mean"),
        )
    )


def ranked(results: pd.DataFrame, max_linkage: float) -> pd.DataFrame:
    """The maskings' settings: the safe ones by falling agreement, then the rest by rising risk."""
    settings = by_setting(results)
    settings = settings[~settings["masking"].isin(list(CONTROLS))]
    # `linkage` misses NMF's real risk: see specs/reference/study.md.
    settings = settings.assign(linkage=settings["linkage"].mask(settings["masking"] == "nmf", 1.0))
    changes = settings["information_loss"] > 1e-12  # full rank still loses its rounding
    safe = changes & (settings["linkage"] <= max_linkage + SLACK)
    settings = settings.assign(safe=safe)
    best_first = settings[safe].sort_values(["agreement", "irregularity"], ascending=[False, True])
    return pd.concat([best_first, settings[~safe].sort_values("linkage", kind="stable")])


def per_model(results: pd.DataFrame) -> pd.DataFrame:
    """Every setting's risk and loss, and each model's agreement and score."""
    table = by_setting(results)[["linkage", "information_loss"]]
    for model, runs in results.groupby("model", sort=False):
        means = named(runs).groupby("setting")[[AGREEMENT, "score"]].mean()
        table = table.join(means.set_axis([f"{model} agreement", f"{model} score"], axis=1))
    return table.rename(columns={"information_loss": "loss %"})


def shortlist(results: pd.DataFrame, max_linkage: float, also: str | None = None) -> pd.DataFrame:
    """`per_model` for the settings worth a look, best first, and then the controls."""
    settings = ranked(results, max_linkage)
    if len(settings) > LONGEST_LIST:
        settings = settings[~settings["masking"].duplicated() | (settings.index == also)]
    table = per_model(results)
    return table.loc[[*settings.index, *(name for name in CONTROLS if name in table.index)]]

"""Results averaged over repeats: a row for each setting."""

import pandas as pd

from maskshap.maskings.registry import spelt
from maskshap.risk.gates import Gates
from maskshap.study.gating import Prospect, prospect
from maskshap.study.treatments import CONTROLS

AGREEMENT = "mean_spearman"  # the measure by which settings are ranked
LONGEST_LIST = 12  # settings; past it, a summary shows the best of each masking
RISK_TITLES = {
    "linkage": "linkage",
    "outlier_linkage": "outliers",
    "inference": "inference",
    "target_inference": "of target",
    "membership": "membership",
}


def named(results: pd.DataFrame) -> pd.DataFrame:
    """The results with a column `setting`, such as `mdav:5`."""
    names = list(map(spelt, results["masking"], results["parameter"]))
    return results.assign(setting=names)


def by_setting(results: pd.DataFrame) -> pd.DataFrame:
    """Means over repeats and models, but the worst linkage: risk comes first."""
    # A model that gives every feature the same value has kept no order at all.
    runs = named(results).fillna({AGREEMENT: 0})
    table = runs.groupby("setting", sort=False).agg(
        masking=("masking", "first"),
        runs=("repeat", "size"),
        target_masked=("target_masked", "first"),
        linkage=("linkage", "max"),
        outlier_linkage=("outlier_linkage", "mean"),
        inference=("inference", "mean"),
        target_inference=("target_inference", "mean"),
        membership=("membership", "mean"),
        information_loss=("information_loss", "mean"),
        agreement=(AGREEMENT, "mean"),
        irregularity=("irregularity_bounded", "mean"),
    )
    by_repeat = runs.groupby(["setting", "repeat"])[AGREEMENT].mean()
    return table.assign(least_agreement=by_repeat.groupby("setting").min())


def prospects(results: pd.DataFrame, gates: Gates) -> dict[str, Prospect]:
    """What the gates say of each masking's setting."""
    runs = named(results[~results["masking"].isin(list(CONTROLS))])
    return {str(name): prospect(own, gates) for name, own in runs.groupby("setting", sort=False)}


def ranked(results: pd.DataFrame, gates: Gates) -> pd.DataFrame:
    """The maskings' settings: the safe ones by falling agreement, then the rest by rising risk."""
    judged = prospects(results, gates)
    settings = by_setting(results).loc[list(judged)]
    safe = pd.Series([each.safe for each in judged.values()], settings.index, dtype=bool)
    settings = settings.assign(safe=safe, gates=[each.word for each in judged.values()])
    best_first = settings[safe].sort_values(["agreement", "irregularity"], ascending=[False, True])
    return pd.concat([best_first, settings[~safe].sort_values("linkage", kind="stable")])


def per_model(results: pd.DataFrame) -> pd.DataFrame:
    """Each model's agreement and score under every setting, and its AUC if it has one."""
    titles = {AGREEMENT: "agreement", "score": "score"}
    if results["auc"].notna().any():
        titles["auc"] = "AUC"
    runs = named(results)
    table = pd.DataFrame(index=pd.Index(runs["setting"].unique(), name="setting"))
    for model, own in runs.groupby("model", sort=False):
        means = own.groupby("setting")[list(titles)].mean()
        table = table.join(means.rename(columns=titles).add_prefix(f"{model} "))
    return table


def overview(results: pd.DataFrame, judged: pd.DataFrame, gates: Gates) -> pd.DataFrame:
    """Every setting's risk, loss and `per_model`: best first by `judged`, then the controls."""
    settings = ranked(judged, gates)
    risks = by_setting(results)[[*RISK_TITLES, "information_loss"]]
    table = risks.rename(columns=RISK_TITLES | {"information_loss": "loss %"})
    table.insert(0, "gates", settings["gates"].astype(str).reindex(table.index, fill_value=""))
    others = [name for name in table.index if name not in (*settings.index, *CONTROLS)]
    controls = [name for name in CONTROLS if name in table.index]
    return table.join(per_model(results)).loc[[*settings.index, *others, *controls]]


def shortlist(table: pd.DataFrame, also: str | None = None) -> pd.DataFrame:
    """An `overview` in short: the main risks and, of many settings, the best of each masking."""
    if len(table) > LONGEST_LIST + len(CONTROLS):
        maskings = table.index.str.partition(":", expand=False).map(lambda parts: parts[0])
        table = table[~maskings.duplicated() | (table.index == also)]
    return table.drop(columns=["outliers", "of target", "membership"])

"""The tables that sum up the runs: checks, verdicts, equal risk, ε and broken models."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from validation.replication import claims_2022, claims_2024
from validation.replication.paper_2024 import WEAK
from validation.replication.rules import FAIL, NOT_RUN, PASS, interval, judge, standing, verdict
from validation.replication.runs import PAPERS
from validation.replication.statistics import at_linkage, pick
from validation.replication.treatments import CONTROLS

CLAIMS = claims_2022.CLAIMS + claims_2024.CLAIMS
PROTOCOLS = ["printed", "notebooks", "sound"]
MARKS = {
    "†": "shuffled labels also pass a check that it passes",
    "~": "the verdict could change within the checks' 95% intervals",
    "*": "some checks were not run, or could not be tested",
}


def tables(results: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Every table, by the name of its CSV file."""
    checked = checks(results)
    summaries = {"results": results, "checks": checked, "verdicts": verdicts(checked)}
    summaries["broken-models"] = broken_models(results)
    if (results["paper"] == 2024).any():
        summaries |= {"equal-risk": equal_risk(results), "epsilons": epsilons(results)}
    return summaries


def checks(results: pd.DataFrame) -> pd.DataFrame:
    rows = [
        row
        for year, paper in PAPERS.items()
        for protocol in paper.PROTOCOLS
        for row in judge(
            [claim for claim in CLAIMS if claim.paper == year], pick(results, paper=year), protocol
        )
    ]
    return pd.DataFrame(rows).sort_values("claim", kind="stable")


def verdicts(checked: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim and protocol."""
    rows = [
        {"claim": claim, "protocol": protocol, "verdict": verdict(its["outcome"])}
        | {"marks": "".join(_marks(its))}
        for (claim, protocol), its in checked.groupby(["claim", "protocol"])
    ]
    return pd.DataFrame(rows)


def _marks(checked: pd.DataFrame) -> Iterator[str]:
    tested = checked[checked["outcome"].isin([PASS, FAIL])]
    unsure = tested["borderline"].astype(bool)
    if tested["shuffled_too"].any():
        yield "†"
    if unsure.any() and tested["outcome"][~unsure].nunique() < 2:
        yield "~"
    if 0 < len(tested) < len(checked):
        yield "*"


def side_by_side(judged: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, and a column for each protocol."""
    cells = judged.assign(cell=(judged["verdict"] + " " + judged["marks"]).str.strip())
    table = cells.pivot(index="claim", columns="protocol", values="cell")[PROTOCOLS].fillna("")
    table.insert(0, "the paper says", [claim.says for claim in CLAIMS])
    return table


def counts(judged: pd.DataFrame) -> pd.DataFrame:
    order = ["holds", "holds in part", "does not hold", "cannot be tested", NOT_RUN]
    table = pd.crosstab(judged["verdict"], judged["protocol"])[PROTOCOLS]
    return table.loc[[name for name in order if name in table.index]]


def equal_risk(results: pd.DataFrame) -> pd.DataFrame:
    """MDAV at each k against noise of the same linkage, on the same split of the sound protocol."""
    runs = pick(results, paper=2024, protocol="sound")
    pairs = pd.DataFrame(_pairs(runs), columns=["data", "k", "linkage", "mdav", "noise"]).dropna()
    rows = []
    for (data, k), its in pairs.groupby(["data", "k"], sort=False):
        leads = its["mdav"] - its["noise"]
        rows.append(
            {"data": data, "k": k, "seeds": len(its), **its[["linkage", "mdav", "noise"]].mean()}
            | dict(zip(("lead", "low", "high"), interval(leads), strict=True))
            | {"outcome": standing(leads)}
        )
    return pd.DataFrame(rows)


def equal_risk_by_data(compared: pd.DataFrame) -> pd.DataFrame:
    means = compared.groupby("data")[["mdav", "noise"]].mean().add_prefix("ρ, ")
    tally = pd.crosstab(compared["data"], compared["outcome"])
    return means.join(tally.reindex(columns=["win", "tie", "loss"], fill_value=0))


def _pairs(runs: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    for (data, _), seed in runs.groupby(["data", "repeat"], sort=False):
        noise, mdav = pick(seed, masking=("laplace", WEAK)), pick(seed, masking="mdav")
        for k, linkage, rho in mdav[["parameter", "linkage", claims_2024.RHO]].to_numpy():
            if k > 1:
                yield data, int(k), linkage, rho, at_linkage(noise, claims_2024.RHO, linkage)


def epsilons(results: pd.DataFrame) -> pd.DataFrame:
    """The ε of one record, and the linkage, at each b."""
    runs = pick(results, paper=2024, masking="laplace").rename(columns={"parameter": "b"})
    return runs.groupby(["data", "protocol", "b"])[["epsilon", "linkage"]].mean().reset_index()


def broken_models(results: pd.DataFrame) -> pd.DataFrame:
    """How many of a model's runs under masking diverged or were constant, where any did."""
    runs = results[~results["masking"].isin(CONTROLS)]
    kinds = {name: runs["health"] == name for name in ("diverged", "constant")}
    tally = runs.assign(runs=1, **kinds, left_out=runs["mean_distance"].isna())
    table = tally.groupby(["protocol", "data", "model"])[["runs", *kinds, "left_out"]].sum()
    return table[table["left_out"] > 0].reset_index()

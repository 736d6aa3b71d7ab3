"""A study as one HTML file that needs nothing else. It leads with the decision."""

from dataclasses import asdict

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from maskshap.report import findings, pictures
from maskshap.report.canvas import own_settings
from maskshap.report.terminal import figure, headline, legend
from maskshap.study.commands import as_shown, study_command
from maskshap.study.example import Example
from maskshap.study.ranking import judged_results
from maskshap.study.results import Study, overview_of
from maskshap.study.treatments import CONTROLS

NOT_RULED_OUT = ("pass", "private", "unchecked")  # verdicts in the column "gates"


def page(study: Study, example: Example | None) -> str:
    table, advice = overview_of(study), study.advice
    judged = judged_results(study.results, study.settings.task)
    limit = study.settings.gates.in_force().get("max_linkage")
    shaded = table["linkage"].round(9) > (1 if limit is None else limit)  # ruled out already
    ruled_out = table.index[~table["gates"].isin(NOT_RULED_OUT) & ~shaded].tolist()

    names = [*study.results["masking"].unique(), *study.settings.model, *study.data["features"]]
    with own_settings(names) as font_notes:
        tradeoffs = list(pictures.tradeoffs(judged, limit, ruled_out, advice.setting))
        curves = list(pictures.curves(study.results))
        before_and_after = list(pictures.before_and_after(example)) if example else []

    templates = Environment(
        loader=PackageLoader("maskshap.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"figure": figure, "percent": "{:z.0%}".format, "as_shown": as_shown}
    risks, by_model = _split(table, study.results["model"].unique().tolist())
    return templates.get_template("page.html").render(
        study=study,
        advice=advice,
        example=example,
        findings=findings,
        headline=headline(study),
        legend=legend(study, table),
        risks=risks,
        by_model=by_model,
        pairs=_pairs(study, table.index),
        controls=CONTROLS,
        notes=[*study.notes, *font_notes],
        tradeoffs=tradeoffs,
        curves=curves,
        before_and_after=before_and_after,
        most_rows=pictures.MOST_FEATURES,
        rerun=study_command(study.settings),
    )


def _split(table: pd.DataFrame, models: list[str]) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The overview as a table of risks and one for each model, each narrow enough for a page."""
    by_model = {}
    for model in models:
        titles = {f"{model} {title}": title for title in ("agreement", "score", "AUC", "log-loss")}
        by_model[model] = table.filter(items=list(titles)).rename(columns=titles)
        table = table.drop(columns=list(titles), errors="ignore")
    agreement = pd.concat([each["agreement"] for each in by_model.values()], axis=1).mean(axis=1)
    return table.assign(agreement=agreement), by_model


def _pairs(study: Study, order: "pd.Index[str]") -> dict[str, dict[str, pd.DataFrame]]:
    """For each model, three fields of its `KeptPair`s as tables of settings by pairs."""
    tables: dict[str, dict[str, pd.DataFrame]] = {}
    if not study.pairs:
        return tables
    for model, own in pd.DataFrame(map(asdict, study.pairs)).groupby("model", sort=False):
        own = own.assign(kept=own["kept"].clip(lower=0))  # one with the wrong sign is gone too
        own = own.assign(pair=[f'"{a}" with "{b}"' for a, b in own[["first", "second"]].to_numpy()])
        rows, columns = (
            order.intersection(own["setting"].tolist(), sort=False),
            own["pair"].unique(),
        )
        tables[str(model)] = {
            field: own.pivot(index="setting", columns="pair", values=field).loc[rows, columns]
            for field in ("kept", "lost", "bootstrap")
        }
    return tables

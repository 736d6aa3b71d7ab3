"""A study as one HTML file that needs nothing else."""

import base64
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.explaining import Explanation
from maskshap.report import findings, plot_beeswarm, plot_curves, plot_importances, plot_tradeoff
from maskshap.report.canvas import own_settings
from maskshap.report.terminal import figure, headline, legend
from maskshap.study.commands import as_shown, study_command
from maskshap.study.example import Example
from maskshap.study.ranking import AGREEMENT, by_setting, judged_results
from maskshap.study.results import Study, overview_of
from maskshap.study.treatments import CONTROLS

MOST_FEATURES = 12  # in a plot


@dataclass(frozen=True)
class Picture:
    caption: str
    png: str  # base64


def page(study: Study, example: Example | None) -> str:
    table, advice = overview_of(study), study.advice
    names = [*study.results["masking"].unique(), *study.settings["model"], *study.data["features"]]
    with own_settings(names) as font_notes:
        tradeoff, curves = _tradeoff(study, table), list(_curves(study.results))
        before_and_after = list(_before_and_after(example)) if example else []
    templates = Environment(
        loader=PackageLoader("maskshap.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters |= {"figure": figure, "percent": "{:.0%}".format, "as_shown": as_shown}
    return templates.get_template("page.html").render(
        study=study,
        advice=advice,
        example=example,
        findings=findings,
        headline=headline(study),
        legend=legend(study, table),
        table=table,
        controls=CONTROLS,
        notes=[*study.notes, *font_notes],
        tradeoff=tradeoff,
        curves=curves,
        before_and_after=before_and_after,
        most_rows=MOST_FEATURES,
        rerun=study_command(study.settings),
    )


def _tradeoff(study: Study, table: pd.DataFrame) -> Picture:
    judged = judged_results(study.results, study.settings["task"])
    limit = study.settings["max_linkage"]
    # The shade already rules out what lies above the limit.
    ruled_out = table.index[
        ~table["gates"].isin(["pass", "private", "unchecked", "linkage"])
    ].tolist()

    def plot(ax: Axes) -> None:
        runs = judged.fillna({AGREEMENT: 0})
        plot_tradeoff(runs, measure=AGREEMENT, max_linkage=limit, ruled_out=ruled_out, ax=ax)
        ax.set_ylabel("agreement")
        if advised := study.advice.setting:
            point = by_setting(judged).loc[[advised]]
            x, y = point["linkage"], point["agreement"]
            ax.scatter(x, y, s=220, facecolors="none", edgecolors="black", zorder=5)

    caption = f"Risk against agreement, averaged over {', '.join(judged['model'].unique())}."
    return _picture(caption, plot, size=(8.5, 5.2))


def _curves(results: pd.DataFrame) -> Iterator[Picture]:
    def plot(masking: str, ax: Axes) -> None:
        runs = results[results["masking"].isin([masking, "bootstrap", "shuffled"])]
        plot_curves(runs, AGREEMENT, ax=ax).set(ylabel="agreement", ylim=(lowest, 1.05))

    lowest = min(results[AGREEMENT].fillna(0).min(), 0) - 0.05  # one scale for all
    for masking in results.dropna(subset="parameter")["masking"].unique():
        yield _picture(masking, partial(plot, masking), size=(6.4, 3.2))


def _before_and_after(example: Example) -> Iterator[Picture]:
    before, after, model, setting = example.before, example.after, example.model, example.setting
    size = (6.4, 1.7 + 0.3 * min(len(before.feature_names), MOST_FEATURES))
    yield _picture(
        f"Importances for {model}, unmasked and under {setting}.",
        partial(plot_importances, before, after, top=MOST_FEATURES),
        size,
    )

    def swarm(explanation: Explanation, ax: Axes) -> None:
        last = explanation.values.shape[2] - 1
        plot_beeswarm(explanation, top=MOST_FEATURES, output=last, ax=ax)
        ax.set_xlabel("Shapley value")

    for explanation, when in ((before, "unmasked"), (after, f"under {setting}")):
        caption = f"Per-row values: what moves {example.output} in {model}, {when}."
        yield _picture(caption, partial(swarm, explanation), size)


def _picture(caption: str, plot: Callable[..., object], size: tuple[float, float]) -> Picture:
    canvas, buffer = Figure(figsize=size, layout="constrained"), io.BytesIO()
    plot(ax=canvas.add_subplot())
    canvas.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return Picture(caption, base64.b64encode(buffer.getvalue()).decode())

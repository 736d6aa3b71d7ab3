"""A study as one HTML file that needs nothing else."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from maskshap.explaining import Explanation
from maskshap.report import plot_beeswarm, plot_curves, plot_importances, plot_tradeoff
from maskshap.report.terminal import figure, headline, legend
from maskshap.study.advice import judged_results
from maskshap.study.commands import study_command
from maskshap.study.example import Example
from maskshap.study.results import Study
from maskshap.study.summary import AGREEMENT, per_model, ranked
from maskshap.study.treatments import CONTROLS

MOST_FEATURES = 12  # in a plot


@dataclass(frozen=True)
class Picture:
    caption: str
    png: str  # base64


def page(study: Study, example: Example | None) -> str:
    results, limit = study.results, study.settings["max_linkage"]
    judged = judged_results(results, study.settings["task"])
    settings = ranked(judged, limit)
    table = per_model(results)
    order = [name for name in dict.fromkeys([*settings.index, *table.index]) if name in table.index]
    advice = study.advice
    templates = Environment(
        loader=PackageLoader("maskshap.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["figure"] = figure
    return templates.get_template("page.html").render(
        study=study,
        advice=advice,
        headline=headline(study),
        legend=legend(study),
        table=table.loc[order],
        controls=CONTROLS,
        tradeoff=_picture(
            f"Risk against agreement, averaged over {', '.join(judged['model'].unique())}.",
            lambda ax: plot_tradeoff(
                judged.fillna({AGREEMENT: 0}), measure=AGREEMENT, max_linkage=limit, ax=ax
            ).set_ylabel("agreement"),
            size=(8.5, 4.8),
        ),
        curves=list(_curves(results)),
        before_and_after=list(_before_and_after(example)) if example else [],
        rerun=study_command(study.settings),
    )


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
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script without a font
        canvas.savefig(buffer, format="png", dpi=130, metadata={"Software": None})
    return Picture(caption, base64.b64encode(buffer.getvalue()).decode())

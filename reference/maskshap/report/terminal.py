"""A study in a few lines of plain text."""

import textwrap
from collections.abc import Iterable, Sequence
from numbers import Integral

import pandas as pd
from tabulate import SEPARATING_LINE, tabulate

from maskshap.checks import quoted
from maskshap.report.text import printable
from maskshap.study.advice import model_costs
from maskshap.study.audited import AUDITED
from maskshap.study.commands import as_shown
from maskshap.study.ranking import models_that_learn, score_name
from maskshap.study.results import Study, overview_of, per_model, shortlist

WIDTH = 96


def headline(study: Study) -> str:
    settings, data = study.settings, study.data
    width, rows = len(data["features"]), f"{data['rows']:,} rows"
    if data["rows"] < data["all_rows"]:
        rows = f"a sample of {data['rows']:,} of the {data['all_rows']:,} rows"
    return (
        f"Predicting {quoted(settings.target)} from {width} column{'s' if width > 1 else ''} of "
        f"{rows} ({settings.task}). Game: {settings.game}. Repeats: {settings.repeats}."
    )


def legend(study: Study, table: pd.DataFrame) -> dict[str, str]:
    """What the table's columns mean."""
    meanings = {
        "gates": "pass, close, or the gate that fails; unchecked: no dry run; private: no gates",
        "repeats": "random splits; 1 if the first ruled the setting out, so its figures are rough",
        "linkage": "share of rows that an attacker who knows them finds again; the worst repeat",
        "outliers": "linkage among the most unusual people; the worst repeat",
        "inference": "how much the file helps a quick attacker to guess a secret, from 0 to 1",
        "of target": "the same for the target, where inference is that of the worst secret",
        "membership": "how well members are told from outsiders: 0 is not at all, and 1 always",
        "loss %": "information lost: 0 is none, and 100 leaves only the column means",
        "agreement": "rank correlation of a row's Shapley values before and after; 1 is the same",
        "score": f"{score_name(study.settings.task)} on unmasked test rows",
        "AUC": "chance that a row of a class is ranked above one of another; 0.5 is a guess",
        "log-loss": "how far off the predicted probabilities are; lower is better",
    }
    shown = {*table.columns, *(name.rpartition(" ")[2] for name in table.columns)}
    return {term: meaning for term, meaning in meanings.items() if term in shown} | {
        "controls": "none: unmasked. reseed, bootstrap: merely retrained. shuffled: random labels"
    }


def summary(study: Study, encoding: str = "utf-8") -> str:
    """The best settings against the controls, how to read them, and the advice."""
    advice, everything = study.advice, overview_of(study)
    table = shortlist(everything, also=advice.about)
    hidden = len(everything) - len(table)
    parts = [
        _paragraphs([headline(study)]),
        _table(table),
        f"This is the best of each masking. --out writes {hidden} more settings." if hidden else "",
        tabulate(legend(study, table).items(), tablefmt="plain"),
        _paragraphs(advice.sentences),
        advice.command and f"    {as_shown(advice.command, encoding)}",
    ]
    return "\n\n".join(filter(None, parts))


def drift_table(study: Study) -> str:
    """An audited table's drift against the controls."""
    useful, set_aside = models_that_learn(study.results, study.settings.task)
    sentences = [
        *map(str, model_costs(useful, AUDITED, study.settings.task)),
        *set_aside,
        "The file was masked whole, test rows included, which can flatter its score.",
    ]
    table = per_model(study.results)
    terms = tabulate(legend(study, table).items(), tablefmt="plain")
    return "\n\n".join(
        [_paragraphs([headline(study)]), _table(table), terms, _paragraphs(sentences)]
    )


def _table(table: pd.DataFrame) -> str:
    # A model's name goes above its first column, and the titles are rows, which are not padded.
    names = list(table.columns)
    parts = [name.rsplit(" ", 1) if " " in name.rstrip(" %") else ["", name] for name in names]
    models = [printable(model) if title == "agreement" else "" for model, title in parts]
    titles = [["", *models], ["setting", *(title for _, title in parts)]]
    rows = [[printable(name), *map(figure, row)] for name, *row in table.itertuples()]
    align = ["left", *["right"] * len(table.columns)]
    lines: list[Sequence[str]] = [*titles, SEPARATING_LINE, *rows]
    text = tabulate(lines, disable_numparse=True, colalign=align)
    return "\n".join(text.splitlines()[1:-1])  # without the outer rules


def figure(value: float | str) -> str:
    """Two decimals, unless the number is huge or there is none. A word or a count is kept."""
    if isinstance(value, str | Integral):
        return str(value)
    return "-" if pd.isna(value) else f"{value:z.2f}" if abs(value) < 1e4 else f"{value:.1e}"


def _paragraphs(sentences: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(printable(sentence), WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for sentence in sentences
    )

"""A study in a few lines of plain text."""

import textwrap
from collections.abc import Iterable

import pandas as pd
from tabulate import tabulate

from maskshap.checks import quoted
from maskshap.report.text import printable
from maskshap.study.advice import against_floors, models_that_learn, score_name
from maskshap.study.released import RELEASED
from maskshap.study.results import Study
from maskshap.study.summary import by_setting, per_model, shortlist

WIDTH = 96


def headline(study: Study) -> str:
    settings, data = study.settings, study.data
    width = len(data["features"])
    return (
        f"Predicting {quoted(settings['target'])} from {width} column{'s' if width > 1 else ''} of "
        f"{data['rows']:,} rows ({settings['task']}). Game: {settings['game']}. "
        f"Repeats: {settings['repeats']}."
    )


def legend(study: Study) -> dict[str, str]:
    return {
        "linkage": "share of rows that an attacker who knows them finds again; the worst repeat",
        "loss %": "information lost: 0 is none, and 100 leaves only the column means",
        "agreement": "rank correlation of a row's Shapley values before and after; 1 is the same",
        "score": f"{score_name(study.settings['task'])} on unmasked test rows",
        "controls": "none: unmasked. reseed, bootstrap: merely retrained. shuffled: random labels",
    }


def summary(study: Study) -> str:
    """The best settings against the controls, how to read them, and the advice."""
    advice = study.advice
    table = shortlist(study.results, study.settings["max_linkage"], also=advice.setting)
    hidden = len(per_model(study.results)) - len(table)
    parts = [
        _paragraphs([headline(study)]),
        _table(table),
        f"This is the best of each masking. --out writes {hidden} more settings." if hidden else "",
        tabulate(legend(study).items(), tablefmt="plain"),
        _paragraphs(advice.sentences),
        advice.command and f"    {printable(advice.command)}",
    ]
    return "\n\n".join(filter(None, parts))


def drift_table(study: Study) -> str:
    """An audited table's drift against the controls."""
    useful, sentences = models_that_learn(study.results, study.settings["task"])
    if RELEASED in set(useful["masking"]):
        sentences.insert(0, against_floors(by_setting(useful), RELEASED))
    sentences.append("The file was masked whole, test rows included, which can flatter its score.")
    table = per_model(study.results).drop(columns=["linkage", "loss %"])
    terms = tabulate(list(legend(study).items())[2:], tablefmt="plain")
    return "\n\n".join(
        [_paragraphs([headline(study)]), _table(table), terms, _paragraphs(sentences)]
    )


def _table(table: pd.DataFrame) -> str:
    # The model's name goes above "agreement" or "score", to keep the table narrow.
    headers = [
        "\n".join(map(printable, name.rsplit(" ", 1))) if " " in name.rstrip(" %") else f"\n{name}"
        for name in ["setting", *table.columns]
    ]
    rows = [[printable(name), *map(figure, row)] for name, *row in table.itertuples()]
    align = ["left", *["right"] * len(table.columns)]
    return tabulate(rows, headers, disable_numparse=True, colalign=align)


def figure(value: float) -> str:
    """Two decimals, unless the number is huge or there is none."""
    return "-" if pd.isna(value) else f"{value:z.2f}" if abs(value) < 1e4 else f"{value:.1e}"


def _paragraphs(sentences: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(printable(sentence), WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for sentence in sentences
    )

"""A category's labels. Letter case, spaces and Unicode forms do not make a new label."""

import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap.checks import Floats
from maskshap.table.column import Column

SHOWN = 3  # a note names this many other spellings


def folded(label: Hashable) -> Hashable:
    """What all spellings of a label have in common.

    >>> folded(" Type  2") == folded("type 2"), folded("Ｆlu") == folded("flu"), folded(7)
    (True, True, 7)
    """
    if not isinstance(label, str):
        return label
    text = "".join(unicodedata.normalize("NFKC", label).casefold().split())
    if text.isascii():
        return text
    return "".join(letter for letter in text if unicodedata.category(letter) != "Cf")  # invisible


def with_one_spelling(column: Column, cells: "pd.Series[Any]") -> Column:
    """Keep the commonest spelling of each label, and list the others in `respelled`."""
    if len({folded(label) for label in column.labels}) == len(column.labels):
        return column
    counts = cells.value_counts().to_dict()
    usual: dict[Hashable, Any] = {}
    for label in sorted(column.labels, key=lambda label: -counts.get(label, 0)):
        usual.setdefault(folded(label), label)
    pairs = [(label, usual[folded(label)]) for label in column.labels]
    kept = [label for label, spelling in pairs if label == spelling]
    return replace(
        with_labels(column, kept),
        distinct=sum(counts.get(label, 0) > 0 for label in kept),
        respelled=tuple(pair for pair in pairs if pair[0] != pair[1]),
    )


def spelling_note(column: Column) -> str:
    pairs = [f'"{other}" as "{label}"' for other, label in column.respelled]
    more = f" and {len(pairs) - SHOWN} more" if len(pairs) > SHOWN else ""
    return (
        f'In "{column.name}", labels that differ only in case or spaces count as one: '
        f"{', '.join(pairs[:SHOWN])}{more}. Rename them if they mean different things."
    )


def with_labels(column: Column, labels: Sequence[Any]) -> Column:
    """The category with other labels, and a dtype that holds these and lists no others."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        known = dtype.categories
        listed = known[known.get_indexer(pd.Index(labels))] if {*labels} <= {*known} else [*labels]
        dtype = pd.CategoricalDtype(listed, ordered=column.ordered)
    elif not {*map(type, labels)} <= {*map(type, column.labels)}:
        dtype = np.dtype(object)
    return replace(column, labels=tuple(labels), dtype=dtype)


def places_among(labels: Sequence[Any], cells: "pd.Series[Any]") -> Floats:
    """Each cell's place among the labels, or NaN if it is missing.

    A cell that is no label in any spelling gets a place after them.

    >>> places_among(["cold", "flu"], pd.Series(["Flu", None, "gout", "cold"])).tolist()
    [1.0, nan, 2.0, 0.0]
    """
    codes, found = pd.factorize(cells)
    exact = {label: place for place, label in enumerate(labels)}
    loose = {folded(label): place for label, place in exact.items()}
    places, unused = [], len(labels)
    for label in found:
        places.append(exact[label] if label in exact else loose.setdefault(folded(label), unused))
        unused += places[-1] == unused
    return np.array([*places, np.nan], dtype=float)[codes]  # a missing cell's code is −1

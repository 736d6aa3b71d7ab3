"""Look a record's exact values up. Swapping, and noise that spares cells, leave them in a file."""

import numpy as np

from maskshap.checks import Floats
from maskshap.risk.scenes import Answers, GuessScene, LinkScene
from maskshap.table.released import VALUE


def link(scene: LinkScene) -> Answers:
    """Look up the value in one column, or else in whichever column has the fewest matches."""
    options, fewest, in_rarest = [], np.full(len(scene), np.inf), np.zeros(len(scene))
    for column in scene.masked:
        matches = _matches(column.before, column.after[column.marks == VALUE])
        matches[matches == 0] = np.inf
        spared = (column.marks == VALUE) & (column.before == column.after)
        options.append(spared / matches)
        in_rarest = np.where(matches < fewest, options[-1], in_rarest)
        fewest = np.minimum(fewest, matches)
    yield "exact value", scene.risks(np.arange(len(scene)), max([*options, in_rarest], key=np.sum))


def suspect(scene: GuessScene) -> Answers:
    """Suspect whoever has values that are in the file, and that few other records have."""
    clues = [
        (_matches(column.before, column.after[column.marks == VALUE]) > 0)
        / np.maximum(_matches(column.before, column.before), 1)
        for column in scene.known
    ]
    if clues:
        yield "exact value", np.sum(clues, axis=0)


def _matches(values: Floats, among: Floats) -> Floats:
    """For each value, how many of `among` equal it."""
    ordered = np.sort(among[~np.isnan(among)])
    first, last = (np.searchsorted(ordered, values, side) for side in ("left", "right"))
    return (last - first).astype(float)

"""Give each record a row of its own, so that the sum of the distances is least."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices
from maskshap.risk.attackers.nearest import BACK
from maskshap.risk.attackers.rank_window import narrow_windows
from maskshap.risk.scenes import Answers, LinkScene
from maskshap.risk.views import VIEWS, Points

FEW_ROWS = 2_000  # which an assignment matches within a second
# The views that an attacker would try first.
PLAIN = ("z-scores", "standardised", "top-coded", "plain ranks")


def link(scene: LinkScene) -> Answers:
    """Assign in the view that links best and, as far as time allows, in others that may beat it."""
    if max(scene.shares.values()) >= 1:
        return
    nearest = [name for name in scene.shares if name.removesuffix(BACK) in VIEWS]
    best = max(nearest, key=scene.shares.__getitem__).removesuffix(BACK)
    if len(scene) <= scene.work.effort.dense:
        everyone = np.arange(len(scene))
        each = [_risks(scene, everyone, rows) for rows in _among_all_pairs(scene, best)]
        yield "assignment", max(each, key=np.sum)
        return

    points = scene.points(best).scaled()
    most = scene.work.effort.matched
    records, rows = _block(points, most if len(scene) <= most else most // 2, scene.work.rng)
    matched = matching.sparse_assignment(points.records[records], points.rows[rows])
    where = f" in a block of {len(rows):,}" if len(rows) < len(scene) else ""
    scene.shortcuts.append(f"assignment chose among each record's nearest rows{where}")
    yield "assignment", _risks(scene, records, np.where(matched >= 0, rows[matched], -1))


def _among_all_pairs(scene: LinkScene, best: str) -> Iterator[Indices]:
    few = len(scene) <= FEW_ROWS
    plain = [view for view in PLAIN if few and view != best and view in scene.space.views]
    for view in [best, *plain]:
        points = scene.points(view).scaled()
        yield matching.assignment(points.records, points.rows)
    if windows := narrow_windows(scene):
        points = scene.points("ranks").scaled()
        costs = cdist(points.records, points.rows, "sqeuclidean")
        barred = ~windows.of(np.arange(len(scene)))
        costs[barred] += 2 * np.trace(costs) + 1  # dearer than all the right links together
        yield matching.cheapest(costs)
    if few:  # the least sum of absolute misses suits noise with heavy tails, such as Laplace's
        points = scene.points("z-scores").scaled()
        yield matching.cheapest(cdist(points.records, points.rows, "cityblock"))


def _block(points: Points, most: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """At most `most` records, and as many rows from the same region.

    Each table is cut at its own median of the widest coordinate, and one side is kept.
    """
    records = rows = np.arange(len(points.rows))
    while len(rows) > most:
        widest, side = points.records[records].std(axis=0).argmax(), rng.choice([-1, 1])
        # Ties are cut at random, since a cut by row number would keep each record with its row.
        records, rows = (
            part[np.lexsort((rng.random(len(part)), side * X[part, widest]))][: len(part) // 2]
            for part, X in ((records, points.records), (rows, points.rows))
        )
    return records, rows


def _risks(scene: LinkScene, records: Indices, rows: Indices) -> Floats:
    """The chance that each record got its own row. A row of −1 is no match."""
    classes = scene.classes
    # The solver cannot tell equal rows apart, so a hit among them is shared.
    hits = np.where(classes.of_row[rows] == classes.of_row[records], classes.chances[records], 0.0)
    if classes.people is not None:
        hits = np.maximum(hits, (classes.people[rows] == classes.people[records]))
    return scene.risks(records, np.where(rows >= 0, hits, 0.0))

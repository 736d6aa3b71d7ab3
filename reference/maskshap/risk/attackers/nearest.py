"""Take the released row that is nearest to a record, in each view."""

import math

import numpy as np

from maskshap.checks import Floats
from maskshap.fast import matching
from maskshap.fast.classes import Indices, classes
from maskshap.fast.linkage import chances
from maskshap.risk.scenes import Answers, GuessScene, LinkScene

BACK = ", from the row"  # ends the name of an attack that seeks each row's nearest record
AT_ONCE = 50_000  # records that are sought between two signs of progress
PERSON_COST = 20  # how much longer a search takes if any row of the person is a hit
CLOSE = 0.01  # in z-scores; it keeps the logarithm of an exact match finite


def link(scene: LinkScene) -> Answers:
    """Try every view in both directions. On a large table, only the best then seek every record."""
    work, tried = scene.work, scene.sample(scene.work.effort.tried)
    # On many rows, the weights are learnt so well that plain ranks add nothing to weighted ones.
    views = [v for v in scene.space.views if v != "plain ranks" or len(tried) == len(scene)]
    names = [view + direction for view in views for direction in ("", BACK)]
    risks = {name: _seek(scene, name, tried) for name in work.steps(names, "Linking")}
    if len(tried) == len(scene):
        yield from risks.items()
        return

    cost = scene.points("z-scores").rows.size * (1 if scene.classes.people is None else PERSON_COST)
    sought = scene.sample(max(len(tried), int(work.effort.products / cost)))
    scene.shortcuts.append(f"the views were compared on {len(tried):,} records")
    if len(sought) < len(scene):
        scene.shortcuts.append(f"the best of them sought {len(sought):,} records among all rows")
    best = max(risks, key=lambda name: scene.share(risks[name]))
    parts = work.steps(np.array_split(sought, math.ceil(len(sought) / AT_ONCE)), "Linking all")
    yield best, np.fmax.reduce([_seek(scene, best, part) for part in parts])
    for_unusual = max(risks, key=lambda name: scene.share_of_unusual(risks[name]))
    if for_unusual != best:
        yield for_unusual, risks[for_unusual]


def suspect(scene: GuessScene) -> Answers:
    """Suspect whoever has a released row close by."""
    for view, lookup in scene.lookups.items():
        yield f"nearest row in {view}", -np.log(np.sqrt(lookup.distances) + CLOSE)


def _seek(scene: LinkScene, name: str, sought: Indices) -> Floats:
    points, backwards = scene.points(name.removesuffix(BACK)), name.endswith(BACK)
    start, goal = (points.rows, points.records) if backwards else (points.records, points.rows)
    hits = chances(start, goal, points.unit, sought)
    if (people := scene.classes.people) is not None:
        hits = np.maximum(
            hits, _same_person(start / points.unit, goal / points.unit, sought, people)
        )
    if backwards:  # equal rows all point to one record, which is as likely in one as in another
        of_row = scene.classes.of_row[sought]
        hits = np.bincount(of_row, hits)[of_row] / np.bincount(of_row)[of_row]
    return scene.risks(sought, hits)


def _same_person(start: Floats, goal: Floats, sought: Indices, people: Indices) -> Floats:
    """The share of the nearest rows that are the same person's, from whichever visit."""
    first, of_row, sizes = classes(goal)
    nearest = matching.nearest(goal[first], start[sought])[0]
    width = people.max() + 1
    visits, wanted = np.sort(of_row * width + people), nearest * width + people[sought]
    own = np.searchsorted(visits, wanted, "right") - np.searchsorted(visits, wanted)
    return np.asarray(own / sizes[nearest])

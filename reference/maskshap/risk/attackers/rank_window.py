"""Pick any row whose ranks all lie within the most that masking moved one, as in rank swapping."""

import numpy as np

from maskshap.fast.classes import Indices
from maskshap.fast.matching import PAIRS
from maskshap.fast.slices import slices
from maskshap.formulas.extras.attackers import whole_ranks
from maskshap.risk.compared import Flags
from maskshap.risk.scenes import Answers, LinkScene

CROWDED = 50  # rows in a window, beyond which it links too few to be worth the search
FEWEST_SOUGHT = 1_000  # records, for a share within 5 points among the unusual and the others


def link(scene: LinkScene) -> Answers:
    windows = narrow_windows(scene)
    if windows is None:
        return
    people = np.arange(len(scene)) if scene.classes.people is None else scene.classes.people
    sought = scene.sample(max(scene.work.effort.tried**2 // len(scene), FEWEST_SOUGHT))
    hits = np.empty(len(sought))
    for chunk in slices(len(sought), PAIRS // len(scene)):
        inside = windows.of(sought[chunk])
        own = inside & (people[sought[chunk], None] == people)
        hits[chunk] = np.count_nonzero(own, axis=1) / np.count_nonzero(inside, axis=1)
    yield "rank window", scene.risks(sought, hits)


class Windows:
    """The ranks of the records and of the rows, and each column's largest move."""

    def __init__(self, scene: LinkScene) -> None:
        self.blocks, raw = scene.blocks, scene.space.raw
        self.records, self.rows = (
            np.ascontiguousarray(whole_ranks(part).T, np.int32) for part in (raw.records, raw.rows)
        )
        self.widths = np.abs(self.rows - self.records).max(axis=1)

    def of(self, sought: Indices) -> Flags:
        """For each of these records, which rows lie in its window."""
        inside: Flags = self.blocks[sought, None] == self.blocks
        for records, rows, width in zip(self.records, self.rows, self.widths, strict=True):
            inside &= rows >= records[sought, None] - width
            inside &= rows <= records[sought, None] + width
        return inside


def narrow_windows(scene: LinkScene) -> Windows | None:
    """The windows, if few rows would fall in one were the columns independent."""
    if not scene.space.numbers:
        return None
    windows = Windows(scene)
    widths = windows.widths / (2 * len(scene))
    in_block = 1 / np.mean(1 / np.bincount(scene.blocks)[scene.blocks])
    return windows if in_block * np.prod(widths * (2 - widths)) <= CROWDED else None

"""Learn each column's labels, or its bounds and decimals, and its histogram, from noisy counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from maskshap.checks import Floats
from maskshap.formulas.private.denoising import occupied, shrunk
from maskshap.maskings.private.curator import Curator, Noisy, label_key
from maskshap.maskings.private.domain import PublicColumn
from maskshap.maskings.private.grid import Grid, from_ticks, to_ticks

OCTAVES = 64  # undeclared numbers are looked for from 2⁻⁶⁴ to 2⁶⁴ in size
MOST_DECIMALS, DIGITS = 6, 10  # a number with more decimals is given so many digits in all
MOST_COMMON_VALUES = 100
ZOOMS = 5  # further rounds for a histogram whose rows crowd into few cells
TAIL = 4  # an end cell is at least a quarter as dense as its neighbour
BELIEVED = 3  # deviations of noise, for a lone count


@dataclass(frozen=True)
class Survey:
    """The questions about column j. `rho` is the cost of one full histogram."""

    curator: Curator
    j: int
    declared: PublicColumn
    rows: float  # a noisy count
    rho: float
    delta: float

    def common_values(self, rho: float) -> list[tuple[Any, float]]:
        return self.curator.common_values(self.j, int(self.rows // 20_000), rho, self.delta)

    def missing(self, count: float, sigma: float) -> float:
        if self.declared.missing is None:
            return _believed(count, sigma)
        return max(count, 0) if self.declared.missing else 0


def category_grid(survey: Survey) -> Grid:
    """The labels that are declared or common, the commonest first, and their shares."""
    spellings = survey.declared.labels or [
        label for label, _ in survey.common_values(1.5 * survey.rho)
    ]
    labels = tuple({label_key(label): label for label in spellings}.values())  # the last wins
    noisy, sigma = survey.curator.label_counts(survey.j, labels, 0.5 * survey.rho)
    counts = np.maximum(noisy[:-2], sigma / 10)
    others = 0 if survey.declared.labels else _believed(noisy[-2], sigma)
    missing = survey.missing(noisy[-1], sigma)
    if not labels and not missing:
        others = 1
    order = np.argsort(-counts, kind="stable")
    shares = np.array([*counts[order], others, missing])
    return Grid(shares / shares.sum(), tuple(labels[i] for i in order))


def number_grid(survey: Survey, cells: int) -> Grid:
    """Find the magnitudes, then the decimals, then very common values, and refine the rest."""
    edges, counts, zeros, missing = _magnitudes(survey)
    if not len(counts) and not zeros:
        return _uninformed(survey.declared, missing)
    decimals = _decimals(survey, edges, counts.sum())
    common = {0.0: zeros} if zeros else {}
    if decimals == 0 and len(counts):
        common |= _common_wholes(survey)
    values = np.array(sorted(common), float)
    weights = np.array([common[value] for value in values])

    edges, counts = _in_ticks(edges, counts, decimals, survey.declared)
    if len(counts):
        counted = np.histogram(values, edges - 0.5, weights=weights * (values != 0))[0]
        edges, counts = _refined(survey, edges, np.maximum(counts - counted, 0), values, decimals)
    if _are_codes(values, weights, counts.sum()):
        counts = np.zeros_like(counts)
    if not counts.sum() + weights.sum():
        return _uninformed(survey.declared, missing)
    edges, counts = _with_values(edges, counts, values, weights)
    edges, counts = _split(_with_short_tails(edges, counts), counts, counts.sum() / cells)
    shares = np.append(counts, missing)
    return Grid(shares / shares.sum(), edges=edges, decimals=decimals)


def _magnitudes(survey: Survey) -> tuple[Floats, Floats, float, float]:
    """The occupied intervals between powers of two, their counts, the zeros and the missing."""
    low, high = survey.declared.bounds or (-(2.0**OCTAVES), 2.0**OCTAVES)
    top = np.ceil(np.log2(max(-low, high, 1e-100)))
    powers = 2.0 ** np.arange(top - (24 if survey.declared.bounds else 2 * OCTAVES), top)
    inner = np.concatenate([-powers[::-1], [0], powers])
    edges = np.concatenate([[low], inner[(inner > low) & (inner < high)], [high]])
    noisy, sigma = survey.curator.magnitude_counts(survey.j, edges, 0.5 * survey.rho)
    zeros = _believed(noisy[-2], sigma) if low <= 0 <= high else 0
    is_held = occupied(noisy[:-2], 1.5 * sigma, 3.5 * sigma)
    held = np.flatnonzero(is_held)
    kept = np.union1d(held, held + 1)  # empty neighbours become one interval
    counts = (np.maximum(noisy[:-2], 0) * is_held)[kept[:-1]]
    return edges[kept], counts, zeros, survey.missing(noisy[-1], sigma)


def _decimals(survey: Survey, edges: Floats, count: float) -> int:
    if survey.declared.decimals is not None:
        return survey.declared.decimals
    if not count:
        return 0
    # Most values need the most decimals, so noise of a tenth of their count will do.
    rho = min(0.25 * survey.rho, (10 * survey.curator.cap / count) ** 2 / 2)
    noisy, sigma = survey.curator.decimal_counts(survey.j, MOST_DECIMALS, rho)
    decimals = int(max([noisy.argmax(), *np.flatnonzero(noisy > 3.5 * sigma)]))
    size = np.abs(edges).max()
    if decimals > MOST_DECIMALS or size * 10.0**decimals < 1:
        return DIGITS - int(np.ceil(np.log10(max(size, 1e-100))))
    return decimals


def _common_wholes(survey: Survey) -> dict[float, float]:
    low, high = survey.declared.bounds or (-(2.0**53), 2.0**53)
    found = survey.common_values(survey.rho)
    usable = [(float(x), count) for x, count in found if isinstance(x, int) and low <= x <= high]
    return dict(usable[-MOST_COMMON_VALUES:])


def _in_ticks(
    edges: Floats, counts: Floats, decimals: int, declared: PublicColumn
) -> tuple[Floats, Floats]:
    """The same histogram with whole ticks for edges. An upper bound is itself a value."""
    if not len(counts):
        return edges, counts
    ticks = _first_tick_from(edges, decimals)
    if declared.bounds and edges[-1] == declared.bounds[1]:
        ticks[-1] = 1 - _first_tick_from(-edges[-1:], decimals)[0]
    is_wide = np.diff(ticks) > 0
    return np.append(ticks[:-1][is_wide], ticks[-1]), counts[is_wide]


def _first_tick_from(values: Floats, decimals: int) -> Floats:
    ticks = to_ticks(values, decimals)
    return np.asarray(ticks + (from_ticks(ticks, decimals) < values))


def _refined(
    survey: Survey, edges: Floats, counts: Floats, common: Floats, decimals: int
) -> tuple[Floats, Floats]:
    """Split the crowded intervals and count again, leaving out the common values."""
    curator = survey.curator
    for rho in (survey.rho, *[survey.rho / 2] * ZOOMS):
        wanted = max(4 * curator.sigma(rho), survey.rows / 100)
        crowded = (counts > 3 * wanted) & (np.diff(edges) > 1)
        if rho < survey.rho and not crowded.any():
            break
        edges, expected = _split(edges, counts, wanted)
        grid = Grid(expected, edges=edges, decimals=decimals)
        noisy = curator.tick_counts(survey.j, grid, common, rho)
        counts = _updated(noisy, expected) * (_free_ticks(edges, common) > 0)
    return edges, counts


def _updated(noisy: Noisy, expected: Floats) -> Floats:
    is_held = occupied(noisy.values, noisy.sigma, 1.5 * noisy.sigma)
    return np.asarray(np.maximum(shrunk(noisy.values, expected, noisy.sigma), 0) * is_held)


def _split(edges: Floats, counts: Floats, wanted: float) -> tuple[Floats, Floats]:
    """Cut each interval into equal parts of at most the wanted count, as far as ticks allow."""
    parts = np.maximum(np.ceil(counts / wanted), 1).astype(int)
    cuts = [np.linspace(edges[i], edges[i + 1], n + 1) for i, n in enumerate(parts)]
    finer = np.unique(np.round(np.concatenate(cuts)))
    parent = np.searchsorted(edges, finer[:-1], side="right") - 1
    return finer, counts[parent] * np.diff(finer) / np.diff(edges)[parent]


def _free_ticks(edges: Floats, common: Floats) -> Floats:
    """How many ticks of each interval are no common value."""
    return np.asarray(np.diff(edges) - np.diff(np.searchsorted(common, edges)))


def _with_values(
    edges: Floats, counts: Floats, values: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """One histogram, in which each common value is a cell, and whose end cells are not empty."""
    finer = np.unique(np.concatenate([edges, values, values + 1]))
    parent = np.searchsorted(edges, finer[:-1], side="right") - 1
    density = np.append(counts / np.maximum(_free_ticks(edges, values), 1), 0)  # 0 outside
    merged = density[parent] * np.diff(finer)
    merged[np.searchsorted(finer, values)] = weights
    first, last = np.flatnonzero(merged)[[0, -1]]
    return finer[first : last + 2], merged[first : last + 1]


def _are_codes(values: Floats, weights: Floats, others: float) -> bool:
    """Whether nearly all rows have one of a few scattered values, such as 250, 401 and 820."""
    scattered = np.count_nonzero(values) > 1 and np.median(np.diff(values)) > 1
    return bool(scattered and others < weights[values != 0].sum() / 9)


def _with_short_tails(edges: Floats, counts: Floats) -> Floats:
    """Draw in an end cell that is far emptier than its neighbour, since its rows lie near that."""
    if len(counts) < 3:
        return edges
    edges, widths = edges.copy(), np.diff(edges)
    for end, neighbour, outwards in ((0, 1, -1), (-1, -2, 1)):
        if counts[neighbour]:
            width = np.ceil(TAIL * widths[neighbour] * counts[end] / counts[neighbour])
            edges[end] = edges[neighbour] + outwards * min(width, widths[end])
    return edges


def _uninformed(declared: PublicColumn, missing: float) -> Grid:
    """For numbers that the noise hid: even between declared bounds, and else all missing."""
    if declared.bounds and not missing:
        size = max(*np.abs(declared.bounds), 1e-100)
        decimals = declared.decimals
        if decimals is None:
            decimals = DIGITS - int(np.ceil(np.log10(size)))
        edges, counts = _in_ticks(np.array(declared.bounds), np.ones(1), decimals, declared)
        if len(counts):
            edges, counts = _split(edges, counts, 1 / 8)
            return Grid(np.append(counts, 0), edges=edges, decimals=decimals)
    return Grid(np.array([0.0, 1.0]), edges=np.array([0.0, 1.0]))


def _believed(count: float, sigma: float) -> float:
    return float(count) if count > BELIEVED * sigma else 0.0

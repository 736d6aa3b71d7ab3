"""TreeSHAP in all three games. Each leaf is a small game among the features of its path."""

from dataclasses import replace
from functools import cache
from math import comb

import numpy as np
from scipy import sparse

from maskshap.checks import Floats
from maskshap.fast.leaves import Leaves, leaves_of
from maskshap.fast.products import FLOOR, product_values
from maskshap.models.forms import Flags, Forest

_BLOCK = 2**17


def forest_values(forest: Forest, X: Floats, background: Floats | None) -> tuple[Floats, Floats]:
    """The values and the base: `interventional` with a background, else `tree_path`."""
    columns = np.ascontiguousarray(X.T.astype(forest.precision), dtype=float)
    others = None
    if background is not None:
        others = np.ascontiguousarray(background.T.astype(forest.precision), dtype=float)
    outputs = len(forest.offset)
    values = np.zeros((X.shape[1] * outputs, len(X)))
    levels = [t.value[t.left < 0][0] for t in forest.trees]
    trees = [replace(t, value=t.value - c) for t, c in zip(forest.trees, levels, strict=True)]
    base = forest.offset + np.sum(levels, axis=0)
    for group in leaves_of(trees):
        n = len(group.feature)
        if n == 0:
            continue
        for first in range(0, len(group.value), 32):
            leaves = group[first : first + 32]
            L = len(leaves.value)
            base = base + leaves.share.prod(axis=0) @ leaves.value
            where = (leaves.feature[..., None] * outputs + np.arange(outputs)).ravel()
            data = np.tile(leaves.value.ravel(), n)
            credit = sparse.csc_array(
                (data, where, np.arange(n * L + 1) * outputs), shape=(len(values), n * L)
            )
            table = None
            if 2**n <= min(len(X), 1024):
                patterns = np.arange(2**n) >> np.arange(n)[:, None, None] & 1 == 1
                table = _solve(leaves, np.broadcast_to(patterns, (n, L, 2**n)), others)
            step = max(_BLOCK // (n * L), 1)
            for start in range(0, len(X), step):
                met = leaves.met(columns[:, start : start + step])
                if table is None:
                    phi = _solve(leaves, met, others)
                else:
                    code = sum(met[j] * np.uint16(1 << j) for j in range(n))
                    phi = table.reshape(n, -1).take(code + (np.arange(L)[:, None] << n), axis=1)
                values[:, start : start + step] += credit @ phi.reshape(n * L, -1)
    return values.reshape(X.shape[1], outputs, -1).transpose(2, 0, 1), base


def _solve(leaves: Leaves, met: Flags, others: Floats | None) -> Floats:
    if others is None:
        ab = np.empty((2, *met.shape))
        ab[0], ab[1] = met, np.maximum(leaves.share, FLOOR)[..., None]
        return product_values(ab)
    n, L, R = met.shape
    fails = np.ascontiguousarray((~met).transpose(1, 2, 0), dtype=np.float32)
    phi = np.zeros((L * R, n))
    for start in range(0, others.shape[1], 128):
        theirs = np.ascontiguousarray(
            (~leaves.met(others[:, start : start + 128])).transpose(1, 2, 0), dtype=np.float32
        )
        B = theirs.shape[1]
        mine, other = np.divmod(np.flatnonzero(fails @ theirs.transpose(0, 2, 1) == 0), B)
        other += mine // R * B
        p = theirs.sum(axis=2).astype(int).ravel()[other]
        q = fails.sum(axis=2).astype(int).ravel()[mine]
        w = _weights(n)
        phi += sparse.coo_array((w[p, q], (mine, other)), (L * R, L * B)) @ theirs.reshape(-1, n)
        phi -= np.bincount(mine, w[q, p], L * R)[:, None] * fails.reshape(-1, n)
    return phi.T.reshape(n, L, R) / others.shape[1]


@cache
def _weights(n: int) -> Floats:
    return np.array([[p and 1 / (p * comb(p + q, p)) for q in range(n + 1)] for p in range(n + 1)])

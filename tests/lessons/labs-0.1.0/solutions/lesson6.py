import numpy as np


def ranks(values):
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2


def spearman(a, b):
    r, s = ranks(a) - (len(a) + 1) / 2, ranks(b) - (len(b) + 1) / 2
    return r @ s / np.sqrt((r @ r) * (s @ s)) if r.any() and s.any() else np.nan

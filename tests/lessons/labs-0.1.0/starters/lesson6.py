import numpy as np


def ranks(values):
    return np.argsort(np.argsort(values)) + 1  # TODO: tied values must share a rank


def spearman(a, b):
    r, s = ranks(a) - (len(a) + 1) / 2, ranks(b) - (len(b) + 1) / 2
    return r @ s / np.sqrt((r @ r) * (s @ s))  # TODO: a constant vector has no order

"""What the order of the rows gives away."""

import numpy as np

from maskshap.formulas.arrays import Vector


def rolling_error(x: Vector, masked: Vector, width: int) -> float:
    """How far the mean of `width` neighbouring masked values is from the true one, x.

    The mean is first put on x's scale by least squares, so the error is sd(x) · √(1 − r²). In a
    sorted column, noise of +3, −3, 0 cancels over three rows:

    >>> x = np.arange(9.0)
    >>> masked = x + np.tile([3, -3, 0], 3)
    >>> round(rolling_error(x, masked, 1), 2), round(rolling_error(x, masked, 3), 2)
    (1.91, 0.59)
    """
    window = np.ones(width)
    sums = np.convolve(masked - masked.mean(), window, "same")
    means = sums / np.convolve(np.ones(len(x)), window, "same")  # fewer rows at both ends
    line = np.column_stack([np.ones(len(x)), means / (np.abs(means).max() or 1.0)])
    guess = line @ np.linalg.lstsq(line, x)[0]
    return float(np.sqrt(((guess - x) ** 2).mean()))

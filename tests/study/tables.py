import numpy as np
import pandas as pd


def linear_table(rows=60):
    """y = 4a − 3b + 2c + d, with a little noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4))
    y = X @ [4, -3, 2, 1] + rng.normal(0, 0.1, rows)
    return pd.DataFrame(X, columns=list("abcd")).assign(y=y)

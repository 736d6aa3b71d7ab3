"""maskshap verify mdav --python with_anonypyx:mdav"""

import pandas as pd
from anonypyx.microaggregation import MDAVGeneric


def mdav(data, k):
    """anonypyx finds the groups, and the means are taken here."""
    frame = pd.DataFrame(data)
    for rows in MDAVGeneric(frame, list(frame.columns)).partition(k):
        data[rows] = data[rows].mean(axis=0)
    return data

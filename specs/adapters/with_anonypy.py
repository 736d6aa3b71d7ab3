"""maskshap verify mondrian --python with_anonypy:mondrian"""

import pandas as pd
from anonypy.mondrian import Mondrian


def mondrian(data, k):
    """anonypy finds the groups. It would publish their ranges, so the means are taken here."""
    frame = pd.DataFrame(data)
    for rows in Mondrian(frame, list(frame.columns)).partition(k):
        data[rows] = data[rows].mean(axis=0)
    return data

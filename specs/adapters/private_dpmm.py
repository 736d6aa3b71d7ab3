"""maskshap verify private_table -- python private_dpmm.py priv_bayes"""

from copy import deepcopy
from functools import cache

import pandas as pd
from dpmm.pipelines import PrivBayesPipeline
from serving import serve

FOR_BINS = 0.1  # the default of proc_epsilon, which is spent on top of epsilon
STEPS = 20  # of fitting, for 5,000. They read only noisy counts, and so cannot affect privacy.


@cache
def unfitted(epsilon, delta):
    """Making one takes a second. Each fit seeds its copy afresh."""
    return PrivBayesPipeline(epsilon - FOR_BINS, delta, n_jobs=1, gen_kwargs={"n_iters": STEPS})


def priv_bayes(data, epsilon, delta):
    frame, model = pd.DataFrame(data).add_prefix("x"), deepcopy(unfitted(epsilon, delta))
    model.fit(frame, {name: {"lower": 0, "upper": 1} for name in frame})
    return model.generate(50)


serve(priv_bayes)

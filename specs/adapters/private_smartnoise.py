"""maskshap verify private_table -- python private_smartnoise.py mwem"""

import pandas as pd
from serving import serve
from snsynth import Synthesizer
from snsynth.transform import BinTransformer, TableTransformer


def mwem(data, epsilon, delta):
    frame = pd.DataFrame(data).add_prefix("x")
    bins = TableTransformer([BinTransformer(lower=0, upper=1) for _ in frame])
    model = Synthesizer.create("mwem", epsilon=epsilon)
    model.fit(frame, transformer=bins)
    return model.sample(50)


serve(mwem)

import numpy as np

from maskshap.maskings.private.noise import SeededNoise
from maskshap.maskings.private.release import synthesise
from maskshap.maskings.private_distill import private_input
from maskshap.table.column import Roles


def made_up(frame, *, epsilon=4, seed=0, domain=None, rows=None, **roles):
    """The seeded twin's table, as a frame."""
    table = private_input(frame, Roles(**{k: (v,) for k, v in roles.items()}), domain)
    rng = np.random.default_rng(seed)
    options = {"epsilon": epsilon, "delta": 1e-6, "domain": domain, "rows": rows}
    return synthesise(table, SeededNoise(rng), rng, **options).table.to_frame()

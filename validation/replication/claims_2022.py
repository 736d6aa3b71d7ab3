"""The claims of the 2022 paper. ρ is the mean rank correlation of rows, `mean_spearman`."""

from typing import Any

import numpy as np
import pandas as pd

from validation.replication.paper_2022 import GROUPS, LOW_RANK, NOISES
from validation.replication.rules import Check, Claim, Statistic
from validation.replication.statistics import (
    SLIGHT,
    in_range,
    mean,
    median,
    minus,
    over_curves,
    pick,
    ratio,
    relative_zigzag,
    trend,
    zigzag,
)

RHO, DISTANCE = "mean_spearman", "mean_distance"
DATA = ("Tarragona", "Diabetes", "Iris")
MASKINGS = (*GROUPS, *NOISES, *LOW_RANK)
OTHERS = ("sgd", "kernel-ridge", "svr")
MODERATE = (2, 3, 4, 5, 0.2, 0.3, 0.4, 0.5)  # k up to the paper's usual 5, and the mildest noise
ALIKE = 0.05  # a fifth of the scale on which the paper draws ρ
# The curves of the paper's Figures 1 and 2, as far as its text tells.
FIGURES: dict[str, Any] = {"masking": GROUPS, "model": "linear"}


def spread(models: tuple[str, ...], **where: Any) -> Statistic:
    """From the lowest model's mean ρ to the highest's. It is undefined if one does not work."""
    return lambda runs: float(np.ptp([mean(RHO, model=model, **where)(runs) for model in models]))


def linear_is_lowest(data: str) -> Statistic:
    def statistic(runs: pd.DataFrame) -> float:
        masked = pick(runs, data=data, masking=MASKINGS)
        rho = masked.groupby(["masking", "model"])[RHO].mean().unstack()
        lead = (rho[list(OTHERS)].min(axis=1) - rho["linear"]).dropna()
        return float((lead >= SLIGHT).mean())

    return statistic


def svd_from_pca(data: str) -> Statistic:
    def statistic(runs: pd.DataFrame) -> float:
        svd, pca = (
            pick(runs, data=data, masking=name).set_index(["model", "parameter"])[RHO]
            for name in ("svd", "pca")
        )
        return float((svd - pca).abs().mean())

    return statistic


CLAIMS = [
    Claim(
        1,
        2022,
        "1, 4.5",
        "Moderate masking keeps the order of Shapley values",
        [
            in_range(
                f"{data}, {name}, ρ at k ≤ 5 and noise ≤ 0.5",
                RHO,
                0.75,
                1,
                data=data,
                model=models,
                masking=GROUPS + NOISES,
                parameter=MODERATE,
            )
            for data in DATA
            for name, models in (("linear regression", "linear"), ("other models", OTHERS))
        ],
    ),
    Claim(
        2,
        2022,
        "4.5, 5",
        "Distances follow the data's scale, and rank correlation changes more smoothly",
        [
            Check(
                "median distance on Tarragona over that on Diabetes",
                ratio(*(median(DISTANCE, data=data, **FIGURES) for data in DATA[:2])),
                low=10,
            ),
            *(
                Check(
                    f"{data}: relative zigzag of the distance minus that of ρ",
                    minus(
                        over_curves(relative_zigzag, DISTANCE, data=data, masking=MASKINGS),
                        over_curves(relative_zigzag, RHO, data=data, masking=MASKINGS),
                    ),
                    low=SLIGHT,
                    has_floor=False,
                )
                for data in DATA[:2]
            ),
        ],
    ),
    Claim(
        3,
        2022,
        "4.5",
        "On Diabetes, Mondrian has larger distances than MDAV, yet a higher rank correlation",
        [
            Check(
                f"linear regression: {name} under Mondrian minus MDAV",
                minus(
                    mean(measure, data="Diabetes", model="linear", masking="mondrian"),
                    mean(measure, data="Diabetes", model="linear", masking="mdav"),
                ),
                low=SLIGHT,
                has_floor=False,
            )
            for name, measure in (("distance", DISTANCE), ("ρ", RHO))
        ],
    ),
    Claim(
        4,
        2022,
        "4.5",
        "Tarragona is erratic, and 12 inputs do better than 11",
        [
            Check(
                "zigzag of ρ on Tarragona minus Diabetes",
                minus(*(over_curves(zigzag, RHO, data=data, **FIGURES) for data in DATA[:2])),
                low=SLIGHT,
                has_floor=False,
            ),
            Check(
                "ρ with 12 inputs minus 11",
                minus(*(mean(RHO, data=d, **FIGURES) for d in ("Tarragona", "Tarragona-11"))),
                low=SLIGHT,
            ),
            Check(
                "distance with 11 inputs over 12",
                ratio(*(mean(DISTANCE, data=d, **FIGURES) for d in ("Tarragona-11", "Tarragona"))),
                low=1 + SLIGHT,
            ),
        ],
    ),
    Claim(
        5,
        2022,
        "4.5",
        "The four models behave alike, except linear regression under MDAV",
        [
            *(
                Check(
                    f"{data}, {masking}: spread of ρ over {name}",
                    spread(models, data=data, masking=masking),
                    high=2 * ALIKE,
                )
                for data in DATA[:2]
                for masking, name, models in (
                    ("mondrian", "all four models", ("linear", *OTHERS)),
                    ("mdav", "the other three", OTHERS),
                )
            ),
            Check(
                "Diabetes, mdav: ρ of the other three minus linear regression",
                minus(
                    *(
                        mean(RHO, data="Diabetes", masking="mdav", model=m)
                        for m in (OTHERS, "linear")
                    )
                ),
                low=ALIKE,
            ),
        ],
    ),
    Claim(
        6,
        2022,
        "4.5, 5",
        "Linear regression suffers most, under every masking",
        [
            # six of the seven maskings, as one seed's curves can cross by chance
            Check(f"{data}: share of maskings where its ρ is lowest", linear_is_lowest(data), 0.85)
            for data in DATA
        ],
    ),
    Claim(
        7,
        2022,
        "4.5",
        "Gaussian and Laplace noise act alike",
        [
            Check(
                f"{data}: ρ under Gaussian minus Laplace noise",
                minus(*(mean(RHO, data=data, masking=noise) for noise in NOISES)),
                low=-ALIKE,
                high=ALIKE,
                has_floor=False,
            )
            for data in DATA
        ],
    ),
    Claim(
        8,
        2022,
        "4.5",
        "SVD and PCA act alike",
        [
            Check(f"{data}: mean gap in ρ", svd_from_pca(data), high=ALIKE, has_floor=False)
            for data in DATA
        ],
    ),
    Claim(
        9,
        2022,
        "4.5",
        "Under SVD, PCA and NMF, rank correlation rises with k",
        [
            Check(
                f"{data}: trend of ρ in k",
                over_curves(trend, RHO, data=data, masking=LOW_RANK),
                low=0.5,
                has_floor=False,
            )
            for data in DATA
        ],
    ),
    Claim(
        10,
        2022,
        "4.5, 5",
        "Iris agrees with the others but is noisier, and larger files are more robust",
        [
            Check(
                "Iris: trend of ρ in group size and noise",
                over_curves(trend, RHO, data="Iris", masking=GROUPS + NOISES),
                high=-0.5,
                has_floor=False,
            ),
            Check(
                "zigzag of ρ on Iris minus Diabetes",
                minus(
                    over_curves(zigzag, RHO, data="Iris", masking=MASKINGS),
                    over_curves(zigzag, RHO, data="Diabetes", masking=MASKINGS),
                ),
                low=SLIGHT,
                has_floor=False,
            ),
            Check(
                "ρ on all 442 rows of Diabetes minus its first 150",
                minus(*(mean(RHO, data=d, masking=MASKINGS) for d in ("Diabetes", "Diabetes-150"))),
                low=SLIGHT,
            ),
        ],
    ),
]

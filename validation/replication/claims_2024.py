"""The claims of the 2024 paper. ρ is the rank correlation of importances."""

from typing import Any

import numpy as np
import pandas as pd

from validation.replication.paper_2024 import AGE, TOP
from validation.replication.rules import Check, Claim, Statistic
from validation.replication.statistics import (
    SLIGHT,
    in_range,
    mean,
    mean_of,
    median,
    minus,
    over_curves,
    pick,
    trend,
)

RHO = "importance_spearman"
CERVICAL, COIMBRA, USA = TOP
COIMBRA_FOUR = {"Glucose", "Resistin", "HOMA", "Adiponectin"}
USA_THREE = ["Avg. Area Income", AGE, "Area Population"]
K, B = range(2, 16), range(1, 6)  # k = 1 masks nothing
LOOSEST_EPSILON = 10  # it already lets the odds on a record change 22,000-fold


def mdav(data: Any, k: Any = K) -> dict[str, Any]:
    return {"data": data, "masking": "mdav", "parameter": k}


def noise(data: Any, b: Any = B) -> dict[str, Any]:
    return {"data": data, "masking": "laplace", "parameter": b}


def under_both(data: str) -> Statistic:
    """ρ, with MDAV and noise weighing the same."""
    return lambda runs: (mean(RHO, **mdav(data))(runs) + mean(RHO, **noise(data))(runs)) / 2


def near(text: str, statistic: Statistic, printed: float, within: float) -> Check:
    return Check(text, statistic, printed - within, printed + within)


def utility_falls(text: str, where: dict[str, Any]) -> Check:
    return Check(text, over_curves(trend, "utility", **where), high=-0.5, has_floor=False)


def six_is_the_peak(runs: pd.DataFrame) -> float:
    overlap = pick(runs, **mdav(CERVICAL)).set_index("parameter")["top_overlap"].dropna()
    return float((overlap.drop(6) <= overlap[6]).mean()) if 6 in overlap else np.nan


def led_by(feature: str, **where: Any) -> Statistic:
    return mean_of(lambda leaders: leaders.split("|").count(feature), "leaders", **where)


def in_order(**where: Any) -> Statistic:
    return mean_of(lambda top: top.split("|")[:3] == USA_THREE, "top_features", **where)


CLAIMS = [
    Claim(
        11,
        2024,
        "4.3",
        "Of Cervical's top 20 features, MDAV keeps 14–18 and noise 10–14",
        [
            in_range("kept under MDAV", "top_overlap", 14, 18, times=20, **mdav(CERVICAL)),
            in_range("kept at b ≥ 2", "top_overlap", 10, 14, times=20, **noise(CERVICAL, B[1:])),
        ],
    ),
    Claim(
        12,
        2024,
        "4.3, 4.5",
        "The overlap peaks at k = 6, and k from 6 to 12 is best",
        [
            Check(
                "Cervical: share of other k that k = 6 equals or beats",
                six_is_the_peak,
                low=0.9,
                has_floor=False,
            ),
            Check(
                "all three tables: ρ at k = 6–12 minus other k",
                minus(
                    mean(RHO, **mdav(TOP, range(6, 13))),
                    mean(RHO, **mdav(TOP, (2, 3, 4, 5, 13, 14, 15))),
                ),
                low=SLIGHT,
                has_floor=False,
            ),
        ],
    ),
    Claim(
        13,
        2024,
        "4.3",
        "Dx:Cancer leads for all four targets; at k = 10, years on hormonal contraceptives do",
        [
            Check(
                "unmasked: targets led by Dx:Cancer",
                led_by("Dx:Cancer", data=CERVICAL, masking="none"),
                low=3,
            ),
            Check(
                "k = 10: targets led by years on contraceptives",
                led_by("Hormonal Contraceptives (years)", **mdav(CERVICAL, 10)),
                low=3,
            ),
        ],
    ),
    Claim(
        14,
        2024,
        "4.3",
        "Hinselmann's values stay within −0.2 to 0.4 under MDAV, and noise inflates the scale",
        [
            *(
                in_range(
                    f"{end} value at k = 3, 10, 13",
                    f"{end}_value",
                    -0.2,
                    0.4,
                    **mdav(CERVICAL, (3, 10, 13)),
                )
                for end in ("lowest", "highest")
            ),
            Check(
                "b = 2, 3: largest importance over the unmasked one",
                mean("scale_ratio", **noise(CERVICAL, (2, 3))),
                low=1.5,
            ),
        ],
    ),
    Claim(
        15,
        2024,
        "4.4",
        "Coimbra's top four are Glucose, Resistin, HOMA and Adiponectin; MDAV keeps 3, 1, 1 of "
        "them at k = 3, 10, 13, and noise 2",
        [
            Check(
                "unmasked: how many of those are in the top four",
                mean_of(
                    lambda top: len(COIMBRA_FOUR & set(top.split("|"))),
                    "top_features",
                    data=COIMBRA,
                    masking="none",
                ),
                low=3.5,
            ),
            near("kept at k = 3", mean("top_overlap", 4, **mdav(COIMBRA, 3)), 3, 0.5),
            near("kept at k = 10, 13", mean("top_overlap", 4, **mdav(COIMBRA, (10, 13))), 1, 0.5),
            near("kept at b = 2, 3", mean("top_overlap", 4, **noise(COIMBRA, (2, 3))), 2, 0.5),
        ],
    ),
    Claim(
        16,
        2024,
        "4.4",
        "Coimbra's distortion rate is 0.55–1 under MDAV, 0.8–1 under noise, and low at k = 6, 12",
        [
            in_range("under MDAV", "distortion_rate", 0.55, 1, **mdav(COIMBRA)),
            in_range("under noise", "distortion_rate", 0.8, 1, **noise(COIMBRA)),
            Check(
                "at k = 6, 12 minus other k",
                minus(
                    mean("distortion_rate", **mdav(COIMBRA, (6, 12))),
                    mean("distortion_rate", **mdav(COIMBRA, set(K) - {6, 12})),
                ),
                high=-0.05,
                has_floor=False,
            ),
        ],
    ),
    Claim(
        17,
        2024,
        "4.5",
        "On USA Housing the order income, age, population survives MDAV, and noise upsets it",
        [
            Check("k = 3, 6: share of runs in that order", in_order(**mdav(USA, (3, 6))), low=0.9),
            Check("b = 3: share of runs in that order", in_order(**noise(USA, 3)), high=0.5),
        ],
    ),
    Claim(
        18,
        2024,
        "4.5",
        "Dependence on house age stays near linear under MDAV; at b = 3 it does not, and ages "
        "span −15 to 25",
        [
            Check(
                "k = 3, 6: R² of a straight line", mean("linearity", **mdav(USA, (3, 6))), low=0.8
            ),
            Check("b = 3: R² of a straight line", mean("linearity", **noise(USA, 3)), high=0.8),
            near("b = 3: 0.1st percentile of age", mean("lowest_age", **noise(USA, 3)), -15, 5),
            near("b = 3: 99.9th percentile of age", mean("highest_age", **noise(USA, 3)), 25, 5),
        ],
    ),
    Claim(
        19,
        2024,
        "5",
        "Irregularity is about 1.25 under MDAV, and grows with b to 16 on Cervical and 11 on "
        "Coimbra",
        [
            *(
                near(
                    f"{data}: median Eq. 4 under MDAV",
                    median("irregularity", **mdav(data)),
                    1.25,
                    0.25,
                )
                for data in (USA, COIMBRA)
            ),
            *(
                Check(
                    f"{data}: trend of Eq. 4 in b",
                    over_curves(trend, "irregularity", **noise(data)),
                    low=0.5,
                    has_floor=False,
                )
                for data in (CERVICAL, COIMBRA)
            ),
            *(
                near(
                    f"{data}: Eq. 4 at b = 5", mean("irregularity", **noise(data, 5)), end, end / 4
                )
                for data, end in ((CERVICAL, 16), (COIMBRA, 11))
            ),
        ],
    ),
    Claim(
        20,
        2024,
        "5",
        "Utility falls with k, from 85.21 to 20 on Cervical and from 96.01 to 43.99 on USA "
        "Housing, and declines under noise, to 65 on USA Housing",
        [
            *(utility_falls(f"{d}: trend in k", mdav(d, range(1, 16))) for d in (CERVICAL, USA)),
            utility_falls("Coimbra: trend in k up to 7", mdav(COIMBRA, range(1, 8))),
            *(utility_falls(f"{data}: trend in b", noise(data)) for data in TOP),
            near("Cervical: k = 1", mean("utility", **mdav(CERVICAL, 1)), 85.21, 5),
            near("Cervical: k ≥ 10", mean("utility", **mdav(CERVICAL, range(10, 16))), 20, 5),
            near("USA Housing: k = 1", mean("utility", **mdav(USA, 1)), 96.01, 5),
            near("USA Housing: k ≥ 12", mean("utility", **mdav(USA, range(12, 16))), 43.99, 5),
            near("USA Housing: b = 5", mean("utility", **noise(USA, 5)), 65, 5),
        ],
    ),
    Claim(
        21,
        2024,
        "5, 6",
        "Rank correlation is highest on USA Housing, lowest on Coimbra, and 0.5–1 under MDAV",
        [
            Check(
                "ρ on USA Housing minus the next highest",
                minus(*map(under_both, (USA, CERVICAL, COIMBRA))),
                low=SLIGHT,
            ),
            Check(
                "ρ on Cervical minus Coimbra",
                minus(*map(under_both, (CERVICAL, COIMBRA))),
                low=SLIGHT,
            ),
            *(in_range(f"{data}, ρ under MDAV", RHO, 0.5, 1, **mdav(data)) for data in TOP),
        ],
    ),
    Claim(
        22,
        2024,
        "5, 6",
        "MDAV keeps explanations better than noise",
        [
            Check(
                f"{data}: ρ under MDAV minus noise",
                minus(mean(RHO, **mdav(data)), mean(RHO, **noise(data))),
                low=SLIGHT,
                has_floor=False,
            )
            for data in TOP
        ],
    ),
    Claim(
        23,
        2024,
        "2.2.2",
        "The noise gives local differential privacy",
        [
            Check(
                f"{data}: least possible ε of a record at b = {b}",
                mean("epsilon", **noise(data, b)),
                high=LOOSEST_EPSILON,
                has_floor=False,
                is_lower_bound=True,
            )
            for data in TOP
            for b in (1, 5)
        ],
    ),
]

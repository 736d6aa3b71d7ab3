"""A study of format 1 as one of format 2. What it did not measure stays empty."""

from typing import Any

import pandas as pd

from maskshap.risk.gates import MAX_INFERENCE

NOTE = (
    "This study was stored in format 1, which measured linkage with two attackers only, and no "
    "inference. Its risks may be too low. Run it again before you rely on them."
)


def from_format_1(results: pd.DataFrame, record: dict[str, Any]) -> tuple[pd.DataFrame, Any]:
    settings, data = record["settings"], record["data"]
    results = results.assign(
        # Its attackers missed that NMF leaves nearly every row linkable.
        linkage=results["linkage"].mask(results["masking"] == "nmf", 1.0),
        target_masked=settings["mask_target"] & results["information_loss"].gt(0),
        explained="probability" if settings["task"] == "classification" else "prediction",
    )
    added = {
        "measured_as": 1,
        **{role: [] for role in ("sensitive", "person", "categorical", "unstudied")},
        **dict.fromkeys(("weight", "k", "l", "t")),
        "categories": False,
        "rows": data["rows"],
        "max_inference": MAX_INFERENCE,
    }
    return results, record | {
        "settings": added | settings,
        "data": data | {"all_rows": data["rows"]},
        "notes": [*record["notes"], NOTE],
        "problems": [],
    }

"""Figures that were measured before a file was shuffled, and stored by `Assessment.as_dict`."""

from dataclasses import replace
from typing import Any

from maskshap.checks import InputError, amount, quoted, whole
from maskshap.risk.estimate import Estimate
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis, Finding

# Warnings on how the stored figures were measured, which travel with them.
OF_THE_MEASUREMENT = (
    *("large-table", "no-assignment", "sample"),
    *("barely-masked", "rare-value-survives"),
)


def with_stored(found: Assessment, stored: dict[str, Any]) -> Assessment:
    """`found`, with the stored figures for whatever could not be measured again."""
    try:
        uncounted = [name for name in found.counted if str(name) not in stored["counted"]]
        same_people = [str(name) for name in found.person] == stored["person"]
        merged = _with_inference(_with_linkage(found, stored), stored)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(
            "The record's figures are damaged.", "Pass the record as release wrote it."
        ) from None
    if uncounted:
        raise InputError(
            f"The record's linkage does not count {quoted(uncounted)}, but this audit does.",
            "Name the roles as the release did, or leave out --record.",
        )
    if not same_people:
        raise InputError(
            f"The record's figures do not count people by {quoted(found.person)}.",
            "Leave out --person, or --record.",
        )
    return merged


def _with_linkage(found: Assessment, stored: dict[str, Any]) -> Assessment:
    warnings = [each for each in found.warnings if each.code != "people-unknown"]
    warnings += [Finding(**w) for w in stored["warnings"] if w["code"] in OF_THE_MEASUREMENT]
    same_columns = len(found.counted) == len(stored["counted"])
    recount = found.person and same_columns  # only paired rows say whose they are
    smallest = whole(stored["smallest_class"], "k") if recount else found.smallest_class
    outliers = stored["outlier_linkage"]
    return replace(
        found,
        smallest_class=smallest,
        linkage=amount(stored["linkage"], "linkage"),
        attacks={name: amount(share, name) for name, share in stored["attacks"].items()},
        outlier_linkage=None if outliers is None else amount(outliers, "linkage"),
        with_kept=Risk(**stored["with_kept"]) if stored["with_kept"] else found.with_kept,
        masked_alone=Risk(**stored["masked_alone"]) if stored["masked_alone"] else None,
        unmasked=tuple(name for name in found.counted if str(name) in stored["unmasked"]),
        basis=Basis.RECORD,
        warnings=tuple(warnings),
    )


def _with_inference(found: Assessment, stored: dict[str, Any]) -> Assessment:
    if found.membership_estimate or not stored["membership_estimate"]:
        return found
    return replace(
        found,
        inferences={n: Estimate.from_dict(one) for n, one in stored["inferences"].items()},
        rare_inferences={n: Estimate.from_dict(e) for n, e in stored["rare_inferences"].items()},
        membership_estimate=Estimate.from_dict(stored["membership_estimate"]),
    )

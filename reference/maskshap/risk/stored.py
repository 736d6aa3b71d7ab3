"""Figures that were measured before a file was shuffled, and stored by `Assessment.as_dict`."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from maskshap.checks import InputError, amount, quoted, whole
from maskshap.risk.estimate import Estimate
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis, Finding


def _estimates(stored: dict[str, Any]) -> dict[str, Estimate]:
    return {name: Estimate.from_dict(each) for name, each in stored.items()}


def _findings(stored: list[dict[str, str]]) -> tuple[Finding, ...]:
    return tuple(Finding(**each) for each in stored)


READERS: dict[tuple[str, ...], Callable[[Any], Any]] = {
    ("linkage", "outlier_linkage", "closeness"): lambda share: amount(share, "a share"),
    ("smallest_class", "diversity"): lambda count: whole(count, "a count"),
    ("copies", "revealed"): lambda count: whole(count, "a count", least=0),
    ("inferences", "rare_inferences", "outlier_inferences"): _estimates,
    ("membership_estimate", "outlier_membership_estimate"): Estimate.from_dict,
    ("outlier_linkage_estimate",): Estimate.from_dict,
    ("warnings", "order_leaks"): _findings,
    ("with_kept", "masked_alone"): lambda risk: Risk(**risk),
    ("counted", "unmasked", "recoded", "kept", "sensitive", "person", "secrets"): tuple,
    ("basis",): lambda basis: Basis.SYNTHETIC if basis == Basis.SYNTHETIC else Basis.RECORD,
}


def stored_assessment(stored: dict[str, Any]) -> Assessment:
    """The assessment that `as_dict` stored. A figure that it lacks counts as not measured."""
    try:
        given = {each.name: stored.get(each.name) for each in fields(Assessment) if each.init}
        figures = {name: value for name, value in given.items() if value is not None}
        for names, read in READERS.items():
            figures |= {name: read(figures[name]) for name in names if name in figures}
        return Assessment(**figures)
    except (KeyError, TypeError, AttributeError, ValueError):
        raise InputError(
            "The record's figures are damaged.", "Pass the record as release wrote it."
        ) from None


def with_stored(found: Assessment, stored: Assessment) -> Assessment:
    """The stored figures, with those that a shuffled file still shows as they were just `found`."""
    if uncounted := [name for name in found.counted if name not in stored.counted]:
        raise InputError(
            f"The record's linkage does not count {quoted(uncounted)}, but this audit does.",
            "Name the roles as the release did, or leave out --record.",
        )
    if found.person != stored.person:
        raise InputError(
            f"The record's figures do not count people by {quoted(found.person)}.",
            "Leave out --person, or --record.",
        )
    again = ["counted", "kept", "sensitive", "diversity", "closeness", "homogeneous", "revealed"]
    if not found.person:  # only paired rows say whose they are
        again.append("smallest_class")
        stored = replace(stored, copies=max(stored.copies, found.copies))
    if found.membership_estimate and not stored.membership_estimate:  # from a control
        again += ["inferences", "rare_inferences", "membership_estimate"]
        again += ["outlier_inferences", "outlier_membership_estimate"]
    merged = replace(stored, **{name: getattr(found, name) for name in again})
    secrets = tuple(dict.fromkeys((*stored.secrets, *found.sensitive)))
    return replace(merged, secrets=secrets, outliers=stored.outliers or found.outliers)

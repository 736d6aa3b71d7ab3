"""Gather the figures of an assessment: classes, linkage, inference and membership."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from maskshap.checks import InputError
from maskshap.risk import caveats, order
from maskshap.risk.classes import RowClasses, classes_in, closeness, copies, diversities, revealed
from maskshap.risk.compared import Compared, Comparison, Flags, Remask
from maskshap.risk.control import against_control
from maskshap.risk.effort import Work
from maskshap.risk.gates import Gates, is_decided
from maskshap.risk.linkage import CLASS, Linkage, link, link_repeatedly
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Finding
from maskshap.risk.secrets import Learnt
from maskshap.risk.shadows import Shadows
from maskshap.risk.unusual import how_many, unusual_rows
from maskshap.table.coded import CodedTable
from maskshap.table.column import Kind

FEWEST_PEOPLE = 10  # for two halves that can each hide someone


def measure(
    tables: Comparison,
    gates: Gates,
    work: Work,
    everyone: CodedTable | None = None,
    remask: Remask | None = None,
    *,
    shuffled: bool = False,
) -> Assessment:
    """All the figures. Inference and membership need `everyone`, with a control, or `remask`."""
    original = tables.original
    outliers = how_many(len(np.unique(original.people)))
    known = [column.name for column in tables.counted if column.name in original.names]
    unusual = unusual_rows(original.select(known), outliers)

    classes = classes_in(tables.counted, tables)
    linkage = link(tables, tables.counted, classes, unusual, work)
    found = replace(_of_rows(tables, classes, linkage, gates), outliers=outliers)
    if tables.sensitive:
        found = _with_diversity(found, tables, classes)
    if work.effort.extras:
        found = _with_extras(found, tables, unusual, work)
    if work.effort.extras and tables.paired and not shuffled:
        found = replace(found, order_leaks=tuple(order.leaks(tables)))

    if everyone is not None:
        return _with_learnt(found, tables, against_control(tables, everyone, work))
    if remask is None:
        return found
    if CLASS not in linkage.attacks and (limit := gates.in_force().get("max_linkage")):
        estimate = link_repeatedly(tables, linkage, unusual, remask, limit, work)
        found = replace(found, outlier_linkage=estimate.value, outlier_linkage_estimate=estimate)
    shadows = Shadows(tables, unusual, found.smallest_class, remask, work)
    return _with_shadows(found, tables, shadows, gates, work)


def _of_rows(tables: Comparison, classes: RowClasses, linkage: Linkage, gates: Gates) -> Assessment:
    """The figures that need no outsiders, and the roles of the columns."""
    counted = tables.counted
    return Assessment(
        smallest_class=classes.smallest,
        linkage=linkage.share,
        attacks=linkage.attacks,
        record_risk=linkage.record_risk,
        outlier_linkage=max(linkage.of_unusual.values()),
        copies=copies(classes, counted, max(gates.k or 2, 2)),
        paired=tables.paired,
        basis=linkage.basis,
        warnings=tuple(_warnings(tables, classes, linkage)),
        records=tables.records,
        rows=tables.rows,
        suppressed=int((~classes.shown).sum()),
        counted=_names(counted),
        unmasked=_names([c for c in counted if c.varies and _is_unmasked(c, tables)]),
        recoded=_names([c for c in counted if c.is_recoded and c.is_in_original]),
        kept=_names(tables.kept),
        sensitive=_names(tables.sensitive),
        person=tables.roles.person,
        secrets=_names(tables.secrets),
    )


def _with_diversity(found: Assessment, tables: Comparison, classes: RowClasses) -> Assessment:
    secrets = tables.sensitive
    categories = [c.name for c in tables.original.columns if c.kind == Kind.CATEGORY]
    is_amount = [not (secret.nominal or secret.name in categories) for secret in secrets]
    fewest = diversities(classes, secrets)
    return replace(
        found,
        diversity=int(fewest.min()),
        homogeneous=int((fewest == 1).sum()),
        revealed=revealed(classes, secrets, is_amount),
        closeness=max(closeness(classes, secret) for secret in secrets),
    )


def _with_extras(found: Assessment, tables: Comparison, unusual: Flags, work: Work) -> Assessment:
    """k and linkage for an attacker who knows the kept columns too, or only the masked ones."""

    def risk_on(columns: Sequence[Compared]) -> Risk:
        classes = classes_in(columns, tables)
        return Risk(classes.smallest, link(tables, columns, classes, unusual, work).share)

    masked = [column for column in tables.counted if not _is_unmasked(column, tables)]
    return replace(
        found,
        with_kept=risk_on([*tables.counted, *tables.kept]) if tables.kept else None,
        masked_alone=risk_on(masked) if found.unmasked and masked else None,
    )


def _is_unmasked(column: Compared, tables: Comparison) -> bool:
    return column.is_foreseeable if tables.paired else column.has_original_values


def _names(columns: Sequence[Compared]) -> tuple[Any, ...]:
    return tuple(column.name for column in columns)


def _warnings(tables: Comparison, classes: RowClasses, linkage: Linkage) -> Iterator[Finding]:
    yield from caveats.of_values(tables)
    if tables.order_in_doubt and (CLASS not in linkage.attacks or classes.people is not None):
        yield Finding(
            "unconfirmed-order", "nothing confirms that the rows are in the original's order"
        )
    yield from linkage.warnings
    yield from caveats.of_rows(tables, classes)


def _with_shadows(
    found: Assessment, tables: Comparison, shadows: Shadows, gates: Gates, work: Work
) -> Assessment:
    """Mask halves of the people again and again, until the gates are decided."""

    def warned(code: str, sentence: str) -> Assessment:
        return replace(found, warnings=(*found.warnings, Finding(code, sentence)))

    if shadows.people.max() + 1 < FEWEST_PEOPLE:
        return warned("no-control", "there are too few people to mask half of them")
    refused, cause = 0, ""
    for _ in work.steps(range(work.effort.most_cuts), "Attacking the method"):
        try:
            shadows.cut()
        except InputError as error:  # such as a half that is too small for the setting
            refused += 1
            cause = f"half of the table could not be masked: {error.cause.rstrip('.')}"
        cuts = len(shadows.clues)
        if refused >= work.effort.cuts_to_pass and not cuts:
            break
        if cuts >= work.effort.fewest_cuts and cuts % 2 == 0:
            so_far = _with_learnt(found, tables, shadows.learnt())
            if is_decided(so_far, gates, may_pass=cuts >= work.effort.cuts_to_pass):
                break
    if len(shadows.clues) < 2:
        return warned("no-control", cause)
    if refused:
        found = warned("sample", f"inference and membership leave out {refused} runs, as {cause}")
    if len(shadows.rows) < tables.records:
        found = warned(
            "sample", f"inference and membership are from {len(shadows.rows):,} of the records"
        )
    return _with_learnt(found, tables, shadows.learnt())


def _with_learnt(
    found: Assessment, tables: Comparison, learnt: tuple[Learnt, Learnt]
) -> Assessment:
    everybody, unusual = learnt
    named = (*tables.roles.sensitive, *tables.roles.target)
    return replace(
        found,
        inferences=everybody.inferences,
        rare_inferences={n: each for n, each in everybody.inferences.items() if n not in named},
        membership_estimate=everybody.membership,
        outlier_inferences=unusual.inferences,
        outlier_membership_estimate=unusual.membership,
    )

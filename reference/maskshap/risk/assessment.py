"""`assess`: the only judge of what a released table gives away. It knows no masking by name."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, Seed
from maskshap.fast.classes import Indices
from maskshap.risk import caveats, order
from maskshap.risk.classes import Classes, classes_in, closeness, copies, diversities
from maskshap.risk.compared import Compared
from maskshap.risk.effort import FULL, Effort
from maskshap.risk.estimate import Estimate, pooled
from maskshap.risk.gates import Gates
from maskshap.risk.layout import Layout, as_frame, as_given, lay_out, people_in, withheld
from maskshap.risk.linkage import CLASS, Linkage, is_known, link, upper_bound
from maskshap.risk.nearest_row import Risk
from maskshap.risk.results import Assessment, Basis, Finding
from maskshap.risk.secrets import Learnt, learn, refuse_members
from maskshap.risk.splits import splits
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Role, Roles
from maskshap.table.describe import describe

MOST_SURVIVORS = 3  # columns whose inference is measured though nobody named them


def assess_release(
    original: CodedTable,
    released: CodedTable,
    *,
    remask: Callable[[CodedTable], CodedTable] | None,
    gates: Gates,
    paired: bool = True,
    effort: Effort = FULL,
    rng: np.random.Generator,
    progress: bool = False,
) -> Assessment:
    """Measure what `released` gives away, where `remask` is the whole masking as a black box."""
    frame = original.to_frame().assign(_row=np.arange(len(original)), _person=original.people)
    found = assess(
        frame,
        released.to_frame(),
        sensitive=original.having(Role.SENSITIVE).names,
        keep=original.having(Role.KEPT).names,
        target=original.targets,
        person=None if original.person is None else "_person",
        paired=paired,
        remask=remask and (lambda part: remask(original.take(part["_row"].to_numpy())).to_frame()),
        k=gates.k,
        columns=original.columns,
        rng=rng,
        quick=effort is not FULL,
        progress=progress,
    )
    found = replace(found, order_leaks=())
    return found if paired else replace(found, linkage=0.0, basis=Basis.SYNTHETIC)


def assess(
    original: Any,
    released: Any,
    *,
    sensitive: Any = (),
    person: Any = None,
    control: Any = None,
    target: Any = (),
    keep: Any = (),
    categorical: Any = (),
    paired: bool | None = None,
    remask: Callable[[Any], Any] | None = None,
    k: int | None = None,
    columns: Sequence[Column] | None = None,
    rng: Seed = 0,
    quick: bool = False,
    progress: bool = False,
) -> Assessment:
    """Measure what `released` gives away about the records in `original`.

    The tables are pandas, polars or Arrow frames, matched by column name, or arrays. An attacker
    is taken to know the original's value of every released column, but for these:

    - `sensitive`: secrets. They get l-diversity, t-closeness and inference.
    - `target`: gets inference. If it is unchanged, it is treated as kept.
    - `keep`: released on purpose. `with_kept` gives the figures with these too.

    The other arguments:

    - `person`: the column that says whose row each is. Classes then count people.
    - `categorical`: columns of numbers that are labels. `columns` gives all kinds, ready made.
    - `control`: records like the original's that were not masked. Inference and membership need it.
    - `remask`: a function that masks a part of `original`, in order. Without a `control`, some
      records are set aside as one and the others masked again, several times.
    - `paired`: whether row i is record i. If None, that is tested. For rows that cannot be paired,
      linkage is an upper bound.
    - `k`: a copy of a record counts if its class is smaller than this. By default it must be alone.
    - `rng` draws the samples and splits. `quick` takes smaller samples, and leaves out the figures
      that no gate uses.

    >>> found = assess([[0], [2], [4], [6]], [[1], [1], [5], [5]])
    >>> found.smallest_class, found.linkage, found.copies
    (2, 0.5, 0)
    """
    given, original = original, as_frame(original, "original")
    released = as_frame(released, "released", like=original)
    control = None if control is None else as_frame(control, "control", like=original)
    if paired is None and _is_reordered(original.index, released.index):
        paired = False
    k = 2 if k is None else max(checks.whole(k, "k"), 2)
    generator = checks.generator(rng)
    effort = Effort.quick(generator, progress) if quick else Effort(generator, progress)

    named = Roles(
        target=checks.listed(target),
        sensitive=checks.listed(sensitive),
        person=checks.listed(person),
        keep=checks.listed(keep),
        categorical=checks.listed(categorical),
    )
    roles = named.found_in(dict.fromkeys([*original.columns, *released.columns]), "either table")
    Roles(person=roles.person).found_in(original.columns, "the original")
    if columns is None:
        labels = tuple(name for name in roles.categorical if name in original.columns)
        columns = describe(original, Roles(categorical=labels))

    layout = lay_out(original, released, control, roles=roles, columns=columns, paired=paired)
    job = _Job(original, roles, columns, layout, effort, quick)
    found = job.of_rows(k)
    if control is not None:
        refuse_members([*layout.counted, *layout.kept, *layout.sensitive])
        return job.with_learnt(found, job.learn(layout, effort))
    if remask is None:
        return found
    return job.with_splits(found, lambda part: remask(as_given(part, given)))


def _is_reordered(before: "pd.Index[Any]", after: "pd.Index[Any]") -> bool:
    """Whether an index shows that rows have moved. A fresh 0, 1, 2… shows nothing."""
    fresh = after.equals(pd.RangeIndex(len(after)))
    return not fresh and not before.equals(after) and set(before) == set(after)


@dataclass
class _Job:
    original: pd.DataFrame
    roles: Roles
    columns: Sequence[Column]
    layout: Layout
    effort: Effort
    quick: bool

    def __post_init__(self) -> None:
        self.people: Indices | None = None
        self.most_rows = 1  # of one person
        if self.roles.person:
            self.people = people_in(self.original, self.roles.person)
            self.most_rows = int(np.bincount(self.people).max())
        self.survivors = [] if self.quick else caveats.survivors(self.layout)

    def of_rows(self, k: int) -> Assessment:
        """All that needs no control."""
        layout = self.layout
        classes, linkage, risk = self._attack(layout.counted)
        spreads = [diversities(classes, column) for column in layout.sensitive]
        fewest = np.min(spreads, axis=0) if spreads else None
        known = [column for column in layout.counted if self._is_unmasked(column)]
        masked = [column for column in layout.counted if not self._is_unmasked(column)]
        unmasked = [column.name for column in known if column.varies]
        with_kept = masked_alone = None
        if layout.kept and not self.quick:
            with_kept = self._attack([*layout.counted, *layout.kept])[2]
        if unmasked and masked and not self.quick:
            masked_alone = self._attack(masked)[2]
        return Assessment(
            smallest_class=risk.smallest_class,
            linkage=risk.linkage,
            attacks=linkage.attacks,
            record_risk=linkage.record_risk,
            copies=copies(classes, layout.counted, k),
            diversity=None if fewest is None else int(fewest.min()),
            closeness=max((closeness(classes, c) for c in layout.sensitive), default=None),
            homogeneous=None if fewest is None else int((fewest == 1).sum()),
            outlier_linkage=linkage.outliers,
            paired=layout.paired,
            basis=linkage.basis,
            order_leaks=self._order_leaks(),
            warnings=self._warnings(classes, linkage),
            with_kept=with_kept,
            masked_alone=masked_alone,
            records=layout.records,
            rows=layout.rows,
            suppressed=int((~classes.shown).sum()),
            counted=tuple(column.name for column in layout.counted),
            unmasked=tuple(unmasked),
            recoded=tuple(c.name for c in layout.counted if c.is_recoded and c.is_in_original),
            kept=tuple(column.name for column in layout.kept),
            sensitive=tuple(column.name for column in layout.sensitive),
            person=self.roles.person,
            secrets=tuple(column.name for column in layout.secrets),
        )

    def _attack(self, columns: Sequence[Compared]) -> tuple[Classes, Linkage, Risk]:
        layout = self.layout
        if layout.paired:
            classes = classes_in(columns, layout.rows, self.people)
            linkage = link(columns, classes, self.effort)
            return classes, linkage, Risk(classes.smallest, linkage.share)
        classes = classes_in(columns, layout.rows, None)
        linkage = upper_bound(classes, layout.records, self.most_rows)
        # Nothing says whose each row is, so a class may hold all the rows of a few people.
        return classes, linkage, Risk(math.ceil(classes.smallest / self.most_rows), linkage.share)

    def _is_unmasked(self, column: Compared) -> bool:
        return is_known(column) if self.layout.paired else column.has_original_values

    def _order_leaks(self) -> tuple[Finding, ...]:
        layout = self.layout
        if not layout.paired or self.quick:
            return ()
        masked = [column for column in layout.counted if column.is_changed or column.is_recoded]
        released = [c.name for c in (*layout.counted, *layout.kept, *layout.sensitive)]
        absent = [
            withheld(self.original, column)
            for column in self.columns
            if column.name in self.original.columns
            and column.name not in (*released, *self.roles.person)
            and column.role != Role.IDENTIFIER
        ]
        return tuple(order.leaks(masked, absent))

    def _warnings(self, classes: Classes, linkage: Linkage) -> tuple[Finding, ...]:
        layout = self.layout
        found = list(caveats.of_sensitive(layout.sensitive))
        if not self.roles.person:
            found += caveats.of_identifiers(self.original, self.columns)
        elif not layout.paired:
            sentence = f"the smallest class is a lower bound, with {self.most_rows} rows a person"
            found.append(Finding("people-unknown", sentence))
        relies_on_order = CLASS not in linkage.attacks or self.roles.person
        if layout.order == order.Order.UNCONFIRMED and relies_on_order:
            sentence = "nothing confirms that the rows are in the original's order"
            found.append(Finding("unconfirmed-order", sentence))
        found += linkage.warnings
        if not self.quick:
            found += [*caveats.of_rows(layout, classes), *caveats.of_survivors(self.survivors)]
            found += caveats.of_own_values(layout, self.people)
        return tuple(found)

    def learn(self, layout: Layout, effort: Effort) -> Learnt:
        """Inference and membership, in the whole release or in one split."""
        secrets = [column.name for column in layout.secrets]
        rare = [column.name for column, _ in self.survivors if column.name not in secrets]
        extra = [column for column in layout.counted if column.name in rare[:MOST_SURVIVORS]]
        return learn(layout.counted, [*layout.secrets, *extra], paired=layout.paired, effort=effort)

    def with_learnt(self, found: Assessment, learnt: Learnt) -> Assessment:
        # One person's rows are no independent evidence.
        rows_each = 1.0 if self.people is None else len(self.people) / (self.people.max() + 1)

        def widened(estimate: Estimate) -> Estimate:
            return replace(estimate, variance=float(estimate.variance * rows_each))

        secrets = [column.name for column in self.layout.secrets]
        each = {name: widened(estimate) for name, estimate in learnt.inferences.items()}
        return replace(
            found,
            inferences=each,
            rare_inferences={name: each[name] for name in each if name not in secrets},
            membership_estimate=widened(learnt.membership) if learnt.membership else None,
        )

    def with_splits(self, found: Assessment, remask: Callable[[pd.DataFrame], Any]) -> Assessment:
        def warned(code: str, sentence: str) -> Assessment:
            return replace(found, warnings=(*found.warnings, Finding(code, sentence)))

        people = np.arange(len(self.original)) if self.people is None else self.people
        planned = splits(people, found.smallest_class, self.effort)
        if not planned:
            return warned("no-control", "there are too few records to set some aside as a control")
        each, cause = [], ""
        for members, outsiders in self.effort.steps(planned, "Masking again"):
            part = self.original.iloc[members].reset_index(drop=True)
            try:
                masked = as_frame(remask(part), "the masked part", like=part)
            except InputError as error:  # such as a part without the one row of a rare label
                cause = f"a part of the table could not be masked: {error.cause.rstrip('.')}"
                continue
            control = self.original.iloc[outsiders]
            paired = self.layout.paired and len(masked) == len(part)
            layout = lay_out(
                part, masked, control, roles=self.roles, columns=self.columns, paired=paired
            )
            each.append(self.learn(layout, replace(self.effort, progress=False)))  # one bar only
        if not each:
            return warned("no-control", cause)
        if cause:
            missed = f"{len(planned) - len(each)} of {len(planned)} splits"
            found = warned("sample", f"inference and membership leave out {missed}, as {cause}")
        if (used := sum(map(len, planned[0]))) < len(people):
            found = warned("sample", f"inference and membership are from {used:,} of the records")
        told = [one.membership for one in each if one.membership]
        names = dict.fromkeys(name for one in each for name in one.inferences)
        inferences = {n: pooled(o.inferences[n] for o in each if n in o.inferences) for n in names}
        return self.with_learnt(found, Learnt(inferences, pooled(told) if told else None))

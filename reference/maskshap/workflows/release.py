"""The steward's verb: mask, measure, gate, and only then shuffle and hand over."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from maskshap import checks
from maskshap.checks import InputError, Seed, quoted
from maskshap.files.atomic import whole_files
from maskshap.files.bundled import BUNDLED, bundled
from maskshap.files.options import Reading
from maskshap.files.read import Table, load
from maskshap.files.write import check_output, write_frame
from maskshap.maskings.registry import one_setting
from maskshap.maskings.table import RELEASED
from maskshap.measures.loss import table_loss
from maskshap.report.exposure import describe as describe_risk
from maskshap.report.exposure import verdict
from maskshap.risk.gates import MAX_INFERENCE, MAX_LINKAGE, Gates
from maskshap.risk.results import Assessment
from maskshap.table import frames
from maskshap.table.column import Column, Role, Roles, having, names_of
from maskshap.table.describe import decisions, describe, left_out
from maskshap.workflows.attempt import Attempt, Order, advise_blocks, attempt
from maskshap.workflows.cures import what_would_pass
from maskshap.workflows.outputs import refuse_to_overwrite
from maskshap.workflows.record import Record, checksum


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """What `release` gives. `table` is None unless it `passed`. Print it to see why.

    `summary` has the figures and the verdict in words, and `notes` what was decided on the way.
    """

    table: Any
    assessment: Assessment
    passed: bool
    summary: str = ""
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:  # or `if release(...)` would always hold
        return self.passed

    def __repr__(self) -> str:
        return "\n".join([*(f"Note: {sentence}" for sentence in self.notes), self.summary])


def release(
    table: Any,
    setting: str,
    *,
    target: Any = None,
    sensitive: Any = (),
    person: Any = None,
    drop: Any = (),
    categorical: Any = (),
    k: int | None = None,
    l: int | None = None,  # noqa: E741
    t: float | None = None,
    max_linkage: float = MAX_LINKAGE,
    max_inference: float = MAX_INFERENCE,
    block_size: int | None = None,
    rng: Seed = None,
    progress: bool = False,
) -> Release:
    """Mask a frame, measure its risk and, only if every gate holds, return it with shuffled rows.

    `table` is a pandas, polars or Arrow frame, and comes back as what it was. `setting` is text
    such as "mdav:5". The other arguments are the flags of `maskshap release`; one that the command
    repeats takes a column's name or a list. Whoever knows `rng` can undo the noise and the
    shuffle, so leave it out for a real release.

    >>> from sklearn.datasets import load_diabetes
    >>> patients = load_diabetes(as_frame=True).data
    >>> release(patients, "mdav:10", rng=0).assessment.smallest_class
    10
    >>> release(patients, "gaussian:0.1", rng=0).table is None
    True
    """
    if not isinstance(setting, str):
        raise InputError(f"setting = {setting!r} is no setting.", 'Pass text such as "mdav:5".')
    frame, generator = (
        frames.to_pandas(table, "table").reset_index(drop=True),
        checks.generator(rng),
    )
    roles = Roles(
        target=checks.listed(target),
        sensitive=checks.listed(sensitive),
        person=checks.listed(person),
        drop=checks.listed(drop),
        categorical=checks.listed(categorical),
    ).found_in(frame.columns)
    gates = Gates(k, l, t, max_linkage, max_inference).with_defaults()
    order = Order(one_setting(setting), roles, gates, block_size)
    made = attempt(frame, order, generator, progress=progress)
    notes = tuple(_notes(made.columns))
    summary = _summary(frame, order, made)
    if not made.judgement.passed:
        cure = what_would_pass(frame, order, generator, progress=progress)
        return Release(None, made.assessment, False, f"{summary}\n{cure}", notes)
    shuffled = made.masked.iloc[generator.permutation(len(frame))].reset_index(drop=True)
    relabelled = [
        name
        for name, dtype in shuffled.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and dtype != frame[name].dtype
    ]
    like = frames.without(table, relabelled)  # whose dtypes would bring the hidden labels back
    return Release(frames.from_pandas(shuffled, like), made.assessment, True, summary, notes)


def release_file(
    file: str,
    out: Path,
    order: Order,
    *,
    reading: Reading,
    record: Path | None,
    force: bool,
    note: Callable[[str], object],
    say: Callable[[str], object],
) -> bool:
    """Release a file or a bundled table into `out`, and say whether it passed its gates."""
    refuse_to_overwrite(Path(file), out, "-o", force=force)
    if record is not None:
        refuse_to_overwrite(Path(file), record, "--record", force=force)
        if record.resolve() == out.resolve():
            raise InputError(f"-o and --record both name {out}.", "Give each its own file.")
    source, original_sha256 = _source(file, reading)
    frame = source.frame.reset_index(drop=True)
    roles = order.roles.found_in(frame.columns, source.name)
    order = Order(order.setting, roles, order.gates.with_defaults(), order.block_size)
    source.refuse_strays(roles.target)
    columns = describe(frame, roles)
    dialect = check_output(out, source, names_of(having(columns, *RELEASED)))
    for sentence in [*source.notes, *_notes(columns)]:
        note(sentence)
    advise_blocks(order.setting, order.block_size, len(frame), note)

    rng = checks.generator(None)  # a known seed would undo the noise and the shuffle
    try:
        # The files are opened first, so that a bad path costs no masking.
        with whole_files([out, record] if record else [out]) as [draft, *archives]:
            made = attempt(frame, order, rng, progress=True)
            if not made.judgement.passed:
                raise _GateFailed
            shuffle = rng.permutation(len(frame))
            write_frame(
                draft, source, made.masked, dialect, untouched=roles.sensitive, order=shuffle
            )
            draft.flush()
            summary = _summary(frame, order, made)
            checksums = original_sha256, checksum(Path(draft.name))
            for archive in archives:
                archive.write(_record(checksums, order, reading, made).as_json().encode())
    except _GateFailed:
        say(f"{_summary(frame, order, made)}\nNothing was written.")
        say(what_would_pass(frame, order, rng, progress=True))
        return False
    say(f"{summary}\nWrote {out}, masked with {order.setting}, with its rows in random order.")
    return True


class _GateFailed(Exception):
    """Leaves the block that writes, so that its drafts are thrown away."""


def _source(file: str, reading: Reading) -> tuple[Table, str]:
    """The table, and the checksum of its file."""
    if file not in BUNDLED:
        table = load(Path(file), reading)
        return table, checksum(Path(file))
    if flags := reading.flags():
        raise InputError(f"{flags[0]} has no effect on {file}. Leave it out.")
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{file}.csv"
        bundled(file).to_csv(path, index=False, lineterminator="\n")
        return load(path, reading), checksum(path)


def _notes(columns: list[Column]) -> list[str]:
    """What becomes of each column that the user did not name."""
    cure = "--categorical masks such a column as labels."
    sentences = [f"{sentence} {cure}" for sentence in left_out(having(columns, Role.IDENTIFIER))]
    if person := names_of(having(columns, Role.PERSON)):
        sentences.append(f"Left out as the person: {quoted(person)}.")
    return sentences + decisions(having(columns, *RELEASED, Role.IDENTIFIER))


def _summary(frame: pd.DataFrame, order: Order, made: Attempt) -> str:
    loss = table_loss(frame, made.masked, having(made.columns, Role.QUASI, Role.TARGET))
    figures = describe_risk(made.assessment, loss)
    lines = [figures, *_emptied(frame, made.masked), *order.setting.caveats]
    return "\n".join([*lines, "", verdict(made.judgement)])


def _emptied(frame: pd.DataFrame, masked: pd.DataFrame) -> list[str]:
    """A group with one gap has a gap in every row, which can cost a sparse column all it had."""
    counts = [
        f'{lost:,} of {frame[name].count():,} in "{name}"'
        for name, cells in masked.items()
        if (lost := int((cells.isna() & frame[name].notna()).sum()))
    ]
    return [f"Masking emptied cells that had a value: {', '.join(counts)}."] if counts else []


def _record(checksums: tuple[str, str], order: Order, reading: Reading, made: Attempt) -> Record:
    doubts = [finding.sentence for finding in made.judgement.caveats]
    return Record(
        *checksums,
        setting=str(order.setting),
        block_size=order.block_size,
        roles={flag: list(names) for flag, names in asdict(order.roles).items()},
        columns=[{"name": c.name, "kind": c.kind, "role": c.role} for c in made.columns],
        reading=reading.flags(),
        gates=asdict(order.gates),
        assessment=made.assessment.as_dict(),
        caveats=[*order.setting.caveats, *doubts],
    )

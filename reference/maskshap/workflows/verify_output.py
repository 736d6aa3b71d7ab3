"""`verify_output`: from a user's files and frames to one case and its answer."""

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd

from maskshap import checks
from maskshap.checks import Floats, InputError, quoted
from maskshap.conformance.in_hand import array_inputs, checked, judge_in_hand
from maskshap.conformance.law import FLOAT32, FLOAT64, Case
from maskshap.conformance.operation import Operation
from maskshap.conformance.operations import find_operation
from maskshap.conformance.runner import binding_levels
from maskshap.conformance.verdict import Verdict
from maskshap.files.options import Reading
from maskshap.files.read import read_table
from maskshap.table import frames
from maskshap.table.coded import CodedTable
from maskshap.table.column import Column, Kind, Roles
from maskshap.table.dates import SECONDS
from maskshap.table.describe import describe, holds_numbers
from maskshap.table.every_column import every_column, is_mixed
from maskshap.workflows.model_file import read_model


def verify_output(
    operation: str,
    output: Any,
    *,
    columns: Iterable[str] = (),
    float32: bool = False,
    require: Iterable[str] = (),
    reading: Reading | None = None,
    **inputs: Any,
) -> Verdict:
    """Judge an answer that you already have. Laws that need a second call are not judged.

    `output` and the operation's `inputs` are numbers, arrays, frames or the paths of tables.
    A frame's columns are decided as the maskings decide them, and a `CodedTable` keeps its own.
    `model` is the path of XGBoost's JSON, LightGBM's text or the protocol's JSON; never a pickle.

    - `columns` names the columns to take from each table that has them.
    - `float32` declares that the answer has only that precision, as XGBoost's always has.
    - `require` names further levels that must hold, such as "convention".
    - `reading` holds the command's flags for reading files. In Python, use `read_table`.

    >>> verify_output("mdav", [[0.5], [0.5], [8], [9]], data=[[0], [1], [8], [9]], k=2).failed[0]
    'microaggregation.k-anonymity'
    """
    op, levels, notes = find_operation(operation), binding_levels(require), list[str]()
    if all(law.calls_code for law in op.laws):
        raise checks.InputError(
            f"One answer cannot show whether {op.name} is private.",
            "Give the code itself, with --python or as a command.",
        )
    given = {
        checks.find(name, op.inputs, "input", f" of {op.name}"): v for name, v in inputs.items()
    }
    given["output"], arrays = output, array_inputs(op)
    decided = {name: v.columns for name, v in given.items() if isinstance(v, CodedTable)}
    for name in given.keys() & {*arrays, "output"}:
        given[name] = opened(given[name], reading or Reading(), notes.append)
    model = read_model(given["model"]) if "model" in given else None
    if model:
        given["model"], float32 = model.model, float32 or model.float32
    wanted = checks.listed(columns) or fitted_columns(
        given.get("data"), model.names if model else ()
    )
    given |= matched(given, [name for name in arrays if arrays[name] == 2], wanted, notes.append)

    tables: dict[str, CodedTable] = {}
    for names in op.labelled:
        tables |= coded(op, names, given, decided.get(names[0], ()))
    if "scales" in op.inputs and "scales" not in given and "data" in tables:
        given["scales"] = scales = tables["data"].scales.tolist()
        notes.append(f"The scales are taken to be {scales}: 0 is numeric, 1 ordinal and 2 nominal.")
    if given.get("ordered") and "sensitive" in tables and tables["sensitive"].columns[0].is_nominal:
        raise InputError("The sensitive labels have no order.", "Give numbers, or ordered=false.")
    given |= {name: table.values for name, table in tables.items()}

    inputs = checked(op, given)
    if model:
        inputs |= {name: model.seen(inputs[name]) for name in arrays}
    rounding = date_rounding(tables["data"]) if op.makes_groups and "data" in tables else 0.0
    case = Case(inputs, "your answer", precision=FLOAT32 if float32 else FLOAT64, rounding=rounding)
    output = laid_out(given["output"], op, case, notes.append)
    return judge_in_hand(op, case, output, levels, notes)


def opened(value: Any, reading: Reading, note: Callable[[str], None]) -> Any:
    """A file, a frame or a `CodedTable` as a pandas frame, and anything else as it is."""
    if isinstance(value, str | os.PathLike):
        table = read_table(value, **asdict(reading))
        for sentence in table.attrs["notes"]:
            note(f"{table.attrs['source']}: {sentence}")
        return table
    if isinstance(value, pd.Series | CodedTable):
        return value.to_frame()
    return frames.to_pandas(value) if frames.is_frame(value) else value


def fitted_columns(data: Any, features: Sequence[str]) -> Sequence[str]:
    """The booster's columns, if the table has them all. LightGBM writes _ for a space."""
    names = {str(name).replace(" ", "_"): name for name in checks.column_names(data) or ()}
    found = [names.get(feature.replace(" ", "_")) for feature in features]
    return () if None in found else [name for name in found if name is not None]


def matched(
    given: dict[str, Any], tables: list[str], wanted: Sequence[str], note: Callable[[str], None]
) -> dict[str, Any]:
    """The frames among the tables and the output, with the first table's columns in its order."""
    found = {n: given[n] for n in [*tables, "output"] if isinstance(given.get(n), pd.DataFrame)}
    if not tables or tables[0] not in found:
        if wanted:
            raise InputError(
                "The table's columns have no names.", "Leave out the choice of columns."
            )
        return {}
    first = found[tables[0]].columns
    names = [checks.find(name, first, "column", f" in {tables[0]}") for name in wanted] or list(
        first
    )
    for name, frame in found.items():
        if frame.columns.is_unique and set(names) <= set(frame.columns):
            if others := [column for column in frame.columns if column not in names]:
                note(f"Not judged, in {name}: {quoted(others)}.")
            found[name] = frame[names]
        elif set(names) & set(frame.columns):
            lacking = [column for column in names if column not in frame.columns]
            raise InputError(
                f"{name} lacks {quoted(lacking)}."
                if lacking
                else f"{name} repeats a column's name.",
                "Name the columns to judge, with --column or columns=.",
            )
        else:
            note(f"The columns of {name} have other names, and are taken in their order.")
    return found


def coded(
    op: Operation, names: tuple[str, ...], given: dict[str, Any], decided: Sequence[Column]
) -> dict[str, CodedTable]:
    """The tables with these names, each coded by the columns of the first.

    What cannot be coded is left out, and gets its message when it is checked or judged.
    """
    tables: dict[str, CodedTable] = {}
    for name in (name for name in names if name in given):
        try:
            frame = pd.DataFrame(given[name])
            if tables:
                first = tables[names[0]]
                tables[name] = CodedTable.of_columns(
                    frame.set_axis(first.names, axis=1), first.columns
                )
            else:
                tables[name] = CodedTable.of_columns(frame, columns_of(op, frame, given, decided))
        except (ValueError, TypeError):
            break
    return tables


def columns_of(
    op: Operation, frame: pd.DataFrame, given: dict[str, Any], decided: Sequence[Column]
) -> Sequence[Column]:
    """What each column is: as its `CodedTable` has it, or as the public maskings take it."""
    if decided:
        return [next(c for c in decided if c.name == name) for name in frame.columns]
    if "scales" in op.inputs and not is_mixed(frame):
        return every_column(frame).columns
    columns = describe(frame, Roles(keep=tuple(frame.columns)))
    if "scales" in given or given.get("ordered"):  # the user says what numbers mean, not their name
        return [
            replace(c, kind=Kind.NUMBER) if holds_numbers(frame[c.name]) else c for c in columns
        ]
    return columns


def date_rounding(table: CodedTable) -> Floats:
    """For each column, how far a value can move when it is written as a date. For others, 0."""
    rounding = np.zeros(len(table.columns))
    for j, column in enumerate(table.columns):
        if column.kind == Kind.DATE:
            half_days = table.values[0, j] + np.arange(-366, 366, 0.5)[:, None]
            probe = table.select([column.name]).with_values(half_days)
            written = CodedTable.of_columns(probe.to_frame(), probe.columns).values
            rounding[j] = 0.5 / SECONDS + (0 if column.has_time else abs(written - half_days).max())
    return rounding


def laid_out(output: Any, op: Operation, case: Case, note: Callable[[str], None]) -> Any:
    """The output as the protocol has it, if it is in a layout that files or boosters use."""
    cells = output.to_numpy() if isinstance(output, pd.DataFrame) else output
    shape = op.output.shape(case)
    if not isinstance(cells, np.ndarray) or cells.shape == shape:
        return cells
    if len(shape) == 1 and cells.shape in [(1, *shape), (*shape, 1)]:
        return cells.ravel()
    if "model" not in op.inputs:
        return cells
    # A booster puts the class before the features, and the base value after them.
    (rows, features), classes = case.data.shape, case.model.class_axis
    axes = len(shape) - 1 - len(classes)
    for width in (features, features + 1):
        theirs = (rows, *classes, *[width] * axes)
        if cells.shape in [theirs, (rows, math.prod(theirs[1:]))]:
            if width > features:
                note("The last column of the values is taken for the base value, and not judged.")
            values = cells.reshape(theirs)
            for axis in range(-axes, 0):
                values = values.take(range(features), axis)
            return np.moveaxis(values, 1, -1) if classes else values
    return cells

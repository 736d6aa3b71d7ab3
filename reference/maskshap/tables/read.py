"""From a file to a table."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    missing: Iterable[str] = (),
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx file."""
    marks, skipped = ["?", "***", *missing], header - 1 if header else 0
    if Path(path).suffix == ".xlsx":
        frame = pd.read_excel(path, sheet_name=sheet or 0, na_values=marks, skiprows=skipped)
    else:
        with Path(path).open(encoding=encoding or "utf-8-sig") as file:
            separator = separator or max(",;\t", key=file.readline().count)
            file.seek(0)
            frame = pd.read_csv(
                file,
                sep=separator,
                decimal=decimal or ("," if separator == ";" else "."),
                na_values=marks,
                skiprows=skipped,
                float_precision="round_trip",
            )
    frame = frame.drop(columns="Unnamed: 0", errors="ignore").rename(columns=str.strip)
    frame.attrs.update(notes=[], source=Path(path).name)
    return frame

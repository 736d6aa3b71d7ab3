"""Dates, whether a table holds them as dates or as text."""

from datetime import datetime
from typing import Any, TypeAlias

import pandas as pd

Series: TypeAlias = "pd.Series[Any]"

DAYS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"),
)
TIMES = ("", " %H:%M:%S", " %H:%M", "T%H:%M:%S", "T%H:%M:%SZ")
FORMATS = tuple(day + time for day in DAYS for time in TIMES)


def formats_of(values: Series) -> list[str | None]:
    """The formats that read all these values as dates. None stands for dates that are not text.

    >>> formats_of(pd.Series(["05/11/2024", "25/12/2024"])), formats_of(pd.Series(["05/11/2024"]))
    (['%d/%m/%Y'], ['%d/%m/%Y', '%m/%d/%Y'])
    """
    held = pd.api.types.infer_dtype(values)
    if values.dtype.kind == "M" or held in ("date", "datetime"):
        return [None]
    if held != "string" or values.empty or not any(map(str.isdigit, values.iloc[0])):
        return []
    likely = [spelling for spelling in FORMATS if _reads_one(values.iloc[0], spelling)]
    return [spelling for spelling in likely if _reads(values, spelling)]


def parsed(cells: Series, spelling: str | None) -> Series:
    """The cells as times on the clock of their own zone. One that is no date becomes a gap."""
    moments = pd.to_datetime(cells, format=spelling, errors="coerce")
    return moments.dt.tz_localize(None)


def has_time(values: Series, spelling: str | None) -> bool:
    moments = parsed(values, spelling).dropna()
    return bool((moments != moments.dt.normalize()).any())


def _reads_one(text: str, spelling: str) -> bool:
    """Far quicker than pandas, for a first look at each of the formats."""
    try:
        datetime.strptime(text, spelling)
    except ValueError:
        return False
    return True


def _reads(values: Series, spelling: str) -> bool:
    return bool(parsed(values, spelling).notna().all())

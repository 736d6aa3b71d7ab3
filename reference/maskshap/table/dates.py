"""The one grammar of dates: which columns hold them, their cells as days since 1970, and back.

A date may be a timestamp, a period, a Python object, text, or digits such as 20191230. Days are
counted on the clock of the column's time zone. If its cells have several, that is the commonest.
"""

import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, tzinfo
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maskshap.checks import Floats
from maskshap.table.column import Column, Kind
from maskshap.table.numerals import JOINT

Series: TypeAlias = "pd.Series[Any]"
Moments: TypeAlias = NDArray[np.datetime64]

EPOCH, DAY = np.datetime64("1970-01-01", "s"), np.timedelta64(1, "D")
SECONDS = 86_400  # in a day
FIRST_DAY, LAST_DAY = -719_162, 2_932_896  # 0001-01-01 and 9999-12-31

DAY_FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"),
)
TIME = re.compile(
    r"(?P<start>T|,? )\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?"
    r"((?P<space> ?)(?P<offset>Z|UTC|[-+]\d\d(:?\d\d)?))?$"
)
ZEROS = str.maketrans("123456789", "000000000")

# Digits can be amounts that look like dates by chance. So each format needs a column that is named
# like a date, or one with this many different values.
MONTHS = "%Y%m"
DIGIT_FORMATS = {"%Y%m%d": 3, "%Y%m%d%H%M%S": 3, MONTHS: 13}
DATE_NAME = re.compile(
    r"date|datum|fecha|birth|\b(day|month|period|time|dob|dt|born|yyyymm(dd)?)\b"
)
DATE_DIGITS = r"(18|19|20|21)\d\d(0[1-9]|1[0-2])\d*|99991231(235959|000000)?"


def as_dates(column: Column, values: Series, words: str) -> Column | None:
    """The column as dates, or None if it holds none. `words` is its name, in lower case.

    Dates that cannot be read safely keep the column's kind, and get a `doubt` that says why.
    """
    if values.empty:
        return None
    if _holds_timestamps(values):
        column = replace(column, zone=_commonest_zone(values))
        return _dated(column, _moments(values, column))
    first = str(values.iloc[0]).strip()
    if re.fullmatch(r"\d+(\.0)?", first):
        return _of_digits(column, values, words)
    if re.search(r"\d{4}", first) and pd.api.types.infer_dtype(values) == "string":
        return _of_text(column, values, first)
    return None


def days(cells: Series, column: Column) -> Floats:
    """Cells as days since 1970 on the column's clock, however they are spelt. Others are NaN.

    >>> from maskshap.table.describe import describe
    >>> [born] = describe(pd.DataFrame({"born": ["13/01/1970", "14/01/1970"]}))
    >>> days(pd.Series(["02/01/1970", "*"]), born), days(pd.Series([19700103]), born)
    (array([ 1., nan]), array([2.]))
    """
    codes, distinct = pd.factorize(cells)
    moments = _moments(pd.Series(distinct), column)
    return np.asarray(np.append((moments - EPOCH) / DAY, np.nan)[codes])  # a missing code is −1


def cells_of(x: Floats, column: Column) -> Series:
    """Days since 1970 as the column's own kind of cell, to the nearest day or second."""
    x = np.clip(x, FIRST_DAY, LAST_DAY + (1 - 1 / SECONDS if column.has_time else 0))
    seconds = np.round(x * SECONDS) if column.has_time else np.round(x) * SECONDS
    moments = pd.Series(EPOCH + seconds.astype("timedelta64[s]"))
    if isinstance(column.dtype, pd.PeriodDtype):
        return _nearest_periods(moments, column.dtype.freq)
    if column.date_format == MONTHS:
        moments = _nearest_periods(moments, "M").dt.start_time
    if column.date_format:
        return _spelt(moments, column)
    if column.zone:
        # A clock skips an hour in spring, and shows one twice in autumn.
        summer = np.ones(len(moments), bool)
        moments = moments.dt.tz_localize(column.zone, ambiguous=summer, nonexistent="shift_forward")
    if column.dtype == object and column.objects == "date" and not column.has_time:
        return moments.dt.date
    return moments.astype(column.dtype)


def in_public_form(column: Column, *, has_time: bool = False) -> Column:
    """A column of dates in a form that no record decided, for a private release: ISO 8601.

    A dtype is public, and so are digits in a column of numbers. Apply this before coding.
    """
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.PeriodDtype):
        return replace(column, has_time=has_time)
    spelling = column.date_format and "%Y-%m-%d" + (" %H:%M:%S" if has_time else "")
    return replace(column, date_format=spelling, has_time=has_time, zone=None)


def _dated(column: Column, moments: Moments) -> Column:
    has_time = (moments != moments.astype("datetime64[D]")).any()
    return replace(column, kind=Kind.DATE, has_time=bool(has_time))


def _holds_timestamps(values: Series) -> bool:
    if values.dtype.kind == "M" or isinstance(values.dtype, pd.PeriodDtype):
        return True
    return values.dtype == object and pd.api.types.infer_dtype(values) in ("date", "datetime")


def _texts(values: Series) -> Series:
    if pd.api.types.infer_dtype(values) == "string":
        return values.astype(object).str.strip()
    return values.astype(str).astype(object).str.removesuffix(".0")


def _of_text(column: Column, values: Series, first: str) -> Column | None:
    """Text as dates, if one format of the day reads every cell."""
    likely = [day for day in DAY_FORMATS if _starts_with(first, day)]
    if not likely:
        return None
    texts = _texts(values)
    time, zone = _time_to_write(texts)
    distinct = texts.drop_duplicates()
    readings = {day: _parse(distinct, day, zone) for day in likely}
    formats = [day for day in likely if not np.isnat(readings[day]).any()]
    if not formats:
        return None
    if len(formats) > 1 and "%m" in formats[0]:  # "May" fits two formats, but has one meaning
        doubt = "holds dates that may be day first or month first. Write them as 2024-11-05."
        return replace(column, doubt=doubt)
    return _dated(replace(column, date_format=formats[0] + time, zone=zone), readings[formats[0]])


def _starts_with(text: str, day_format: str) -> bool:
    try:
        datetime.strptime(TIME.sub("", text), day_format)
    except ValueError:
        return False
    return True


def _of_digits(column: Column, values: Series, words: str) -> Column | None:
    """Whole numbers such as 20191230 as dates, if nearly all of them are dates."""
    sample = values.to_numpy()[:: len(values) // 10 + 1].tolist()
    if not any(re.match(DATE_DIGITS, str(value)) for value in sample):  # as with most numbers
        return None
    distinct = _texts(values.drop_duplicates())
    for spelling, enough in DIGIT_FORMATS.items():
        moments = _parse(distinct, spelling, None)
        is_date = ~np.isnat(moments)
        if is_date.mean() < 0.8 or not (is_date.sum() >= enough or DATE_NAME.search(words)):
            continue
        if is_date.all():
            return _dated(replace(column, date_format=spelling), moments)
        good, bad = distinct[is_date].iloc[0], distinct[~is_date].iloc[0]
        doubt = f"holds dates such as {good}, but {bad} is none. Correct it, or make it missing."
        return replace(column, doubt=doubt)
    return None


def _commonest_zone(values: Series) -> tzinfo | None:
    if values.dtype != object:
        return None if isinstance(values.dtype, pd.PeriodDtype) else pd.DatetimeIndex(values).tz
    # Counted by name, since not every library's zones can be hashed.
    zones = [cell.tzinfo for cell in values if getattr(cell, "tzinfo", None)]
    commonest = Counter(map(str, zones)).most_common(1)
    return next((zone for zone in zones if str(zone) == commonest[0][0]), None)


def _time_to_write(texts: Series) -> tuple[str, tzinfo | None]:
    """The format of the most exact time of day in these cells, with their commonest offset."""
    times = [time for time in map(TIME.search, _shapes(texts)[1]) if time]
    if not times:
        return "", None
    fullest = max(times, key=lambda time: len(time["seconds"] or ""))
    spelling = _time_format(fullest, fraction=fullest["fraction"] or "")
    if not any(time["offset"] for time in times):
        return spelling, None
    found = filter(None, map(TIME.search, texts.tolist()))
    offsets = Counter(time["space"] + time["offset"] for time in found if time["offset"])
    [(offset, _)] = offsets.most_common(1)
    midnight = pd.to_datetime([f"2000-01-01 00:00{offset}"], errors="coerce")
    return spelling + offset, midnight.tz


def _time_format(time: re.Match[str], fraction: str) -> str:
    hour, half = ("%I", time["half"][:-2] + "%p") if time["half"] else ("%H", "")
    return f"{time['start']}{hour}:%M{':%S' if time['seconds'] else ''}{fraction}{half}"


def _moments(values: Series, column: Column) -> Moments:
    """Values of any type as times on the column's clock, or NaT where one is no date."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    if values.dtype.kind == "M":
        return _on_clock(pd.DatetimeIndex(values), column.zone)
    if values.empty or _holds_timestamps(values):
        return np.array([_naive(cell, column.zone) for cell in values], "datetime64[s]")
    # The column's own format is tried first, so that it settles 05/11/2024.
    own = column.date_format or ""
    formats = sorted((*DAY_FORMATS, *DIGIT_FORMATS), key=lambda day: not own.startswith(day))
    texts = _texts(values)
    readings = []
    for day_format in formats:
        readings.append(_parse(texts, day_format, column.zone))
        if not np.isnat(readings[-1]).any():
            break
    return min(readings, key=lambda moments: np.isnat(moments).sum())


def _naive(cell: date, zone: tzinfo | None) -> date:
    if isinstance(cell, datetime) and cell.tzinfo:
        return cell.astimezone(zone or UTC).replace(tzinfo=None)
    return cell


def _on_clock(moments: pd.DatetimeIndex, zone: tzinfo | None) -> Moments:
    if moments.tz:
        moments = moments.tz_convert(zone or UTC).tz_localize(None)
    return moments.to_numpy("datetime64[s]")


def _parse(texts: Series, day_format: str, zone: tzinfo | None) -> Moments:
    """Text as times. Each cell may have its own time format, such as none at all for midnight."""
    if day_format in DIGIT_FORMATS:
        width = len(date(2000, 1, 1).strftime(day_format))
        texts = texts.where(texts.str.fullmatch(DATE_DIGITS) & (texts.str.len() == width), "")
    codes, shapes = _shapes(texts)
    formats = np.array([day_format + _time_to_read(shape) for shape in shapes], object)
    moments = np.empty(len(texts), "datetime64[s]")
    for spelling in set(formats):
        rows = (formats == spelling)[codes]
        has_offset = spelling.endswith("%z")
        chosen = texts[rows]
        if has_offset:  # databases write UTC for Z, and +02 for +02:00
            chosen = chosen.replace({"UTC$": "Z", r"([-+]\d\d)$": r"\1:00"}, regex=True)
        parsed = pd.to_datetime(chosen, format=spelling, errors="coerce", utc=has_offset)
        moments[rows] = _on_clock(pd.DatetimeIndex(parsed), zone)
    return moments


def _shapes(texts: Series) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """The few shapes that the cells have once each digit is 0, and which one each cell has."""
    joined = JOINT.join([text.replace(JOINT, " ") for text in texts.tolist()])
    return pd.factorize(np.array(joined.translate(ZEROS).split(JOINT), object))


def _time_to_read(shape: str) -> str:
    if not (time := TIME.search(shape)):
        return ""
    offset = time["space"] + "%z" if time["offset"] else ""
    return _time_format(time, fraction=".%f" if time["fraction"] else "") + offset


def _nearest_periods(moments: Series, length: Any) -> Series:
    """The periods, such as months, whose starts are nearest."""
    periods: Series = moments.dt.to_period(length)
    since, until = moments - periods.dt.start_time, (periods + 1).dt.start_time - moments
    return periods.where(since <= until, periods + 1)


def _spelt(moments: Series, column: Column) -> Series:
    """Times in the column's format: as text, or as numbers if it held digits as numbers."""
    spelling = column.date_format or ""
    texts = moments.dt.strftime(spelling).astype(object)
    for row in moments.index[moments.dt.year < 1000]:  # which strftime does not pad everywhere
        moment = moments[row]
        texts[row] = moment.strftime(spelling.replace("%Y", f"{moment.year:04}"))
    if column.dtype.kind == "O" and column.objects == "string":
        return texts.astype(column.dtype)
    numbers = texts.astype("string").astype("Int64")
    holds_no_gaps = isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu"
    return numbers if holds_no_gaps and numbers.hasnans else numbers.astype(column.dtype)

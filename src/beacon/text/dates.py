"""Parse dates without guessing between day-first and month-first."""

import re
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING

from beacon.errors import BeaconError

if TYPE_CHECKING:
    import pandas as pd

_REMEDY = "Write dates as YYYY-MM-DD."
_NUMERIC = re.compile(r"(\d\d?)[\s./-]+\d\d?[\s./-]+\d\d")
_DEFAULT_START = datetime(1, 1, 1)
_DEFAULT_END = datetime(1, 12, 31)
_SERIAL_DAY = re.compile(r"[345]\d{4}")
_SERIAL_EPOCH = datetime(1899, 12, 30)
_MAX_DATE_LENGTH = 60


def parse_dates(values: pd.Series) -> pd.Series:
    """Parse a column of dates, inferring one day and month order for all of them.

    Args:
        values: Dates or their texts. A month or a year stands for its first day.

    Returns:
        A datetime64 series with the same index and name, NaT where a value is empty.

    Raises:
        BeaconError: If a value is not a date, or the order is ambiguous or inconsistent.
    """
    import pandas as pd

    texts = values.astype("string").fillna("").str.strip().str.replace(r"\.0$", "", regex=True)
    candidates = {text: _parse_both_orders(text) for text in texts.unique() if text}
    is_month_first = _infer_month_first(candidates)
    parsed = [candidates[text][is_month_first] if text else None for text in texts.tolist()]
    return pd.Series(parsed, index=values.index, name=values.name, dtype="datetime64[us]")


@lru_cache(maxsize=16_384)
def format_iso_date(text: str) -> str:
    """Return `text` as YYYY-MM-DD, or "" if it is not a date or its order is ambiguous."""
    dates = [date for date in set(_parse_both_orders(text)) if date] if text else []
    return dates[0].date().isoformat() if len(dates) == 1 else ""


def detect_day_first(text: str) -> bool | None:
    """Return whether `text` can only be day-first (True) or month-first (False); else None."""
    if not _NUMERIC.match(text):
        return None
    by_day, by_month = (parse_date_range(text, day_first) for day_first in (True, False))
    return None if bool(by_day) == bool(by_month) else bool(by_day)


@lru_cache(maxsize=16_384)
def parse_date_range(text: str, day_first: bool) -> tuple[datetime, datetime] | None:
    """Return the first and last instant that `text` may mean, or None if it is not a date.

    Args:
        text: A year, a month, a day, a time, or a spreadsheet's serial number of a day.
        day_first: Whether a date such as 04/11/1999 starts with the day.
    """
    if _SERIAL_DAY.fullmatch(text):
        text = (_SERIAL_EPOCH + timedelta(days=int(text))).date().isoformat()
    start = _parse_both_orders(text)[not day_first] if text else None
    if start is None:
        return None
    if start.time() != time.min:
        return start, start
    end = _parse_date(text, day_first and bool(_NUMERIC.match(text)), _DEFAULT_END) or start
    return start, datetime.combine(end.date(), time.max)


def _parse_both_orders(text: str) -> tuple[datetime | None, datetime | None]:
    """Parse `text` day-first and month-first. Only numeric dates such as 04/11/1999 differ."""
    if numeric := _NUMERIC.match(text):
        first, by_day, by_month = int(numeric[1]), _parse_date(text, True), _parse_date(text, False)
        # dateutil falls back to the other order if the requested one is impossible.
        return (
            by_day if by_day and by_day.day == first else None,
            by_month if by_month and by_month.month == first else None,
        )
    date = _parse_date(text, False)
    return date, date


def _parse_date(text: str, day_first: bool, default: datetime = _DEFAULT_START) -> datetime | None:
    try:
        try:
            date = datetime.fromisoformat(text)
        except ValueError:
            from dateutil.parser import parse

            if len(text) > _MAX_DATE_LENGTH or (text.isdigit() and len(text) != 4):
                return None  # a bare number may be a spreadsheet's serial day
            date = parse(text, default=default, dayfirst=day_first, ignoretz=True)
        date = date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    except ValueError, ArithmeticError:
        return None
    return date if date.year >= 1000 else None


def _infer_month_first(candidates: dict[str, tuple[datetime | None, datetime | None]]) -> bool:
    for text, dates in candidates.items():
        if not any(dates):
            raise BeaconError(f"Cannot read the date {text[:_MAX_DATE_LENGTH]!r}. {_REMEDY}")
    day_first = next((text for text, dates in candidates.items() if not dates[1]), None)
    month_first = next((text for text, dates in candidates.items() if not dates[0]), None)
    if day_first and month_first:
        raise BeaconError(
            f"The date {day_first!r} is day-first but {month_first!r} is month-first. {_REMEDY}"
        )
    ambiguous = next((text for text, dates in candidates.items() if dates[0] != dates[1]), None)
    if ambiguous and not (day_first or month_first):
        raise BeaconError(f"The date {ambiguous!r} could be day-first or month-first. {_REMEDY}")
    return bool(month_first)

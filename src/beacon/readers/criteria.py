"""The output format of `beacon criteria` and `beacon.read_criteria`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from beacon.errors import BeaconError
from beacon.readers.formats import Input, read_rows
from beacon.readers.options import Row

if TYPE_CHECKING:
    import pandas as pd


def add_criteria_columns(row: Row) -> Row:
    """Return `row` with `trial_id`, `condition`, `section` and `text` first, added if missing."""
    result = {"trial_id": "", "condition": "", "section": "", "text": ""} | row
    result["section"] = result["section"] or "unknown"
    return result


def read_criteria(
    path: Input | Sequence[Input],
    *,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
    details: bool = False,
) -> pd.DataFrame:
    """Read trials into one row per criterion.

    Args:
        path: A file, a directory, a glob or a DataFrame, or a list of these.
        encoding: Of text files; UTF-8 by default.
        columns: Maps a role, such as "criteria", to a column or a dotted path of an unusual name.
        details: Add `title`, `status`, `phase`, `min_age`, `max_age`, `sex`, `url`, `updated`,
            and `record`, a number that identifies the trial even if it has no id.

    Returns:
        The columns `trial_id`, `condition`, `section` and `text`, then a table's other columns.

    Raises:
        BeaconError: If an input cannot be read, or its trials cannot be assembled.
    """
    import pandas as pd

    inputs = list_inputs(path)
    rows = read_rows(*inputs, encoding=encoding, columns=columns, keep_names=True, details=details)
    return pd.DataFrame(map(add_criteria_columns, rows))


def list_inputs(value: Any) -> list[Input]:
    """Return the items of `value` if it is a list, tuple or iterator, or else `[value]`.

    Raises:
        BeaconError: If `value` is an empty collection.
    """
    inputs = list(value) if isinstance(value, list | tuple | Iterator) else [value]
    if not inputs:
        raise BeaconError("The list of inputs is empty. Give at least one path or DataFrame.")
    return inputs

"""Buffer output rows on disk."""

import json
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import repeat
from typing import Any, Self

from beacon.errors import BeaconError
from beacon.readers import Row


class RowSpool:
    """Rows in a temporary file, since ranking and the header both depend on every row.

    Use it as a context manager, which deletes the file on exit.

    Args:
        columns: Columns to write even if no row has them.

    Attributes:
        column_types: The types of each column's values, by column in order of first appearance.
    """

    def __init__(self, columns: Iterable[str] = ()) -> None:
        # For an empty name, SQLite creates a private file that is deleted even after SIGKILL.
        self._database = sqlite3.connect("", isolation_level=None)
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE spool (rank REAL, row BLOB)")
        self._database.execute("BEGIN")  # otherwise each insert is a transaction
        self._row_count = 0
        self._last_schema: tuple[Any, ...] = ()
        self.column_types: dict[str, set[type]] = {name: set() for name in columns}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def __len__(self) -> int:
        return self._row_count

    @property
    def columns(self) -> list[str]:
        """The column names, in order of first appearance."""
        return list(self.column_types)

    def add_rows(self, rows: Iterable[Row], ranks: Iterable[float] | None = None) -> None:
        """Append rows.

        Args:
            rows: The rows. Numbers are converted to Python's own types, and NaN to None.
            ranks: The sort key of each row, for `iter_rows(ranked=True)`.

        Raises:
            BeaconError: If the temporary file cannot be written.
        """
        keys = repeat(None) if ranks is None else map(float, ranks)
        records = zip(map(self._serialize_row, rows), keys, strict=ranks is not None)
        try:
            self._database.executemany("INSERT INTO spool (row, rank) VALUES (?, ?)", records)
        except sqlite3.OperationalError as error:
            raise create_temporary_file_error("the rows to a temporary file", str(error)) from error

    def iter_rows(self, ranked: bool = False) -> Iterator[Row]:
        """Yield the rows in input order, or if `ranked`, stably sorted by descending rank."""
        order = "rank DESC, rowid" if ranked else "rowid"
        for (serialized,) in self._database.execute(f"SELECT row FROM spool ORDER BY {order}"):
            yield pickle.loads(serialized)

    def _serialize_row(self, row: Row) -> bytes:
        self._row_count += 1
        schema = (*row, *map(type, row.values()))
        # Most rows have the previous row's columns and only strings, and need no conversion.
        if schema != self._last_schema:
            row = {name: _to_builtin(value) for name, value in row.items()}
            for name, value in row.items():
                self.column_types.setdefault(name, set()).add(_get_storage_type(value))
            self._last_schema = schema if set(schema[len(row) :]) == {str} else ()
        return pickle.dumps(row)


def format_value(value: Any) -> str:
    """Return `value` as a cell's text: JSON for a list or a dictionary, and "" for None."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=format_value)
    return "" if value is None else str(value)


def create_temporary_file_error(target: str, cause: str) -> BeaconError:
    """Return the error for a write of `target` under TMPDIR that failed with `cause`."""
    remedy = "Free some space, or set TMPDIR to a larger disk."
    return BeaconError(f"Cannot write {target} ({cause}). {remedy}")


def _to_builtin(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, Decimal):
        value = int(value) if value == value.to_integral() and value.is_finite() else float(value)
    elif hasattr(value, "tolist"):  # NumPy
        value = value.tolist()
    return None if value != value else value  # NaN and NaT differ from themselves


def _get_storage_type(value: Any) -> type:
    """Return the type of `value`, or `str` if a Parquet column of that type would alter it."""
    if isinstance(value, datetime):
        return str if value.tzinfo else datetime
    return str if isinstance(value, int) and abs(value) >= 2**63 else type(value)

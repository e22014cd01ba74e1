"""Assemble trials from the rows of all inputs, for every command and API."""

import errno
import pickle
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import batched, chain, groupby
from typing import IO, Any

from beacon.errors import BeaconError
from beacon.readers.identifiers import make_id_key
from beacon.readers.options import Row
from beacon.readers.origins import CRITERIA, ORIGIN, Extent, Origin
from beacon.readers.versions import DateOrders, find_dropped_records
from beacon.text.dates import detect_day_first

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ROWS_PER_RUN = 1000
_SCHEMA = """
    CREATE TABLE runs (trial TEXT, trial_id BLOB, origin INTEGER, offset INTEGER, size INTEGER);
    CREATE TABLE drops (run INTEGER PRIMARY KEY, sections TEXT);
"""
_REPEATED_TRIALS = """
    SELECT trial FROM runs GROUP BY trial HAVING min(origin) < max(origin) AND length(trial_id)
"""
_RUNS_OF_TRIAL = "SELECT rowid, offset, size FROM runs WHERE trial = ? ORDER BY rowid"
_RUNS_IN_INPUT_ORDER = """
    SELECT first.rowid, first.trial_id, runs.size, sections FROM runs
    CROSS JOIN runs AS first
        ON first.rowid = (SELECT min(rowid) FROM runs AS same WHERE same.trial = runs.trial)
    LEFT JOIN drops ON run = runs.rowid ORDER BY runs.rowid
"""


@contextmanager
def open_temporary_database() -> Iterator[sqlite3.Connection]:
    """Open an SQLite database on disk that is deleted when it is closed.

    Raises:
        BeaconError: If the database, or another temporary file in the block, cannot be written.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        try:
            database.execute("PRAGMA journal_mode = OFF")
            yield database
        except (sqlite3.OperationalError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _DISK_FULL:
                raise
            raise BeaconError(
                f"Cannot keep the trials in a temporary file ({error}). "
                "Free some space, or set TMPDIR to a larger disk."
            ) from error


def assemble_trials(
    rows: Iterator[Row], dropped: Counter[str], add_record_numbers: bool
) -> Iterator[Row]:
    """Yield one row per statement in input order, without duplicate and superseded records.

    A trial's rows may occur anywhere in the input, so they are spooled to disk until all are read.

    Args:
        rows: As `Table` yields them.
        dropped: Counts the dropped records, by reason.
        add_record_numbers: Add `record`, a number that identifies the row's trial.

    Raises:
        BeaconError: If two records of a trial conflict, or the temporary file cannot be written.
    """
    for row in rows:
        if add_record_numbers or row.get("trial_id"):
            break
        del row[ORIGIN]
        yield from _expand_row(row)  # no other record can supersede it
    else:
        return
    with open_temporary_database() as database, tempfile.TemporaryFile() as spool:
        date_orders: dict[str, set[bool]] = {}
        database.executescript(_SCHEMA)
        runs = _write_runs(chain([row], rows), spool, date_orders)
        database.executemany("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", runs)
        database.execute("CREATE INDEX by_trial ON runs (trial)")
        for (trial,) in database.execute(_REPEATED_TRIALS):
            _mark_dropped_runs(database, spool, trial, date_orders, dropped)
        spool.seek(0)
        for number, encoded_id, size, sections in database.execute(_RUNS_IN_INPUT_ORDER):
            shared: Row = {"trial_id": encoded_id.decode()} if encoded_id else {}
            if add_record_numbers:
                shared["record"] = number
            dropped_sections = (sections or "").split()
            for row in pickle.loads(spool.read(size))[1]:
                row.update(shared)
                for statement in _expand_row(row):
                    if (statement.get("section") or "unknown") not in dropped_sections:
                        yield statement


def _expand_row(row: Row) -> list[Row]:
    if CRITERIA not in row:
        return [row]
    statements = []
    for section, text in row.pop(CRITERIA):
        row["section"], row["text"] = section, text  # copying is faster than merging
        statements.append(row.copy())
    return statements


def _write_runs(
    rows: Iterator[Row], spool: IO[bytes], date_orders: dict[str, set[bool]]
) -> Iterator[tuple[Any, ...]]:
    """Write each batch of adjacent rows with one id and origin, and yield its entry in `runs`."""
    offset = 0
    for (trial_id, origin), run in groupby(rows, lambda r: (r.get("trial_id", ""), r.pop(ORIGIN))):
        if origin.updated and (day_first := detect_day_first(origin.updated)) is not None:
            date_orders.setdefault(origin.source, set()).add(day_first)
        key = ascii(f"id {make_id_key(trial_id)}" if trial_id else origin.anonymous_key)
        fields = (*origin[:2], int(origin.extent), *origin[3:])  # plain values pickle faster
        for batch in batched(run, _ROWS_PER_RUN, strict=False):
            size = spool.write(pickle.dumps((fields, batch)))
            yield key, trial_id.encode(errors="replace"), hash(fields), offset, size
            offset += size


def _mark_dropped_runs(
    database: sqlite3.Connection,
    spool: IO[bytes],
    trial: str,
    date_orders: DateOrders,
    dropped: Counter[str],
) -> None:
    origins: dict[int, Origin] = {}
    rows: dict[Origin, list[Row]] = {}
    for run, offset, size in database.execute(_RUNS_OF_TRIAL, (trial,)):
        spool.seek(offset)
        fields, batch = pickle.loads(spool.read(size))
        origins[run] = Origin(*fields)._replace(extent=Extent(fields[2]))
        rows.setdefault(origins[run], []).extend(batch)
    records = find_dropped_records(rows, date_orders)
    dropped.update(record.drop_reason for record in records)
    sections = {o: " ".join(record.dropped_sections) for record in records for o in record.origins}
    database.executemany(
        "INSERT INTO drops VALUES (?, ?)",
        [(run, sections[origin]) for run, origin in origins.items() if origin in sections],
    )

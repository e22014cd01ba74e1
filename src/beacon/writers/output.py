"""Write rows as CSV, JSON Lines, Parquet or Excel."""

import codecs
import csv
import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime
from itertools import batched
from pathlib import Path
from types import NoneType, SimpleNamespace
from typing import IO, Any

from beacon.errors import BeaconError
from beacon.readers import Row
from beacon.readers.formulas import escape_formula
from beacon.storage.files import check_writable, create_write_error, replace_atomically
from beacon.writers.spool import RowSpool, format_value
from beacon.writers.workbook import write_xlsx

_PARQUET_GROUP_ROWS = 10_000


def resolve_output_format(destination: Path | None, file_format: str | None) -> str:
    """Select the output format, and check that the destination can take it.

    Args:
        destination: The output file, or None for standard output.
        file_format: The requested format. None selects it by suffix, or CSV for standard output.

    Returns:
        "csv", "jsonl", "parquet" or "xlsx".

    Raises:
        BeaconError: If the format is unknown, or cannot be written to `destination`.
    """
    if file_format is not None and file_format not in _WRITERS:
        raise BeaconError(f"Unknown output format {file_format!r}. Use {', '.join(_WRITERS)}.")
    if destination is None:
        if file_format in ("parquet", "xlsx"):
            raise BeaconError(
                f"Cannot write binary data to standard output. Give -o FILE.{file_format}."
            )
        return file_format or "csv"
    check_writable(destination)
    file_format = file_format or destination.suffix.lower()[1:].replace("ndjson", "jsonl")
    if file_format not in _WRITERS:
        suffixes = ", ".join(f".{name}" for name in _WRITERS)
        raise BeaconError(f"{destination}: the suffix names no output format. Use {suffixes}.")
    return file_format


def write_rows(
    spool: RowSpool,
    destination: Path | None,
    *,
    file_format: str | None = None,
    ranked: bool = False,
) -> None:
    """Write a table. A file is replaced atomically.

    Args:
        spool: The rows.
        destination: The output file, or None for standard output.
        file_format: As for `resolve_output_format`.
        ranked: Whether to sort the rows by descending rank.

    Raises:
        BeaconError: If the format is invalid, or the table cannot be written.
    """
    write = _WRITERS[resolve_output_format(destination, file_format)]
    try:
        if destination is None:
            write(spool, spool.iter_rows(ranked), sys.stdout.buffer)  # bytes: UTF-8 in any locale
            sys.stdout.buffer.flush()
            return
        with replace_atomically(destination) as temporary_path, temporary_path.open("wb") as stream:
            if write is _write_csv and temporary_path.is_file():
                stream.write(codecs.BOM_UTF8)  # without it, Excel assumes a legacy encoding
            write(spool, spool.iter_rows(ranked), stream)
    except BrokenPipeError:
        raise  # the consumer has exited, as `head` does; click handles it silently
    except OSError as error:
        if destination is None:
            with suppress(OSError):
                sys.stdout.close()  # otherwise the flush at interpreter exit fails again
        raise create_write_error(destination or "standard output", error) from error


def _write_csv(spool: RowSpool, rows: Iterator[Row], stream: IO[bytes]) -> None:
    # The csv module quotes a lone CR only if the line terminator has one, so convert CRLF here.
    writer = csv.writer(SimpleNamespace(write=lambda line: stream.write(f"{line[:-2]}\n".encode())))
    if columns := spool.columns:
        writer.writerow(map(escape_formula, columns))
    writer.writerows([escape_formula(format_value(row.get(c))) for c in columns] for row in rows)


def _write_jsonl(spool: RowSpool, rows: Iterator[Row], stream: IO[bytes]) -> None:
    encoder = json.JSONEncoder(ensure_ascii=False, default=format_value)
    null_row = dict.fromkeys(spool.columns)
    for row in rows:
        # JSON has no infinity.
        infinite = {k: str(v) for k, v in row.items() if isinstance(v, float) and math.isinf(v)}
        stream.write(f"{encoder.encode(null_row | row | infinite)}\n".encode())


def _write_parquet(spool: RowSpool, rows: Iterator[Row], stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    conversions: dict[frozenset[type], tuple[Any, Callable[[Any], Any]]] = {
        frozenset({bool}): (pa.bool_(), bool),
        frozenset({int}): (pa.int64(), int),
        frozenset({float}): (pa.float64(), float),
        frozenset({int, float}): (pa.float64(), float),
        frozenset({date}): (pa.date32(), lambda value: value),
        frozenset({datetime}): (pa.timestamp("us"), lambda value: value),
    }
    columns = {
        name: conversions.get(frozenset(types - {NoneType}), (pa.string(), format_value))
        for name, types in spool.column_types.items()
    }
    schema = pa.schema((name, arrow_type) for name, (arrow_type, _) in columns.items())
    with ParquetWriter(stream, schema) as writer:
        for group in batched(rows, _PARQUET_GROUP_ROWS, strict=False):
            values = {
                name: [None if row.get(name) is None else convert(row[name]) for row in group]
                for name, (_, convert) in columns.items()
            }
            writer.write_table(pa.table(values, schema))


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "parquet": _write_parquet, "xlsx": write_xlsx}

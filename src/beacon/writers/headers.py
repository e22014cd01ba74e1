"""Read the header of an existing file that may be an output of `write_rows`."""

import codecs
import csv
import json
import warnings
from contextlib import closing
from pathlib import Path
from typing import IO, NamedTuple

from beacon.readers.formulas import unescape_formula
from beacon.writers.workbook import SHEET_NAME

MAX_LINE_BYTES = 1 << 26


class Header(NamedTuple):
    """A table's header.

    Attributes:
        columns: The column names, in order.
        has_rows: Whether any data follows the header.
        is_native: Whether the encoding details are those of `write_rows`, and not those of a
            spreadsheet program or pandas.
    """

    columns: list[str]
    has_rows: bool
    is_native: bool


_UNKNOWN_HEADER = Header([], has_rows=True, is_native=False)


def read_header(path: Path) -> Header:
    """Read the header of a CSV, JSON Lines, Parquet or Excel file.

    Args:
        path: A regular file. Its content gives the format, since `--format` overrides a suffix.

    Returns:
        The header. It has no columns if the file is unreadable or in another format, or if it is
        a workbook with any sheet but the one that `write_rows` creates.
    """
    try:
        with path.open("rb") as stream:
            magic = stream.read(4)
            stream.seek(0)
            if magic == b"PAR1":
                return _read_parquet_header(stream)
            return _read_xlsx_header(stream) if magic == b"PK\3\4" else _read_text_header(stream)
    except Exception:  # the parsers raise arbitrary exceptions on other formats
        return _UNKNOWN_HEADER


def _read_text_header(stream: IO[bytes]) -> Header:
    line = stream.readline(MAX_LINE_BYTES)
    if line.startswith(b"{"):
        row = json.loads(line)
        is_native = line == f"{json.dumps(row, ensure_ascii=False)}\n".encode()
        return Header(list(row), has_rows=True, is_native=is_native)
    stream.seek(0)
    records = csv.reader(codecs.iterdecode(stream, "utf-8-sig"))
    columns = list(map(unescape_formula, next(records)))
    is_native = line.startswith(codecs.BOM_UTF8) and not line.endswith(b"\r\n")
    return Header(columns, bool(stream.read(1)), is_native)


def _read_parquet_header(stream: IO[bytes]) -> Header:
    from pyarrow.parquet import ParquetFile

    file = ParquetFile(stream)
    schema = file.schema_arrow
    return Header(schema.names, file.metadata.num_rows > 0, is_native=not schema.metadata)


def _read_xlsx_header(stream: IO[bytes]) -> Header:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"), closing(load_workbook(stream, True)) as workbook:
        if workbook.sheetnames != [SHEET_NAME]:
            return _UNKNOWN_HEADER
        header, *rows = workbook[SHEET_NAME].iter_rows(max_row=2, values_only=True)
        has_rows = any(cell is not None for row in rows for cell in row)
        is_native = workbook.properties.lastModifiedBy is None
        return Header([str(cell) for cell in header if cell is not None], has_rows, is_native)

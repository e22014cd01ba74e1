"""Reader for text tables that are delimited by commas, tabs, semicolons or pipes."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from beacon.readers.columns import create_missing_text_error, has_text
from beacon.readers.formulas import unescape_formula
from beacon.readers.header import ABOVE_HEADER, HeaderCandidate, iter_header_candidates
from beacon.readers.limits import MAX_BLOCK_CHARS, MAX_HEADER_ROWS
from beacon.readers.options import ReaderOptions
from beacon.readers.tables import NumberedCells
from beacon.readers.text import split_lines

_DELIMITERS = ",\t;|"
_NO_DELIMITER = "\0"  # in a table of one column, commas are part of the text
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;]*(\r\n?|\n)', re.IGNORECASE)
_KAGGLE_LABEL = re.compile(r"\s*__label__\w+\s*", re.IGNORECASE)
_CHIP_ID = re.compile(r"\s*s\d+\s*", re.IGNORECASE)
_COLUMN_NAME = re.compile(r"[^\W\d]\w+( \w+){0,2}")

# By delimiter: the first rows, and the number of lines before each row and after the last.
type Samples = dict[str, tuple[list[list[str]], list[int]]]


class TableFormat(NamedTuple):
    """The header of a text table, its `csv.reader` arguments, and what precedes its data."""

    header: list[str]
    dialect: dict[str, Any]
    lines_to_skip: int
    title_row_count: int


def detect_format(head: str, options: ReaderOptions, *, may_be_prose: bool) -> TableFormat | None:
    """Detect the format of a text table.

    Args:
        head: The start of the text.
        options: The reader options.
        may_be_prose: Whether the file name allows pasted criteria, so that the header must be
            unambiguous.

    Returns:
        The format, or None if the text is not a table.

    Raises:
        BeaconError: If the text is a table without a text or criteria column.
    """
    sep_line = _SEP_LINE.match(head)
    body, delimiters = (head[sep_line.end() :], sep_line[1]) if sep_line else (head, _DELIMITERS)
    samples = {each: _sample_rows(body, each, 1 if sep_line else 0) for each in delimiters}
    candidates = [
        (candidate, delimiter)
        for delimiter, (rows, _) in samples.items()
        for candidate in iter_header_candidates(rows, options)
    ]
    if not candidates:
        return None
    best, delimiter = max(candidates, key=lambda pair: pair[0].score)
    is_first = best.row_index == min(candidate.row_index for candidate, _ in candidates)
    is_table = not may_be_prose or _is_unambiguous_header(best, is_first)
    if has_text(best.roles) and is_table:
        header = [unescape_formula(cell) for cell in best.cells]
        dialect = {
            "delimiter": delimiter if len(header) > 1 else _NO_DELIMITER,
            "skipinitialspace": len(header) > 1 and all(cell[:1] == " " for cell in header[1:]),
        }
        line_counts = samples[delimiter][1]
        return TableFormat(header, dialect, line_counts[best.row_index + 1], best.row_index)
    for delimiter, index, header, quoting in _iter_headerless_formats(samples, body):
        rows, line_counts = samples[delimiter]
        # A row of several cells above the data is an unknown header or damaged data, not a title.
        if index and sum(map(bool, rows[index - 1])) > 1:
            raise create_missing_text_error(rows[index - 1], options)
        dialect = {"delimiter": delimiter, "quoting": quoting}
        return TableFormat(header, dialect, line_counts[index], index)
    if is_table or any(_is_grid(rows) for rows, _ in samples.values()):
        raise create_missing_text_error(best.cells, options)
    return None


def _iter_headerless_formats(
    samples: Samples, text: str
) -> Iterator[tuple[str, int, list[str], int]]:
    """Yield the delimiter, first row index, header and quoting of a Kaggle or CHIP 2019 table."""
    for delimiter, (rows, _) in samples.items():
        for index, cells in enumerate(rows):
            labels = [bool(_KAGGLE_LABEL.fullmatch(cell)) for cell in cells[:2]]
            if len(labels) == 2 and any(labels):
                header = ["label", "text"] if labels[0] else ["text", "label"]
                yield delimiter, index, header, csv.QUOTE_MINIMAL
    for delimiter, (rows, _) in samples.items():
        indices = [i for i, cells in enumerate(rows) if cells[1:] and _CHIP_ID.fullmatch(cells[0])]
        # Pasted criteria may hold one line such as "S1, S2 normal".
        if len(indices) >= (1 if delimiter == "\t" else 2):
            first_row = rows[indices[0]]
            header = ["id", "label", "text"] if first_row[2:] else ["id", "text"]
            # The official files have no quoting, and some texts start with a quote.
            is_raw = delimiter == "\t" and f'"{first_row[0]}"' not in text
            yield delimiter, indices[0], header, csv.QUOTE_NONE if is_raw else csv.QUOTE_MINIMAL


def _is_unambiguous_header(row: HeaderCandidate, is_first: bool) -> bool:
    """Rule out pasted criteria that start with "Criteria" or hold a line like "disease, stage"."""
    if not row.is_tabular:
        return is_first and "text" in row.roles
    if row.roles.keys() in ({"inclusion"}, {"exclusion"}):
        return False  # "6.1<TAB>Inclusion Criteria"
    if has_text(row.roles):
        return is_first or len(row.roles) > 1 or "text" in map(str.lower, row.cells)
    is_field = re.search(r"[\d:]", row.cells[0] + row.cells[1])  # "Protocol:<TAB>ABC-123"
    return "trial_id" in row.roles and is_first and not is_field


def _sample_rows(text: str, delimiter: str, line_offset: int) -> tuple[list[list[str]], list[int]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    rows, line_counts = [], [line_offset]
    with suppress(csv.Error):  # `iter_numbered_cells` reports it with its line number
        for cells in islice(reader, MAX_HEADER_ROWS):
            rows.append(cells)
            line_counts.append(line_offset + reader.line_num)
    return rows, line_counts


def _is_grid(rows: list[list[str]]) -> bool:
    """Return whether rows without a known header have one width, and names in the first row."""
    rows = list(filter(None, rows))
    is_rectangular = len(rows) > 1 and len(rows[0]) > 1 and len(set(map(len, rows))) == 1
    return is_rectangular and all(map(_COLUMN_NAME.fullmatch, rows[0]))


def iter_numbered_cells(
    chunks: Iterator[str], table_format: TableFormat, options: ReaderOptions
) -> NumberedCells:
    """Yield the line number and cells of each row in `chunks`, padded to the header's width.

    Args:
        chunks: The whole text.
        table_format: As `detect_format` returns it.
        options: The reader options.

    Raises:
        BeaconError: If a row is malformed, truncated, or has more values than the header.
    """
    header, dialect, lines_to_skip, title_row_count = table_format
    if title_row_count:
        options.dropped[ABOVE_HEADER] += title_row_count
    last_line = ""
    lines = islice(split_lines(chunks, options), lines_to_skip, None)
    reader = csv.reader((last_line := line for line in lines), strict=True, **dialect)
    number, width = lines_to_skip + 1, len(header)
    try:
        for cells in reader:
            if len(cells) != width:
                if message := _describe_width_error(cells, width, last_line):
                    raise options.create_error(message, f"line {number}")
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, list(map(unescape_formula, cells)) if "'" in "".join(cells) else cells
            number = lines_to_skip + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a cell is longer than the limit of {MAX_BLOCK_CHARS:,} characters"
        elif "end of data" in str(error):
            cause = "the file ends inside a quoted cell, so it may be cut off"
        else:
            cause = "a quoted cell goes on after its closing quote"
        message = f'{cause}. Check that each quote is closed, and doubled ("") inside a cell.'
        raise options.create_error(message, f"line {number}") from error


def _describe_width_error(cells: list[str], width: int, last_line: str) -> str:
    """Return why padding or trimming `cells` to `width` would lose data, or "" if it would not."""
    if "".join(cells[width:]).strip():
        remedy = "Put quotes around cells that hold the separator."
        return f"{len(cells)} cells under a header of {width}. {remedy}"
    if len(cells) < width and not last_line.endswith(("\n", "\r")) and "".join(cells).strip():
        remedy = "Save it again, or complete the line."
        return f"the file ends after {len(cells)} of {width} cells, so it may be cut off. {remedy}"
    return ""

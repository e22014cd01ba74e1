"""Read a table that `beacon ask` wrote, also after a spreadsheet has saved it again."""

import codecs
import csv
import io
import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from beacon.errors import BeaconError
from beacon.readers.formulas import unescape_formula
from beacon.readers.limits import MAX_HEADER_ROWS
from beacon.stance.answers import ANSWERS
from beacon.stance.table import get_wide_column

_REMEDY = "Give a table that `beacon ask` wrote."
_LEGACY_ENCODINGS = ("cp1252", "latin-1", "mac-roman", "gb18030")
_WINDOWS_BEST_FIT = str.maketrans("≥≤μ−‐‑", "==µ---")


class EarlierAnswer(NamedTuple):
    """One trial's answer on one topic. A field is None if the table lacks its column."""

    answer: str
    evidence: str | None
    status: str | None


def normalize_cell(text: str) -> str:
    """Return `text` without differences of case and spacing."""
    return " ".join(text.replace("_", " ").casefold().split())


def get_saved_forms(text: str) -> list[str]:
    """Return `text` normalized, then its forms after a round trip through legacy encodings."""
    forms = [text]
    if not text.isascii():
        forms.append(text.encode(errors="replace").decode("cp1252", "replace"))  # UTF-8 misread
        forms += [
            each.encode(encoding, "replace").decode(errors="replace")
            for each in (text, text.translate(_WINDOWS_BEST_FIT))
            for encoding in (*_LEGACY_ENCODINGS, "ascii")
        ]
    return list(map(normalize_cell, forms))


def read_earlier_answers(path: Path, topics: Sequence[str]) -> dict[str, dict[str, EarlierAnswer]]:
    """Read the long or the wide table.

    Args:
        path: A CSV, Excel, JSON Lines or Parquet file.
        topics: The topics that are asked now.

    Returns:
        The answers on those topics, by case-folded trial id and then by topic.

    Raises:
        BeaconError: If the file is not such a table, or gives a trial two answers on one topic.
    """
    earlier: dict[str, dict[str, EarlierAnswer]] = {}
    topic_names = {form: topic for topic in topics for form in get_saved_forms(topic)}
    for row in _read_rows(path, topics):
        if "earlier answer" in row:
            raise BeaconError(f"{path} lists only changes. Give a table written without --changes.")
        if not (trial_id := row["trial id"].strip()):
            continue
        answers = earlier.setdefault(trial_id.casefold(), {})
        for topic, answer, evidence in _get_answer_cells(row, topics):
            found = EarlierAnswer(
                normalize_cell(answer).replace(" ", "_"), evidence, row.get("status")
            )
            if found.answer not in ANSWERS:
                raise BeaconError(f"{path}: {answer!r} for {trial_id} is not an answer. {_REMEDY}")
            name = topic_names.get(normalize_cell(topic))
            if name and answers.setdefault(name, found) != found:
                raise BeaconError(
                    f"{path} has different rows for trial_id {trial_id} and topic {name}. "
                    f"Keep one, or save the column trial_id as text. {_REMEDY}"
                )
    return earlier


def _get_answer_cells(
    row: dict[str, str], topics: Sequence[str]
) -> Iterator[tuple[str, str, str | None]]:
    if "topic" in row and "answer" in row:
        yield row["topic"], row["answer"], row.get("evidence")
        return
    for topic in topics:
        if (answer := _get_cell(row, get_wide_column(topic))) is not None:
            yield topic, answer, _get_cell(row, f"{topic}: evidence")


def _get_cell(row: dict[str, str], column: str) -> str | None:
    return next((row[form] for form in get_saved_forms(column) if form in row), None)


def _read_rows(path: Path, topics: Sequence[str]) -> list[dict[str, str]]:
    """Return the rows under each header of answers, by normalized column name."""
    rows, has_header = [], False
    try:
        for grid in map(iter, _read_grids(path.read_bytes())):
            for cells in islice(grid, MAX_HEADER_ROWS):
                header = [normalize_cell(_format_cell(cell)) for cell in cells]
                if "trial id" in header and any(
                    _get_answer_cells(dict.fromkeys(header, ""), topics)
                ):
                    has_header = True
                    for values in (each for each in grid if each != cells):
                        row = zip(header, map(_format_cell, values), strict=False)
                        rows.append(dict.fromkeys(header, "") | dict(row))
                    break
    except Exception as error:  # the parsers raise almost any exception on damaged bytes
        raise BeaconError(
            f"Cannot read the earlier answers in {path} ({error}). {_REMEDY}"
        ) from None
    if not has_header:
        raise BeaconError(
            f"{path} has neither the columns trial_id, topic and answer, nor trial_id and a column "
            f"for one of these topics. {_REMEDY}"
        )
    return rows


def _read_grids(content: bytes) -> Iterator[Iterable[Sequence[Any]]]:
    """Yield each sheet of a workbook, or the text as split by each possible delimiter."""
    if content.startswith(b"PK\x03\x04"):
        from openpyxl import load_workbook

        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(io.BytesIO(content), data_only=True)
        yield from (sheet.values for sheet in workbook if sheet.sheet_state == "visible")
    elif content.startswith(b"PAR1"):
        from pyarrow import BufferReader, parquet

        table = parquet.ParquetFile(BufferReader(content)).read()
        yield [table.column_names, *zip(*table.to_pydict().values(), strict=True)]
    elif content.removeprefix(codecs.BOM_UTF8).startswith(b"{"):
        records = [json.loads(line) for line in content.splitlines() if line.strip()]
        yield [list(records[0]), *([each.get(key) for key in records[0]] for each in records)]
    else:
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_utf16 else "utf-8-sig", "replace")
        for delimiter in ",;\t|":
            yield csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)


def _format_cell(value: Any) -> str:
    # Excel stores the carriage return of a line break as an escape.
    return "" if value is None else unescape_formula(str(value).replace("_x000D_", ""))

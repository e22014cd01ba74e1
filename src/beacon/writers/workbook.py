"""Write rows as an Excel workbook, without interpreting text as formulas or numbers."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from tempfile import gettempdir
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from beacon.errors import BeaconError
from beacon.readers import Row
from beacon.readers.excel import EXCEL_MAX_ROWS
from beacon.storage.files import describe_cause
from beacon.writers.spool import RowSpool, create_temporary_file_error, format_value

SHEET_NAME = "BEACoN"
_END_TAG = b"</worksheet>"
_MAX_COLUMNS = 16_384
_MAX_CELL_CODE_UNITS = 32_767
_EXACT_INTEGER_LIMIT = 10**15  # Excel keeps 15 digits
# Characters that XML cannot represent, and text that Excel would decode as their escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(spool: RowSpool, rows: Iterator[Row], stream: IO[bytes]) -> None:
    """Write a workbook with one sheet.

    Args:
        spool: Gives the columns and the row count.
        rows: The rows of `spool`, in output order.
        stream: The output file.

    Raises:
        BeaconError: If the table exceeds one of Excel's limits, or TMPDIR is full.
    """
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    header = spool.columns
    _check_limit("rows", len(spool), EXCEL_MAX_ROWS - 1)
    _check_limit("columns", len(header), _MAX_COLUMNS)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(SHEET_NAME)
    sheet.freeze_panes = "A2"
    for number, name in enumerate(header, 1):
        is_prose = name in ("text", "evidence", "title")
        sheet.column_dimensions[get_column_letter(number)].width = 80 if is_prose else 16

    def create_cell(value: Any) -> Any:
        if _has_excel_type(value):
            return value
        text = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", format_value(value))
        utf16_length = len(text.encode("utf-16-le", "surrogatepass")) // 2
        _check_limit("characters in a cell (UTF-16 code units)", utf16_length, _MAX_CELL_CODE_UNITS)
        if text[:1] not in "=#":
            return text
        text_cell = WriteOnlyCell(sheet, text)
        text_cell.data_type = "s"  # openpyxl would infer a formula or an error value
        return text_cell if text else None

    with _close_sheet_on_exit(sheet):
        sheet.append(list(map(create_cell, header)))
        for row in rows:
            sheet.append([create_cell(row.get(name)) for name in header])
    # After an error, `workbook.save` leaves its archive open, and the finalizer prints a traceback.
    with _CheckedArchive(stream, "w", ZIP_DEFLATED) as archive:
        ExcelWriter(workbook, archive).write_data()


@contextmanager
def _close_sheet_on_exit(sheet: Any) -> Iterator[None]:
    """Close the temporary XML file of `sheet` on any exit, and name it in a write error."""
    from lxml.etree import SerialisationError

    try:
        yield
        sheet.close()
    except (OSError, SerialisationError) as error:
        raise _create_sheet_error(describe_cause(error)) from error
    finally:
        if not sheet.closed:
            with suppress(Exception):  # repeats the error that is being raised
                sheet.close()


class _CheckedArchive(ZipFile):
    """Rejects a truncated worksheet file, since lxml ignores an error in its last write."""

    def write(self, filename: Any, *args: Any, **kwargs: Any) -> None:
        with Path(filename).open("rb") as worksheet:
            worksheet.seek(max(0, Path(filename).stat().st_size - len(_END_TAG)))
            if worksheet.read() != _END_TAG:
                raise _create_sheet_error("it was truncated")
        super().write(filename, *args, **kwargs)


def _create_sheet_error(cause: str) -> BeaconError:
    return create_temporary_file_error(f"the worksheet's temporary file in {gettempdir()}", cause)


def _has_excel_type(value: Any) -> bool:
    """Return whether Excel stores `value` losslessly as a number or a date."""
    if isinstance(value, date):
        return not getattr(value, "tzinfo", None) and value.year >= 1900
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and abs(value) < _EXACT_INTEGER_LIMIT


def _check_limit(unit: str, count: int, limit: int) -> None:
    if count > limit:
        raise BeaconError(
            f"Excel holds at most {limit:,} {unit}, and this output has {count:,}. "
            "Write .csv, .jsonl or .parquet instead."
        )

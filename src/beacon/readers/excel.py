"""Reader for Excel workbooks."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from beacon.readers.columns import create_missing_text_error, has_text
from beacon.readers.header import ABOVE_HEADER, iter_header_candidates
from beacon.readers.limits import MAX_HEADER_ROWS
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.tables import NumberedCells, Table

type Merges = dict[int, list[tuple[int, int]]]  # first row -> (column index, last row)
EXCEL_MAX_ROWS = 1_048_576
# Excel stores control characters, such as a carriage return, as escapes that openpyxl leaves in.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')


def read_excel(stream: IO[bytes], options: ReaderOptions) -> Iterator[Row]:
    """Yield the rows of every visible sheet in `stream` with a text column under `options`.

    Raises:
        BeaconError: If the workbook is damaged, or no sheet has a text or criteria column.
    """
    from openpyxl.reader.excel import ExcelReader

    # This is `load_workbook`, which would discard the archive and the path of each sheet.
    with options.translate_errors("workbook"), warnings.catch_warnings(action="ignore"):
        reader = ExcelReader(stream, read_only=True, data_only=True)
        reader.read()
        sheet_paths = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    has_table = False
    first_header: list[str] = []
    with closing(reader.wb) as workbook:
        for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
            rows = _iter_cells(sheet, options)
            head = list(islice(rows, MAX_HEADER_ROWS))
            texts = [["" if cell is None else str(cell) for cell in cells] for cells in head]
            if not (candidates := list(iter_header_candidates(texts, options))):
                continue
            header = max(candidates, key=lambda candidate: candidate.score)
            if not has_text(header.roles):
                first_header = first_header or header.cells
                options.dropped["sheet without a text column"] += 1
                continue
            has_table = True
            if header.row_index:
                options.dropped[ABOVE_HEADER] += header.row_index
            table = Table(header.cells, options, "row", sheet=sheet.title)
            body = chain(head[header.row_index + 1 :], rows)
            padded = (cells + [None] * (len(header.cells) - len(cells)) for cells in body)
            with options.translate_errors("workbook"):
                merges = _read_vertical_merges(reader.archive.open(sheet_paths[sheet.title]))
            numbered_cells = enumerate(padded, header.row_index + 2)
            yield from table.read_rows(_fill_merges(numbered_cells, merges))
    if not has_table:
        raise create_missing_text_error(first_header, options)


def _iter_cells(sheet: Any, options: ReaderOptions) -> Iterator[list[Any]]:
    with options.translate_errors("workbook"):
        sheet.reset_dimensions()  # some writers state a wrong size, which would hide rows
        for cells in islice(sheet.iter_rows(values_only=True), EXCEL_MAX_ROWS):
            yield [_ESCAPE.sub(_decode_escape, c) if isinstance(c, str) else c for c in cells]


def _decode_escape(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16))


def _fill_merges(rows: NumberedCells, merges: Merges) -> NumberedCells:
    """Repeat the value of a merged range in each of its rows that is not otherwise empty."""
    active: dict[int, tuple[int, Any]] = {}  # column index -> (last row, value)
    for number, cells in rows:
        active = {index: merge for index, merge in active.items() if merge[0] >= number}
        if active and any(cells):
            cells[:] = [active[i][1] if i in active else cell for i, cell in enumerate(cells)]
        active |= {i: (last, cells[i]) for i, last in merges.get(number, ()) if i < len(cells)}
        yield number, cells


def _read_vertical_merges(sheet_xml: IO[bytes]) -> Merges:
    """Scan the XML, since openpyxl's read-only mode, which bounds memory, omits merged ranges."""
    from openpyxl.utils import column_index_from_string

    merges: Merges = {}
    tail = b""
    with sheet_xml:
        while chunk := sheet_xml.read(1 << 20):
            for column, first_row, last_row in _MERGE.findall(tail + chunk):
                index = column_index_from_string(column.decode()) - 1
                merges.setdefault(int(first_row), []).append((index, int(last_row)))
            tail = chunk[-100:]
    return merges

"""Flatten a table to lines, so that each criterion follows the heading of its section."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from beacon.criteria.cohorts import COHORT
from beacon.criteria.headings import EXCLUSION, HeadingKind, parse_heading
from beacon.criteria.marks import split_marker
from beacon.criteria.protocol import OTHER_CHAPTER, is_other_chapter_title

_NO_CONTENT = re.compile(r"(?i)(?:yes|no|none|n/?a|y|n|[-–—☐☑☒□/\s])*+")  # as in a checklist
_ROW_NUMBER = re.compile(r"(?i)(?:in?c?|ex?c?)?[- ]?\d{1,3}[a-z]?[.)]?")
_NUMBER_HEADER = re.compile(r"(?i)(?:no|nr|number|item|id|#|)\.?")
_COLUMN_NAME = re.compile(
    r"(?i)(?:no|nr|number|item|id|#|type|section|category|criteri(?:on|a)|description|text"
    r"|details|met|comments?|rationale)[.?]?"
)
# Column headers that name a section only when both occur in one row.
_INFORMAL_HEADERS = {
    "Inclusion criteria": re.compile(
        r"(?i)(?:included?|eligible|who (?:can|may) (?:take part|participate|join))\W*"
    ),
    "Exclusion criteria": re.compile(
        r"(?i)(?:excluded?|(?:in|not )eligible"
        r"|who (?:can ?not|can.t|may not) (?:take part|participate|join))\W*"
    ),
}


class Cell(NamedTuple):
    """A table cell that covers the grid columns from `start` up to, but not including, `stop`."""

    start: int
    stop: int
    lines: list[str]

    @property
    def text(self) -> str:
        """The cell's lines, joined by spaces."""
        return " ".join(self.lines)


type TableRow = list[Cell]


def flatten_table(rows: list[TableRow], dropped: Counter[str]) -> list[str]:
    """Return the text of a table in reading order.

    Args:
        rows: Its rows. Those below a row of several section titles are read column by column.
        dropped: Counts the rows of a synopsis that belong to other chapters.

    Returns:
        The lines, with each section title before its criteria.
    """
    rows = [_normalize_header(row) for row in rows]
    starts = [index for index, row in enumerate(rows) if _starts_block(row)]
    lines: list[str] = []
    for start, stop in pairwise(sorted({0, *starts, len(rows)})):
        if len(_find_titles(rows[start])) > 1:
            lines += _flatten_columns(rows[start], rows[start + 1 : stop])
        else:
            for row in _drop_other_chapters(rows[start:stop], dropped):
                lines += _flatten_row(row)
    return lines


def _get_section(cell: Cell) -> str | None:
    heading = parse_heading(split_marker(cell.lines[0].lstrip("# "))[1]) if cell.lines else None
    if heading and heading.is_certain and heading.kind in (HeadingKind.TITLE, HeadingKind.SENTENCE):
        return heading.section
    return None


def _find_titles(row: TableRow) -> list[int]:
    return [index for index, cell in enumerate(row) if _get_section(cell)]


def _starts_block(row: TableRow) -> bool:
    """Return whether `row` has several section titles, or is one title from the first column."""
    return len(_find_titles(row)) > (len(row) > 1 or row[0].start > 0)


def _normalize_header(row: TableRow) -> TableRow:
    titles = {
        index: title
        for index, cell in enumerate(row)
        for title, pattern in _INFORMAL_HEADERS.items()
        if pattern.fullmatch(cell.text)
    }
    if len(set(titles.values())) < 2:
        return row
    return [c._replace(lines=[titles[i]]) if i in titles else c for i, c in enumerate(row)]


def _drop_other_chapters(rows: list[TableRow], dropped: Counter[str]) -> Iterator[TableRow]:
    """In a synopsis, the first cell of each row is a chapter's title and the next is its text."""
    headings = [parse_heading(row[0].text) if _has_content(row[1:]) else None for row in rows]
    first = next((h for h in headings if h and h.is_certain and not h.rest), None)
    is_in_criteria = first is None or first.section == EXCLUSION
    for row in rows:
        if _find_titles(row) or parse_heading(row[0].text):
            is_in_criteria = True
        elif first and is_other_chapter_title(row[0].text):
            is_in_criteria = False
        if is_in_criteria:
            yield row
        else:
            dropped[OTHER_CHAPTER] += sum(len(cell.lines) for cell in row)


def _has_content(cells: list[Cell]) -> bool:
    return not all(_NO_CONTENT.fullmatch(c.text) or _COLUMN_NAME.fullmatch(c.text) for c in cells)


def _flatten_row(row: TableRow) -> list[str]:
    # A title applies to its whole row, also from a column to the right of the criterion.
    titles = [cell for cell in row if _get_section(cell)]
    cells = [cell for cell in row if cell not in titles and _has_content([cell])]
    lines = [line for cell in titles for line in cell.lines]
    number = cells.pop(0).text if cells and _ROW_NUMBER.fullmatch(cells[0].text) else ""
    if any(len(cell.lines) > 1 for cell in cells):
        return lines + [line for cell in cells for line in cell.lines]
    text = " ".join(cell.text for cell in cells)
    if text and (digits := re.search(r"\d+", number)):
        text = f"{digits[0]}. {text}"
    return [*lines, text] if text else lines


def _flatten_columns(header: TableRow, rows: list[TableRow]) -> Iterator[str]:
    """Each title heads a group of columns. Those to the left of every group label the row."""
    titles = _find_titles(header)
    is_numbered = all(i and _NUMBER_HEADER.fullmatch(header[i - 1].text) for i in titles)
    starts = [index - is_numbered for index in titles]
    groups = [_flatten_row(header[a:b]) for a, b in pairwise([*starts, len(header)])]
    shared: list[str] = []
    for row in rows:
        if len(row) == 1 and row[0].start < header[titles[0]].stop <= row[0].stop - 1:
            for lines in groups if COHORT.fullmatch(row[0].text.rstrip(":")) else [shared]:
                lines += row[0].lines
            continue
        columns = _align_columns(row, header)
        labels, *cell_groups = (
            [cell for cell, column in zip(row, columns, strict=True) if a <= column < b]
            for a, b in pairwise([0, *starts, len(header)])
        )
        label = " ".join(cell.text for cell in labels if not _ROW_NUMBER.fullmatch(cell.text))
        if not any(map(_has_content, cell_groups)):
            shared += _flatten_row(labels)
        for lines, cells in zip(groups, cell_groups, strict=True):
            lines += (_add_label(label, line) for line in _flatten_row(cells))
    for lines in groups:
        yield from lines
    if shared:
        yield from ("Eligibility criteria:", *shared)


def _align_columns(row: TableRow, header: TableRow) -> list[int]:
    """Return, for each cell of `row`, the index of the cell of `header` above it."""
    if len(row) == len(header):  # cell borders may be offset from row to row
        return list(range(len(row)))
    overlaps = ([min(c.stop, h.stop) - max(c.start, h.start) for h in header] for c in row)
    return [widths.index(max(widths)) for widths in overlaps]


def _add_label(label: str, line: str) -> str:
    if not label.strip() or line.startswith((" ", "#")):
        return line
    text = split_marker(line)[1]
    return f"{line.removesuffix(text)}{label.strip(' :')}: {text}"

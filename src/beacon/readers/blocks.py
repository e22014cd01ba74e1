"""Split the criteria blocks in a table row into single criteria."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from beacon.criteria import split_criteria
from beacon.readers.cells import SIDES, parse_list, parse_text
from beacon.readers.limits import MAX_BLOCK_CHARS
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.origins import CRITERIA, Extent
from beacon.readers.sections import parse_section

NO_CRITERIA = "study without criteria"
_PLACEHOLDER = re.compile(
    r"(?i)\W*+(?:(?:in|ex)clusion criteria\W*+)?(?:none|null|nil|nan|n/?a|not applicable)?\W*+"
)


def split_blocks(
    row: Row, block_roles: Mapping[str, str], options: ReaderOptions, location: str
) -> tuple[Row, Extent, bool]:
    """Replace the block columns of a row by their criteria.

    Args:
        row: The cells by key. Its `section` applies to criteria without a heading.
        block_roles: Maps the key of each block column to "criteria", "inclusion" or "exclusion".
        options: The reader options.
        location: The row's location, for error messages.

    Returns:
        The row with its (section, text) pairs under `CRITERIA`, how much of a trial it holds, and
        whether it is a trial of its own unless an id or a cohort says otherwise.

    Raises:
        BeaconError: If a block is longer than `MAX_BLOCK_CHARS`.
        TypeError: If a block is neither text nor a list of texts.
    """
    section = row.pop("section", None)
    cells: dict[str, list[Any]] = {}
    result: Row = {}
    for key, value in row.items():
        if key in block_roles:
            result["section"] = result["text"] = ""  # reserves the column positions
            cells.setdefault(block_roles[key], []).append(value)
        else:
            result[key] = value
    criteria = result[CRITERIA] = []
    for side, block in _iter_blocks(cells, section):
        options.check_length(len(block), MAX_BLOCK_CHARS, "the text", "Split it up.", location)
        if side not in SIDES or not _PLACEHOLDER.fullmatch(block.replace("<br>", " ")):
            criteria += map(tuple, split_criteria(block, side or "unknown"))  # pickles faster
        elif block.strip():
            options.dropped[f"placeholder for {side} criteria"] += 1
    if not criteria:
        options.dropped[NO_CRITERIA] += 1
    if "criteria" in cells:
        side_count = len({side for side, _ in criteria}.intersection(SIDES))
        is_record = section not in SIDES or side_count == 2
        is_whole = is_record and side_count != 1 and len(criteria) > 1
        return result, Extent.WHOLE if is_whole else Extent.PART, is_record
    is_record = all(side in cells for side in SIDES)
    if is_record and all(any(cells[side]) for side in SIDES):
        return result, Extent.WHOLE if len(criteria) > 2 else Extent.PAIR, True
    return result, Extent.PART, is_record


def _iter_blocks(cells: Mapping[str, list[Any]], section: Any) -> Iterator[tuple[str, str]]:
    """Yield each block after the section that its column or the `section` cell states."""
    for cell in cells.get("criteria", ()):
        if isinstance(section, list) and isinstance(cell, list) and len(section) == len(cell):
            yield from zip(map(parse_section, section), map(_join_items, cell), strict=True)
        elif cell:
            yield parse_section(section), _join_items(cell)
    yield from ((side, _join_items(cell)) for side in SIDES for cell in cells.get(side, ()))


def _join_items(cell: Any) -> str:
    """Join the items of a list as paragraphs, since some of them may be headings."""
    items = parse_list(cell)
    if items is None:
        return parse_text(cell)
    if not all(item is None or isinstance(item, str) for item in items):
        raise TypeError("list")
    return "\n\n".join(filter(None, items))

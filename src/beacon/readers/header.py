"""Find a table's header among the title rows and empty rows at its top."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beacon.readers.cells import SIDES
from beacon.readers.columns import has_text, map_column_roles
from beacon.readers.details import DETAILS
from beacon.readers.options import ReaderOptions

ABOVE_HEADER = "row above the header"


class HeaderCandidate(NamedTuple):
    """A row that could be the header."""

    cells: list[str]
    row_index: int
    roles: dict[str, int]
    is_tabular: bool  # several cells, and not just a sentence with commas

    @property
    def score(self) -> tuple[bool, int, bool, int, int]:
        """A sort key, which is highest for the most likely header."""
        role_count = sum(role not in DETAILS for role in self.roles)
        return has_text(self.roles), role_count, self.is_tabular, -self.row_index, len(self.cells)


def iter_header_candidates(
    rows: Sequence[list[str]], options: ReaderOptions
) -> Iterator[HeaderCandidate]:
    """Yield each of a table's first `rows` that could be its header under `options`."""
    has_header, widths = False, set()
    for index, cells in enumerate(rows):
        if names := [cell for cell in cells if cell.strip()]:
            is_aligned = any(len(below) == len(cells) for below in rows[index + 1 : index + 2])
            is_tabular = len(names) > 1 and (is_aligned or not names[1].startswith(" "))
            roles = map_column_roles(cells, options.columns)
            # Below a header, "inclusion" is a value and not a column's name.
            side_count = len(roles.keys() & SIDES)
            if not side_count or not (has_header or (side_count == 1 and len(names) in widths)):
                yield HeaderCandidate(cells, index, roles, is_tabular)
            has_header |= is_tabular and has_text(roles)
            widths |= {len(names)} if is_tabular else set()

"""The provenance that `Table` attaches to each row for `assemble_trials`."""

from enum import IntEnum
from typing import NamedTuple

from beacon.readers.options import Row

# Private keys of a row between `Table` and `assemble_trials`.
ORIGIN = "\0origin"
CRITERIA = "\0criteria"  # the (section, text) pairs of a row that was split


class Extent(IntEnum):
    """How much of a trial one input row holds."""

    PART = 0  # one statement, or one section
    PAIR = 1  # one inclusion and one exclusion criterion: a short record, or a row of two lists
    WHOLE = 2
    COUNTRY = 3  # one of a trial's national records, which complement each other


class Origin(NamedTuple):
    """Equal for the rows that are known to belong to one record."""

    source: str  # the file, and the sheet if it has any
    record: str = ""  # distinguishes the records of one trial in `source`
    extent: Extent = Extent.PART
    anonymous_key: str = ""  # identifies a trial that has no id
    cohort: str = ""
    updated: str = ""
    version: str = ""
    is_labelled: bool = False


def get_criteria(row: Row) -> list[tuple[str, str]]:
    """Return the (section, text) pairs of `row`, as `Table` yields it."""
    return row.get(CRITERIA) or [(row.get("section") or "unknown", row["text"])]

"""Readers that convert every supported input to one row per statement."""

from beacon.readers.criteria import add_criteria_columns, read_criteria
from beacon.readers.details import DETAILS
from beacon.readers.formats import EncodedPath, read_rows
from beacon.readers.options import Row
from beacon.readers.paths import expand_paths

__all__ = [
    "DETAILS",
    "EncodedPath",
    "Row",
    "add_criteria_columns",
    "expand_paths",
    "read_criteria",
    "read_rows",
]

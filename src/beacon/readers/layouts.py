"""Read a registry's records through its layout, for every file format."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from beacon.readers.details import DETAILS
from beacon.readers.options import ReaderOptions, Row
from beacon.readers.origins import Extent
from beacon.readers.registries import Layout, get_nested_value
from beacon.readers.tables import Table


class TrialReader:
    """Reads records, with `options`, as a table whose columns are the roles of `layout`."""

    def __init__(self, options: ReaderOptions, layout: Layout) -> None:
        omitted = set() if options.details else set(DETAILS) - {"updated"}
        omitted |= set() if options.keep_dates else {"date"}
        paths = {**dict.fromkeys(["trial_id", "condition", "date"], ()), **layout.paths}
        self._paths = {role: paths[role] for role in paths if role not in omitted}
        self._skip = layout.skip
        extent = Extent.COUNTRY if layout.per_country else Extent.WHOLE
        self._table = Table(list(self._paths), replace(options, columns={}), "study", extent)
        if layout.paths.keys() <= {"trial_id", "criteria"}:  # a document, not a registry
            self._table.apply_name_hints()

    def read_record(self, record: Mapping[str, Any], number: int) -> Iterator[Row]:
        """Yield the row for `record`, which is study `number` of its file, if it has criteria.

        Raises:
            BeaconError: If a field is not text, or the criteria are too long.
        """
        cells = []
        for paths in self._paths.values():
            value = None
            for path in paths:
                value = get_nested_value(record, path, self._skip)
                if any(value) if isinstance(value, list) else value:
                    break
            cells.append(value)
        return filter(None, [self._table.parse_row(cells, number)])

"""Compare studies that differ in some parameters."""

from typing import Any, NamedTuple

import pandas as pd

from beacon.evaluation.results import Results, StudyResults, convert_to_records
from beacon.evaluation.runs import ALL

TABLES = ("intervals", "differences", "intervals_at_half", "differences_at_half")


class SweepPoint(NamedTuple):
    """One combination of swept values, and its study."""

    values: dict[str, str]  # by swept key, as text
    study: StudyResults

    @property
    def title(self) -> str:
        """The swept values, as `key=value` pairs."""
        return ", ".join(f"{key}={value}" for key, value in self.values.items())


def compare_points(points: list[SweepPoint]) -> Results:
    """Return the intervals and differences of all `points`, on all test rows, as one report."""

    def concatenate_tables(table: str) -> pd.DataFrame:
        rows: list[dict[str, Any]] = [
            {"setting": point.title} | row
            for point in points
            for row in point.study["tables"].get(table, [])
            if row.get("slice", ALL) == ALL
        ]
        return pd.DataFrame(rows).drop(columns="slice", errors="ignore")

    return {
        "warning": next(filter(None, (point.study["warning"] for point in points)), None),
        "conclusion": [f"With {point.title}: {point.study['conclusion'][0]}" for point in points],
        "hardware": sorted({name for point in points for name in point.study["hardware"]}),
        "tables": convert_to_records({name: concatenate_tables(name) for name in TABLES}),
    }

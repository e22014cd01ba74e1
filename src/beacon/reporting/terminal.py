"""Results as plain text, for the end of a run."""

import textwrap
from itertools import groupby

from beacon.evaluation.results import ExternalResults, Records, Results
from beacon.reporting.tables import format_table


def format_results(results: Results) -> str:
    """Return the score tables and the conclusion of the study `results`."""
    paragraphs = [textwrap.fill(line, 100) for line in results["conclusion"]]
    return _format_summary(results["warning"], results["tables"]["table2_scores"], paragraphs)


def format_external_results(result: ExternalResults) -> str:
    """Return the score tables and the description of the external validation `result`."""
    return _format_summary(
        result["warning"], result["scores"], [textwrap.fill(result["description"], 100)]
    )


def _format_summary(warning: str | None, scores: Records, paragraphs: list[str]) -> str:
    blocks = []
    for name, rows in groupby(scores, key=lambda row: row["slice"]):
        # The deviations of the other metrics are in the report; here they would wrap.
        narrow = [
            {key: value for key, value in row.items() if not key.endswith("_sd") or key == "f1_sd"}
            for row in rows
        ]
        table = format_table(narrow).drop(columns="Slice").rename(columns={"System": name})
        blocks.append(table.to_string(index=False))
    return "\n\n".join(["", *blocks, *paragraphs, *filter(None, [warning])]) + "\n"

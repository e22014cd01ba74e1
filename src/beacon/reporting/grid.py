"""The offline trial-by-topic grid of `beacon ask --html`."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from beacon.readers import Row
from beacon.reporting.templating import write_template
from beacon.stance.answers import ANSWERS, Evidence, TrialAnswers
from beacon.stance.table import Totals


def build_grid_row(answered: TrialAnswers, changes: dict[str, Row]) -> dict[str, Any]:
    """Return the page's data for the trial in `answered`, with its `changes` by topic."""
    trial = answered.trial
    cells = [
        {
            "answer": verdict.answer,
            "evidence": list(map(_serialize_evidence, verdict.evidence)),
            **changes.get(topic, {}),
        }
        for topic, verdict in answered.verdicts.items()
    ]
    return {"id": trial.trial_id, **trial.details, "cells": cells}


def _serialize_evidence(evidence: Evidence) -> dict[str, Any]:
    """Split the text so that odd segments are matches. JavaScript offsets count UTF-16 units."""
    offsets = [0, *(offset for span in evidence.spans for offset in span), len(evidence.text)]
    segments = [evidence.text[start:end] for start, end in pairwise(offsets)]
    return {
        "section": evidence.section,
        "segments": segments,
        "takes_stance": evidence.takes_stance,
    }


def write_grid(
    rows: Sequence[dict[str, Any]],
    totals: Totals,
    destination: Path,
    *,
    is_sample: bool,
    only_changes: bool,
) -> None:
    """Write the grid as a self-contained page, with the trials as JSON data and never as markup.

    Args:
        rows: The results of `build_grid_row`.
        totals: The answer counts of all trials.
        destination: The HTML file.
        is_sample: Whether to state that the trials are synthetic.
        only_changes: Whether to state that only changed trials are listed.

    Raises:
        BeaconError: If `destination` cannot be written.
    """
    flags = {"is_sample": is_sample, "only_changes": only_changes}
    write_template("grid.html", destination, rows=rows, totals=totals, answers=ANSWERS, **flags)

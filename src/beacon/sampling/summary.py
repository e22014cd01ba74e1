"""A training set is the training rows, each with a count and a loss weight."""

from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd

from beacon.config.records import AugmentationSummary

HISTOGRAM_BINS = 40


class TrainingSet(NamedTuple):
    """The outputs of a variant's sampler node. The fields are named after its datasets."""

    training_set: pd.DataFrame
    augmentation_summary: AugmentationSummary


class SyntheticSet(NamedTuple):
    """A `TrainingSet`, followed by the table of synthetic points that produced it."""

    training_set: pd.DataFrame
    augmentation_summary: AugmentationSummary
    synthetics: pd.DataFrame


def build_training_set(
    counts: np.ndarray, weights: np.ndarray | float = 1.0, **details: Any
) -> TrainingSet:
    """Build the table that training reads, and its summary for the report and model card.

    Args:
        counts: How often each training row is drawn, of shape [rows].
        weights: Each row's loss weight, or one weight for all.
        **details: Further entries of the summary.

    Returns:
        A table with the columns `count` and `weight`, and the summary.
    """
    table = pd.DataFrame({"count": counts, "weight": weights}).astype({"count": "int64"})
    summary = {
        "unique_rows": len(counts),
        "draws": int(counts.sum()),
        "repeated_rows": int((counts > 1).sum()),
        "most_repeats": int(counts.max()),
    }
    return TrainingSet(table, cast(AugmentationSummary, summary | details))


def describe_synthetics(points: pd.DataFrame, cut_off: float | None) -> dict[str, Any]:
    """Return the acceptance rate (equation 10) and the score distribution, as summary entries.

    Args:
        points: One row per point, with `base`, `partner`, `target`, `score` and `accepted`.
        cut_off: τ as a cosine, or None if no filter was applied.
    """
    details: dict[str, Any] = {"synthetics": len(points), "cut_off": cut_off}
    if len(points):
        maps_to_parent = points[["base", "partner"]].eq(points["target"], axis="index").any(axis=1)
        heights, edges = np.histogram(points["score"].astype(float), HISTOGRAM_BINS)
        details |= {
            "acceptance_rate": float(points["accepted"].mean()),
            "lowest_score": float(points["score"].min()),
            "mapped_to_parent": float(maps_to_parent.mean()),
            "score_histogram": {"heights": heights.tolist(), "edges": edges.tolist()},
        }
    return details

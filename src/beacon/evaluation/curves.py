"""The data of the report's figures."""

from typing import NamedTuple

import pandas as pd
from sklearn.metrics import confusion_matrix_at_thresholds

from beacon.config.variants import M1_TUNED
from beacon.evaluation.runs import RowsBySeed, Systems, concatenate_seeds, group_by_slice
from beacon.stats.calibration import compute_reliability


class Curves(NamedTuple):
    """The error counts and curves of one system on one slice of the test rows."""

    errors: pd.DataFrame  # false positives and false negatives, a row per seed
    reliability: pd.DataFrame
    rates: pd.DataFrame | None  # a row per threshold; None if the slice has one class


def compute_slice_curves(systems: Systems) -> dict[str, dict[str, Curves]]:
    """Return the curves of `systems`, by slice and then by system.

    Systems with identical predictions are merged, as "M2 = M2.5", since their curves coincide.
    """
    names_by_key: dict[bytes, list[str]] = {}
    for name, seeds in systems.items():
        if name != M1_TUNED:
            key = concatenate_seeds(seeds)[["probability", "flagged"]].to_numpy(float).tobytes()
            names_by_key.setdefault(key, []).append(name)
    distinct = {" = ".join(names): systems[names[0]] for names in names_by_key.values()}
    return {
        title: {name: _compute_curves(seeds) for name, seeds in subset.items()}
        for title, subset in group_by_slice(distinct).items()
    }


def _compute_curves(seeds: RowsBySeed) -> Curves:
    errors = pd.DataFrame(
        {
            "False positives": (rows["flagged"] & ~rows["label"]).sum(),
            "False negatives": (~rows["flagged"] & rows["label"]).sum(),
        }
        for rows in seeds.values()
    )
    pooled = concatenate_seeds(seeds)
    labels, probabilities = pooled["label"].to_numpy(), pooled["probability"].to_numpy()
    rates = None
    if labels.any() and not labels.all():
        tn, fp, fn, tp, _ = confusion_matrix_at_thresholds(labels, probabilities)
        rates = pd.DataFrame(
            {
                "Recall": tp / (tp + fn),
                "Precision": tp / (tp + fp),
                "False positive rate": fp / (fp + tn),
                "Share of statements to review": (tp + fp) / len(labels),
            }
        )
    return Curves(errors, compute_reliability(labels, probabilities), rates)

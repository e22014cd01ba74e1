"""Tables of point estimates: the paper's Tables 2, 5 and 6."""

from collections.abc import Callable, Mapping

import pandas as pd
from sklearn.metrics import brier_score_loss

from beacon.evaluation.runs import Systems, concatenate_seeds
from beacon.stats.calibration import compute_calibration_error
from beacon.stats.metrics import compute_row_metrics

# Each maps a run's rows (`label`, `probability`, `flagged`) to named scores. Every name becomes a
# column of the validation scores and of Tables 2 and 5.
METRIC_FUNCTIONS: list[Callable[[pd.DataFrame], Mapping[str, float]]] = [compute_row_metrics]


def compute_seed_scores(systems: Systems) -> pd.DataFrame:
    """Apply the `METRIC_FUNCTIONS` to `systems`, and return one row per system and seed."""
    table = pd.DataFrame(
        {"system": name, "seed": seed}
        | {key: value for function in METRIC_FUNCTIONS for key, value in function(rows).items()}
        for name, seeds in systems.items()
        for seed, rows in seeds.items()
    )
    return table.astype({"seed": "Int64"})


def compute_mean_scores(per_seed: pd.DataFrame) -> pd.DataFrame:
    """Return each system's mean and sample standard deviation (`*_sd`) of `per_seed`."""
    grouped = per_seed.drop(columns="seed").groupby("system", sort=False)
    table = grouped.mean().join(grouped.std().add_suffix("_sd"))
    table.insert(0, "seeds", grouped.size())
    return table.reset_index()


def compute_calibration_scores(systems: Systems) -> pd.DataFrame:
    """Return the Brier score and expected calibration error of `systems`, pooled over seeds."""
    records = []
    for name, seeds in systems.items():
        rows = concatenate_seeds(seeds)
        labels, probabilities = rows["label"].to_numpy(), rows["probability"].to_numpy()
        brier = brier_score_loss(labels, probabilities, labels=[False, True])
        records.append((name, brier, compute_calibration_error(labels, probabilities)))
    return pd.DataFrame(records, columns=["system", "brier", "ece"])

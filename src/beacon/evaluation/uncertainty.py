"""Tables of intervals and tests: clustered by group and seed, or pooled as in the paper."""

import gc
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from beacon.config.variants import CONTROLS, M1_PLAIN, M1_TUNED, list_candidates
from beacon.evaluation.runs import Systems, concatenate_seeds, get_reference_rows
from beacon.stats.bootstrap import METRICS, compute_percentile_interval, resample_metrics
from beacon.stats.comparison import (
    SeedNoise,
    estimate_across_seeds,
    estimate_seed_noise,
    run_permutation_test,
)
from beacon.stats.metrics import run_mcnemar_test

AGAINST_SIMPLEST, AGAINST_CONTROLS = "Better than the simplest?", "Better than the controls?"
type Draws = dict[str, dict[int | None, np.ndarray]]  # system -> seed -> [METRICS, 1 + resamples]


def _get_predictions(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return rows["probability"].to_numpy(), rows["flagged"].to_numpy()


def draw_paired_resamples(systems: Systems, resamples: int) -> Draws:
    """Bootstrap the metrics of every run in `systems`, on the same `resamples` draws of groups."""
    rows = get_reference_rows(systems)
    labels, groups = rows["label"].to_numpy(), rows["group"].to_numpy()
    runs = [_get_predictions(run) for seeds in systems.values() for run in seeds.values()]
    values = iter(resample_metrics(labels, groups, runs, resamples))
    return {name: {seed: next(values) for seed in seeds} for name, seeds in systems.items()}


def _pool_seed_noise(draws: Draws, metric: str, system_count: int = 1) -> SeedNoise:
    """Return the seed variance of a sum or difference of `system_count` trained systems."""
    networks = (seeds for name, seeds in draws.items() if name not in (M1_TUNED, M1_PLAIN))
    index = METRICS.index(metric)
    scores = (np.array([run[index, 0] for run in seeds.values()]) for seeds in networks)
    variance, dof = estimate_seed_noise(scores)
    return SeedNoise(system_count * variance, dof)


def compute_intervals(systems: Systems, draws: Draws) -> pd.DataFrame:
    """Return the mean and 95% interval of each metric of `systems`, from their `draws`."""
    table, group_count = [], get_reference_rows(systems)["group"].nunique()
    noise = {metric: _pool_seed_noise(draws, metric) for metric in METRICS}
    for name, seeds in draws.items():
        row: dict[str, Any] = {"system": name}
        for index, metric in enumerate(METRICS):
            values = np.array(list(seeds.values()))[:, index]
            value, low, high, _ = estimate_across_seeds(values, group_count, noise[metric])
            row |= {metric: value, f"{metric}_low": max(low, 0), f"{metric}_high": min(high, 1)}
        table.append(row)
    return pd.DataFrame(table)


def plan_comparisons(systems: Systems, leader: str | None) -> dict[str, list[tuple[str, str]]]:
    """Return the pairs of `systems` to compare, by question.

    `leader` is the variant that validation F1 selected, so the plan is independent of the test
    rows. If it is None, nothing is compared. A control that duplicates M1 is omitted.
    """
    if leader is None:
        return {}
    simplest, *others = list_candidates(systems)
    controls = [name for name in systems if name in CONTROLS]
    if leader == "M1":
        controls = [name for name in controls if name not in (M1_TUNED, M1_PLAIN)]
    elif M1_TUNED in controls:
        tuned, default = (concatenate_seeds(systems[name])["flagged"] for name in (M1_TUNED, "M1"))
        if tuned.equals(default):
            controls.remove(M1_TUNED)
    return {
        AGAINST_SIMPLEST: [(name, simplest) for name in others],
        AGAINST_CONTROLS: [(leader, name) for name in controls],
    }


def compute_differences(systems: Systems, draws: Draws, leader: str | None) -> pd.DataFrame:
    """Test the planned differences in F1.

    Args:
        systems: The test rows of each system.
        draws: Their result of `draw_paired_resamples`.
        leader: As for `plan_comparisons`.

    Returns:
        One row per comparison, with the difference, its 95% interval, `p` and `p_holm`. Holm's
        correction is applied within each question.
    """
    table = pd.DataFrame(
        {"question": question, "system": first, "against": second} | result
        for question, pairs in plan_comparisons(systems, leader).items()
        for first, second in pairs
        if (result := _test_difference(systems, draws, first, second))
    )
    if len(table):
        table["p_holm"] = table.groupby("question")["p"].transform(_adjust_holm)
    return table


def _adjust_holm(p_values: pd.Series) -> np.ndarray:
    gc.freeze()  # `multipletests` runs a full collection, which would traverse every object
    try:
        return np.asarray(multipletests(p_values, method="holm")[1])
    finally:
        gc.unfreeze()


def _test_difference(systems: Systems, draws: Draws, first: str, second: str) -> dict[str, float]:
    """Compare F1 on shared seeds. Its p-value is the larger of the bootstrap and permutation's."""
    is_deterministic = None in systems[second]
    seeds = [seed for seed in systems[first] if is_deterministic or seed in systems[second]]
    if not seeds:
        return {}
    runs = (first, seeds), (second, [None] * len(seeds) if is_deterministic else seeds)
    first_draws, second_draws = (np.array([draws[name][k] for k in keys]) for name, keys in runs)
    differences = (first_draws - second_draws)[:, METRICS.index("f1")]
    noise = _pool_seed_noise(draws, "f1", system_count=1 if is_deterministic else 2)
    rows = get_reference_rows(systems)
    value, low, high, p_value = estimate_across_seeds(differences, rows["group"].nunique(), noise)
    flagged = (np.array([systems[name][k]["flagged"] for k in keys]) for name, keys in runs)
    exact_p = run_permutation_test(rows["label"].to_numpy(), rows["group"].to_numpy(), *flagged)
    estimate = {"difference": value, "difference_low": low, "difference_high": high}
    return {"seeds": len(seeds), **estimate, "p": max(np.nan_to_num(p_value, nan=1), exact_p)}


def compute_pooled_intervals(systems: Systems, resamples: int) -> pd.DataFrame:
    """Return the paper's Table 3: percentile intervals of the variants in `systems`.

    The rows of all seeds are pooled, and resampled `resamples` times as if independent.
    """
    table = []
    for name in list_candidates(systems):
        rows = concatenate_seeds(systems[name])
        labels, groups = rows["label"].to_numpy(), np.arange(len(rows))
        (draws,) = resample_metrics(labels, groups, [_get_predictions(rows)], resamples)
        row: dict[str, Any] = {"system": name}
        for metric, values in zip(METRICS, draws, strict=True):
            low, high = compute_percentile_interval(values)
            row |= {metric: values[0], f"{metric}_low": low, f"{metric}_high": high}
        table.append(row)
    return pd.DataFrame(table)


def compute_pooled_mcnemar(systems: Systems) -> pd.DataFrame:
    """Return the paper's Table 4: McNemar's test of each two variants in `systems`.

    The rows of their shared seeds are pooled.
    """
    records = []
    for first, second in combinations(list_candidates(systems), 2):
        if seeds := [seed for seed in systems[first] if seed in systems[second]]:
            pooled = (pd.concat(systems[name][seed] for seed in seeds) for name in (first, second))
            correct = [(rows["flagged"] == rows["label"]).to_numpy() for rows in pooled]
            _, n01, n10, _ = np.bincount(2 * correct[0] + correct[1], minlength=4).tolist()
            records.append((f"{first} vs {second}", n01, n10, *run_mcnemar_test(n01, n10)))
    return pd.DataFrame(records, columns=["comparison", "n01", "n10", "statistic", "p"])

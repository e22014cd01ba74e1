"""Equations 11 to 15: particle swarm search over (k, r, τ)."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from beacon.config.parameters import Search
from beacon.config.threads import map_in_threads
from beacon.sampling.augmenter import Augmenter, count_missing_rows, get_minority_mask
from beacon.search.objectives import compute_fitness
from beacon.search.surrogate import Surrogate, compute_linear_scores

type Evaluator = Callable[[int, float, float], dict[str, Any]]


def create_surrogate_evaluator(
    augmenter: Augmenter,
    train: tuple[np.ndarray, np.ndarray],
    validation: tuple[np.ndarray, np.ndarray],
    settings: Search,
    seed: int,
) -> Evaluator:
    """Create a function that augments, refits the surrogate and scores the validation rows.

    Args:
        augmenter: Draws augmentations of `train`.
        train: The training vectors and their boolean labels.
        validation: The validation vectors and their boolean labels.
        settings: The objective, the range of ratios and the threshold's scale.
        seed: The seed of every candidate's draws.

    Returns:
        A function from (k, ratio, threshold) to the `fitness` and the numbers of `synthetics` and
        of `accepted` points.
    """
    minority = get_minority_mask(train[1])
    typical_extra = count_missing_rows(train[1], sum(settings.ratio) / 2) / minority.sum()
    surrogate = Surrogate(*train, typical_counts=1 + minority * typical_extra)
    fitness_cache: dict[tuple[int, int, int] | None, float] = {}

    def evaluate_candidate(k: int, ratio: float, threshold: float) -> dict[str, Any]:
        augmented = augmenter.draw_augmentation(k, ratio, threshold, settings.scale, seed)
        drawn, accepted = len(augmented.synthetics), int(augmented.synthetics["accepted"].sum())
        # Equal k and equal counts of drawn and accepted points imply the same training set.
        key = (k, drawn, accepted) if accepted else None
        if key not in fitness_cache:
            scores = compute_linear_scores(validation[0], surrogate.fit(augmented.counts))
            fitness_cache[key] = compute_fitness(validation[1], scores, settings)
        return {"synthetics": drawn, "accepted": accepted, "fitness": fitness_cache[key]}

    return evaluate_candidate


def run_swarm(evaluate: Evaluator, settings: Search, max_k: int, seed: int) -> pd.DataFrame:
    """Maximize a candidate's fitness by global-best particle swarm optimization.

    Args:
        evaluate: Maps (k, ratio, threshold) to a dictionary with `fitness`. It is called from
            several threads.
        settings: The bounds and the swarm's hyperparameters.
        max_k: An upper limit on the bounds of k.
        seed: The seed of the swarm.

    Returns:
        One row per evaluation, in order. The best is the first with the highest `fitness`.
    """
    k_range = np.minimum(settings.k_neighbors, max_k)
    low, high = np.array([k_range, settings.ratio, settings.threshold]).T
    evaluations: list[dict[str, Any]] = []
    progress = tqdm(desc="Swarm", total=settings.particles * settings.iterations, disable=None)

    def evaluate_position(position: np.ndarray) -> dict[str, Any]:
        k, ratio, threshold = np.clip(low + position * (high - low), low, high).tolist()
        candidate = {"k_neighbors": round(k), "ratio": ratio, "threshold": threshold}
        return candidate | evaluate(round(k), ratio, threshold)

    def compute_costs(positions: np.ndarray) -> np.ndarray:
        iteration = len(evaluations) // settings.particles + 1
        results = map_in_threads(evaluate_position, list(positions))
        for particle, result in enumerate(results, start=1):
            evaluations.append({"iteration": iteration, "particle": particle} | result)
        progress.update(len(positions))
        return -np.array([result["fitness"] for result in results])

    with progress, _isolate_pyswarms(seed):
        from pyswarms.single import GlobalBestPSO

        # pyswarms initializes velocities in [0, 1) for any bounds, so search the unit cube.
        swarm = GlobalBestPSO(
            settings.particles,
            dimensions=3,
            options={"w": settings.inertia, "c1": settings.cognitive, "c2": settings.social},
            bounds=(np.zeros(3), np.ones(3)),
            bh_strategy="nearest",
        )
        swarm.optimize(compute_costs, settings.iterations, verbose=False)
    return pd.DataFrame(evaluations)


@contextmanager
def _isolate_pyswarms(seed: int) -> Iterator[None]:
    """Seed and restore NumPy's global generator, and stop pyswarms from configuring logging."""
    state, log_config = np.random.get_state(), os.environ.get("LOG_CFG")
    np.random.seed(seed)
    os.environ["LOG_CFG"] = str(Path(__file__).with_name("pyswarms_logging.yml"))
    try:
        yield
    finally:
        np.random.set_state(state)
        del os.environ["LOG_CFG"]
        if log_config is not None:
            os.environ["LOG_CFG"] = log_config

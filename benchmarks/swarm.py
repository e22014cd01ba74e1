"""The swarm search at the paper's size."""

import time
from typing import Any

import numpy as np

from beacon.sampling.augmenter import Augmenter, build_training_graph
from beacon.search.swarm import create_surrogate_evaluator, run_swarm
from benchmarks import stock_sampling
from benchmarks.harness import Inputs, Result, time_call, time_in_subprocess
from benchmarks.workloads import generate_embeddings, settings

SEED = 42
TIMED_QUANTILES = (1 / 6, 1 / 2, 5 / 6)  # of the candidates, by synthetic points


def _generate_splits() -> tuple[stock_sampling.Rows, stock_sampling.Rows]:
    return generate_embeddings(235_195, 25_884, 768, 1), generate_embeddings(50_400, 5_547, 768, 2)


def _time_search() -> tuple[float, list[dict[str, Any]]]:
    paper = settings("paper")
    train, validation = _generate_splits()
    start = time.perf_counter()
    graph = build_training_graph(train[0], train[1], paper.neighbours)
    augmenter = Augmenter(train[0], train[1], graph, paper.neighbours)
    evaluate = create_surrogate_evaluator(augmenter, train, validation, paper.search, SEED)
    evaluations = run_swarm(evaluate, paper.search, paper.neighbours.max_k, SEED)
    seconds = time.perf_counter() - start
    ranks = [int(quantile * len(evaluations)) for quantile in TIMED_QUANTILES]
    candidates = evaluations.sort_values("synthetics").iloc[ranks].to_dict("records")
    for candidate in candidates:
        candidate["point"] = candidate["k_neighbors"], candidate["ratio"], candidate["threshold"]
        augmentation = augmenter.draw_augmentation(*candidate["point"], "cosine", SEED)
        candidate["counts"] = augmentation.counts
    return seconds, candidates


def run_benchmark(_: Inputs) -> list[Result]:
    ours = time_in_subprocess(_time_search)
    seconds, candidates = ours.value
    train, validation = _generate_splits()
    times, mismatches, fitness_errors = [], [], []
    for candidate in candidates:
        chosen = time_call(stock_sampling.resample_rows, train, *candidate["point"], SEED)
        fitness = time_call(stock_sampling.compute_fitness, train, validation, chosen.value)
        times.append(chosen.seconds + fitness.seconds)
        counts = np.bincount(chosen.value)
        mismatches.append(stock_sampling.compute_mismatch_rate(candidate["counts"], counts))
        fitness_errors.append(abs(fitness.value - candidate["fitness"]))
    notes = (
        f"Baseline extrapolated from {len(times)} of 100 candidates. {ours.gigabytes:.1f} GB. "
        f"Rows differ by at most {max(mismatches):.4%}, fitness by {max(fitness_errors):.5f}."
    )
    agrees = max(mismatches) < 1e-3 and max(fitness_errors) < 1e-3
    work = "Swarm search, 235,195 × 768"
    return [Result(work, 100 * float(np.mean(times)), seconds, 50, notes, agrees)]

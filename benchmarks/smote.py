"""One `SemanticSMOTE.fit_resample`."""

import numpy as np

from beacon import SemanticSMOTE
from benchmarks import stock_sampling
from benchmarks.harness import Inputs, Result, time_call
from benchmarks.workloads import generate_embeddings


def run_benchmark(_: Inputs) -> list[Result]:
    return [
        _compare_samplers(90_000, 10_000, 2, 2),
        _compare_samplers(4_500, 500, 1, 5),
        _compare_samplers(300, 40, 1, 20),
    ]


def _compare_samplers(rows: int, minority: int, target: float, repeats: int) -> Result:
    train = generate_embeddings(rows, minority, 384, 1)
    sampler = SemanticSMOTE(sampling_strategy=1.0, random_state=0)

    def run_baseline() -> tuple[np.ndarray, ...]:
        indices = stock_sampling.resample_rows(train, 5, 1.0, 0.85, 0)
        return indices, train[0][indices], train[1][indices]

    ours = time_call(sampler.fit_resample, *train, repeats=repeats)
    baseline = time_call(run_baseline, repeats=repeats)
    mismatch = stock_sampling.compute_mismatch_rate(
        np.bincount(sampler.sample_indices_), np.bincount(baseline.value[0])
    )
    work = f"`fit_resample`, {minority:,} of {rows:,} rows"
    notes = f"{mismatch:.4%} of rows differ."
    return Result(work, baseline.seconds, ours.seconds, target, notes, mismatch < 1e-3)

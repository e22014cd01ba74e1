"""Bootstrap intervals at the paper's size."""

import numpy as np
from scipy.special import expit
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from beacon.stats.bootstrap import resample_metrics
from benchmarks.harness import Inputs, Result, time_call

ROWS, POSITIVES, SEEDS, RESAMPLES = 50_400, 5_547, 3, 2000


def run_benchmark(_: Inputs) -> list[Result]:
    rng = np.random.default_rng(1)
    labels = rng.permutation(ROWS) < POSITIVES
    scores = [expit(rng.normal(7 * labels - 4.5, 1.8)) for _ in range(SEEDS)]
    runs = [(each, each >= 0.5) for each in scores]

    def run_baseline() -> np.ndarray:
        draws = np.random.default_rng(0)
        draws.integers(ROWS, size=ROWS)  # `resample_metrics` discards its first draw
        values = []
        for _ in range(RESAMPLES):
            rows = draws.integers(ROWS, size=ROWS)
            truth = labels[rows]
            values += [
                (
                    f1_score(truth, flagged[rows]),
                    roc_auc_score(truth, score[rows]),
                    average_precision_score(truth, score[rows]),
                )
                for score, flagged in runs
            ]
        return np.reshape(values, (RESAMPLES, SEEDS, 3)).transpose(1, 2, 0)

    ours = time_call(resample_metrics, labels, np.arange(ROWS), runs, RESAMPLES)
    baseline = time_call(run_baseline)
    max_error = float(np.abs(ours.value[..., 1:] - baseline.value).max())
    work, notes = "2,000 resamples of 3 × 50,400", f"Metrics differ by at most {max_error:.0e}."
    return [Result(work, baseline.seconds, ours.seconds, 20, notes, max_error < 1e-5)]

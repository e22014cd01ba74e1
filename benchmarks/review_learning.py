"""How well the review loop learns and stops, under a simulated reviewer.

python -m benchmarks.review_learning wasted DATA PEER_PYTHON
python -m benchmarks.review_learning stopping DATA
python -m benchmarks.review_learning smote DATA
python -m benchmarks.review_learning chance
"""

import json
import os
import subprocess
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

from beacon.review import Review, learner, loop
from beacon.review.stopping import StoppingTest
from beacon.sampling.semantic_smote import SemanticSMOTE
from beacon.text.normalization import normalize_text
from benchmarks.review_simulation import Pool, count_wasted_reviews, iter_reviewed_rows, load_pools

DATA = click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
SEEDS = click.option("--seeds", default=3, help="Pairs of starting labels for each question.")
STOPPING_SEEDS = {"english": 33, "clinical_trial_parser": 6, "chia": 1}  # 503 reviews
TARGETS = (0.8, 0.9, 0.95)


def iter_questions(data: Path) -> Iterator[tuple[str, Pool, np.ndarray]]:
    """Yield the name, the pool and the true answers of each question in `data`."""
    for pool in load_pools(data, normalize_text):
        for name, truth in pool.questions.items():
            yield f"{pool.name}/{name}", pool, truth


def simulate_reviews(
    data: Path, seeds: int, create_review: Callable[..., Review] = Review
) -> pd.DataFrame:
    """Return the wasted reviews, with one row per question and one column per seed."""
    wasted = {
        key: [
            count_wasted_reviews(create_review(pool.criteria, seed=seed), truth, seed)
            for seed in range(seeds)
        ]
        for key, pool, truth in iter_questions(data)
    }
    return pd.DataFrame(wasted).T


def print_comparison(baseline: pd.DataFrame, ours: pd.DataFrame, names: list[str]) -> None:
    """Print both mean counts per question, and the geometric means of their ratio."""
    logs = np.log((baseline + 10) / (ours + 10)).mean(axis=1)[ours.index]
    sets = logs.index.str.split("/").str[0]
    # Every second question of a set, from its first, was used to choose the learner's design.
    usage = np.where(
        logs.groupby(sets).cumcount() % 2, "not used for choosing", "used for choosing"
    )
    means = [baseline.mean(axis=1), ours.mean(axis=1), np.exp(logs)]
    table = pd.concat(means, axis=1, keys=[*names, "ratio"]).loc[ours.index]
    click.echo(table.round(2).assign(part=usage).to_string())
    for groups in (sets, usage, np.full(len(logs), "all")):
        click.echo(np.exp(logs.groupby(groups).mean()).round(2).to_string())


@click.group()
def main() -> None:
    """DATA holds questions/ and chip_english/."""


@main.command("wasted")
@DATA
@click.argument("peer_python", type=click.Path(exists=True, path_type=Path))
@SEEDS
def compare_with_asreview(data: Path, peer_python: Path, seeds: int) -> None:
    """Compare with ASReview. PEER_PYTHON is the interpreter of an environment that has it."""
    with tempfile.TemporaryDirectory() as directory:
        for name, criteria, truths in load_pools(data, normalize_text):
            content: dict[str, Any] = {"section": ""} | criteria.to_dict("list")
            content["questions"] = {question: truth.tolist() for question, truth in truths.items()}
            (Path(directory) / f"{name}.json").write_text(json.dumps(content))
        interpreter = str(peer_python.absolute())
        command = [interpreter, "-m", "benchmarks.review_peer", directory, str(seeds)]
        # ASReview leaves a cache in the working directory.
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        peer = json.loads(subprocess.check_output(command, cwd=directory, env=environment))
    names = [f"ASReview {peer['version']}", "BEACoN"]
    print_comparison(pd.DataFrame(peer["wasted"]).T, simulate_reviews(data, seeds), names)


@main.command("smote")
@DATA
@SEEDS
def compare_with_smote(data: Path, seeds: int) -> None:
    """The same loop, with the positives that SemanticSMOTE adds to each fit."""

    class Augmented(learner.TrainingInputs):
        def __init__(self, statements: Any, rows: Any, is_positive: Any, weights: Any) -> None:
            if 2 <= is_positive.sum() < (~is_positive).sum():
                sampler = SemanticSMOTE(
                    k_neighbors=min(5, int(is_positive.sum()) - 1), random_state=0
                )
                sampler.fit_resample(
                    context[0].get_vectors([text for _, text in statements]), is_positive
                )
                # It maps each new point back to a statement, so its whole effect is a count.
                weights = weights * np.bincount(sampler.sample_indices_)
            super().__init__(statements, rows, is_positive, weights)

    def create_review(criteria: pd.DataFrame, seed: int) -> Review:
        review = Review(criteria, seed=seed)
        context[:] = [review._learner.context]
        context[0].request_vectors([text for _, text in review.pool.statements])
        return review

    context: list[Any] = []
    with patch.object(learner, "TrainingInputs", Augmented):
        augmented = simulate_reviews(data, seeds, create_review)
    print_comparison(simulate_reviews(data, seeds), augmented, ["without", "with SemanticSMOTE"])


@main.command("stopping")
@DATA
@patch.object(loop, "ReviewEncoder", cache(loop.ReviewEncoder))  # loaded once, not 503 times
def simulate_stopping(data: Path) -> None:
    """Test the stopping rule after every answer, and stop as soon as it holds."""
    outcomes = []
    for _, pool, truth in iter_questions(data):
        for seed in range(STOPPING_SEEDS[pool.name]):
            review = Review(pool.criteria, seed=seed)
            batches = iter_reviewed_rows(review, truth, seed, batch_divisor=2)
            answers = truth[next(read for read in batches if review.can_stop(max(TARGETS)))]
            found = np.cumsum(answers) / truth.sum()
            for target in TARGETS:
                stop = _find_first_stop(answers, len(truth), target)
                minimum = np.searchsorted(found, target) + 1
                outcomes.append(
                    (target, pool.name, found[stop - 1], stop, stop / len(truth), minimum)
                )
    table = pd.DataFrame(outcomes, columns=["target", "set", "recall", "read", "share", "least"])
    table["missed"] = table["recall"] < table["target"]
    for groups in (["target", "set"], ["target"]):
        summary = table.groupby(groups).agg(
            reviews=("missed", "size"),
            missed=("missed", "sum"),
            mean_recall=("recall", "mean"),
            median_read=("read", "median"),
            median_share=("share", "median"),
            median_needed=("least", "median"),
        )
        click.echo(summary.round(3).to_string())


@main.command("chance")
def simulate_random_order() -> None:
    """The rule's worst case: statements in random order, 500 reviews for each setting."""
    rng, size = np.random.default_rng(2), 3000
    for positives, target in product((10, 30, 100), TARGETS):
        misses = sum(stops_too_early(rng.permutation(size) < positives, target) for _ in range(500))
        click.echo(
            f"{positives} positives in {size}, recall {target}: missed in {misses / 500:.1%}"
        )


def stops_too_early(answers: np.ndarray, target: float) -> bool:
    """Return whether the rule holds before recall `target`. It peaks just before a positive."""
    finds = np.flatnonzero(answers)
    return any(
        StoppingTest(answers[:read], found, 0, len(answers) - read).supports_recall(target)
        for found, read in enumerate(finds)
        if found / len(finds) < target
    )


def _find_first_stop(answers: np.ndarray, size: int, target: float) -> int:
    """Bisect each run of negatives, since the evidence is monotonic between two positives."""

    def can_stop(read: int) -> bool:
        return StoppingTest(
            answers[2:read], int(answers[:read].sum()), 0, size - read
        ).supports_recall(target)

    positives = np.flatnonzero(answers)
    for position, end in zip(positives, [*positives[1:], len(answers)], strict=True):
        if can_stop(end):
            return int(position) + 1 + bisect_left(range(position + 1, end + 1), True, key=can_stop)
    raise AssertionError("The review stopped, so the rule must have held.")


if __name__ == "__main__":
    main()

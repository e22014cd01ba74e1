import logging

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from beacon.sampling.augmenter import Augmenter, build_training_graph
from beacon.search.objectives import compute_fitness
from beacon.search.surrogate import Surrogate, compute_linear_scores
from beacon.search.swarm import create_surrogate_evaluator, run_swarm


def test_surrogate_matches_logistic_regression_on_repeated_rows():
    vectors, labels = make_classification(3000, 40, weights=[0.9], flip_y=0.05, random_state=0)
    vectors, labels = (vectors + 3).astype(np.float32), labels.astype(bool)
    counts = 1 + labels * np.random.default_rng(0).poisson(8, len(labels))
    solution = Surrogate(vectors, labels, 1 + 3.0 * labels).fit(counts)
    reference = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    reference.fit(np.repeat(vectors.astype(float), counts, axis=0), np.repeat(labels, counts))
    np.testing.assert_allclose(
        compute_linear_scores(vectors, solution), reference.decision_function(vectors), atol=0.02
    )


def test_evaluator_is_independent_of_order_and_threads(parameters, monkeypatch):
    vectors, labels = make_classification(1200, 20, weights=[0.85], random_state=0)
    rows = (vectors + 0.5).astype(np.float32), labels.astype(bool)
    options = parameters(search={"particles": 6, "iterations": 6, "threshold": [0.3, 0.95]})
    augmenter = Augmenter(
        *rows, build_training_graph(*rows, options.neighbours), options.neighbours
    )

    def create_evaluator():
        return create_surrogate_evaluator(augmenter, rows, rows, options.search, 1)

    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    evaluations = run_swarm(create_evaluator(), options.search, 15, 1)
    assert 1 < evaluations["fitness"].nunique() < len(evaluations)
    for row in evaluations.itertuples():
        isolated = create_evaluator()(row.k_neighbors, row.ratio, row.threshold)
        assert row.fitness == pytest.approx(isolated["fitness"], abs=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"objective": "auprc"}, (1 + 2 / 4) / 2),
        ({"objective": "cost"}, -2 / 5),  # two false positives are cheaper than one miss
        ({"objective": "cost", "false_negative_cost": 1}, -1 / 5),
        ({"objective": "precision_at_recall"}, 2 / 4),
        ({"objective": "precision_at_recall", "recall": 0.5}, 1),
    ],
)
def test_compute_fitness_matches_worked_example(parameters, options, expected):
    labels, scores = np.array([1, 0, 0, 1, 0], dtype=bool), np.array([5.0, 4, 3, 2, 1])
    assert compute_fitness(labels, scores, parameters(search=options).search) == pytest.approx(
        expected
    )


def test_run_swarm_finds_bounded_optimum_without_side_effects(parameters, tmp_path, monkeypatch):
    def evaluate_paraboloid(k, ratio, threshold):
        return {"fitness": -(((k - 7) / 12) ** 2) - (ratio - 0.6) ** 2 - (threshold - 2) ** 2}

    monkeypatch.chdir(tmp_path)
    settings = parameters(search={"particles": 10, "iterations": 15}).search
    handlers, state = list(logging.getLogger().handlers), np.random.get_state()[1].copy()
    evaluations = run_swarm(evaluate_paraboloid, settings, max_k=12, seed=1)

    best = evaluations.loc[evaluations["fitness"].idxmax()]
    assert len(evaluations) == 150
    assert (best["k_neighbors"], best["threshold"]) == (7, 0.95)
    assert best["ratio"] == pytest.approx(0.6, abs=0.03)
    assert evaluations["k_neighbors"].between(3, 12).all()
    assert evaluations.equals(run_swarm(evaluate_paraboloid, settings, max_k=12, seed=1))
    assert not evaluations.equals(run_swarm(evaluate_paraboloid, settings, max_k=12, seed=2))
    assert logging.getLogger().handlers == handlers
    assert (np.random.get_state()[1] == state).all()
    assert list(tmp_path.iterdir()) == []

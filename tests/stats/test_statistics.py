import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from beacon.config.parameters import Decision
from beacon.errors import BeaconError
from beacon.evaluation.scores import compute_mean_scores, compute_seed_scores
from beacon.evaluation.uncertainty import (
    compute_differences,
    compute_pooled_mcnemar,
    draw_paired_resamples,
)
from beacon.stats.bootstrap import compute_percentile_interval, resample_metrics
from beacon.stats.calibration import compute_calibration_error, fit_decision_rule
from beacon.stats.comparison import estimate_across_seeds, run_permutation_test
from beacon.stats.multiclass import compute_macro_f1, compute_macro_scores
from beacon.stats.recall_bound import find_recall_threshold


def make_predictions(fp, fn, positives=5547, total=50400):
    labels = np.arange(total) < positives
    flagged = labels.copy()
    flagged[:fn], flagged[positives : positives + fp] = False, True
    return pd.DataFrame({"label": labels, "probability": flagged * 1.0, "flagged": flagged})


@pytest.mark.parametrize(
    ("errors", "mean", "deviation"),
    [
        ([(363, 421), (337, 419), (404, 336)], 0.9313, 0.0024),
        ([(367, 302), (344, 380), (463, 228)], 0.9379, 0.0029),
    ],
)
def test_compute_mean_scores_reproduces_paper_table_2(errors, mean, deviation):
    seeds = {seed: make_predictions(*counts) for seed, counts in enumerate(errors)}
    row = compute_mean_scores(compute_seed_scores({"M": seeds})).iloc[0]
    assert (round(row["f1"], 4), round(row["f1_sd"], 4)) == (mean, deviation)


@pytest.mark.parametrize(
    ("n01", "n10", "statistic", "p_value"),
    [
        (796, 935, 11.0017, 0.000910),
        (817, 996, 17.4760, 0.000029),
        (727, 923, 23.0455, 0.000002),
        (760, 817, 1.9886, 0.158489),
        (782, 799, 0.1619, 0.687392),
        (0, 0, 0, 1),
    ],
)
def test_compute_pooled_mcnemar_reproduces_paper_table_4(n01, n10, statistic, p_value):
    systems = {"M1": {1: make_predictions(n01, 0)}, "M2": {1: make_predictions(0, n10)}}
    row = compute_pooled_mcnemar(systems).iloc[0]
    assert (row["n01"], row["n10"]) == (n01, n10)
    assert (round(row["statistic"], 4), round(row["p"], 6)) == (statistic, p_value)


def test_resample_metrics_matches_sklearn_on_drawn_groups():
    rng = np.random.default_rng(1)
    labels, groups = rng.random(300) < 0.3, np.arange(300) % 40
    scores = np.round(rng.normal(labels), 1)  # with ties
    (values,) = resample_metrics(labels, groups, [(scores, scores > 0.5)], 3, seed=5)
    draws = np.random.default_rng(5).integers(40, size=(4, 40))
    draws[0] = np.arange(40)
    for drawn, found in zip(draws, values.T, strict=True):
        rows = np.concatenate([np.flatnonzero(groups == group) for group in drawn])
        y, s = labels[rows], scores[rows]
        expected = [f1_score(y, s > 0.5), roc_auc_score(y, s), average_precision_score(y, s)]
        np.testing.assert_allclose(found, expected, atol=1e-6)


def simulate_test_set(rng, trials, seed_skills):
    """Trials differ in prevalence and difficulty; seeds in skill and row by row."""
    groups = np.repeat(np.arange(trials), 6)
    labels = rng.random(len(groups)) < rng.beta(1, 2, trials)[groups]
    ease, noise = rng.normal(1, 0.7, trials)[groups], rng.normal(size=len(groups))
    scores = [
        (2 * labels - 1) * (ease + skill) + noise + rng.normal(0, 0.5, len(groups))
        for skill in seed_skills
    ]
    return labels, groups, [(each, each > 0) for each in scores]


@pytest.mark.parametrize("seed_spread", [0.0, 0.05, 0.2])
def test_estimate_across_seeds_has_nominal_coverage_unlike_pooling(seed_spread):
    rng = np.random.default_rng(0)
    skills = seed_spread * norm.ppf((np.arange(15) + 0.5) / 15)
    truth = resample_metrics(*simulate_test_set(rng, 60_000, skills), 0)[:, 0, 0].mean()
    covered = []
    for trial in range(300):
        labels, groups, runs = simulate_test_set(rng, 150, rng.normal(0, seed_spread, 6))
        f1 = resample_metrics(labels, groups, runs, 120, trial)[:, 0]
        level = estimate_across_seeds(f1[:3], 150)
        difference = estimate_across_seeds(f1[:3] - f1[3:], 150)
        concatenated = tuple(np.concatenate(part) for part in zip(*runs[:3], strict=True))
        pooled = resample_metrics(np.tile(labels, 3), np.arange(2700), [concatenated], 120, trial)
        low, high = compute_percentile_interval(pooled[0, 0])
        assert (difference.p_value < 0.05) == (not difference.low <= 0 <= difference.high)
        covered.append(
            [level.low <= truth <= level.high, difference.p_value >= 0.05, low <= truth <= high]
        )
    level_rate, difference_rate, pooled_rate = np.mean(covered, axis=0)
    assert 0.92 <= level_rate <= 0.99
    assert 0.92 <= difference_rate <= 0.99
    assert pooled_rate < 0.75


def test_permutation_test_is_exact_with_few_groups():
    labels, groups = np.arange(400) < 100, np.arange(400) // 2
    with_errors = labels.copy()
    with_errors[[0, 1, 2, 4, 6, 8, 10]] = False  # seven rows in six trials
    assert run_permutation_test(labels, groups, labels[None], with_errors[None]) == 2 / 2**6
    assert run_permutation_test(labels, groups, labels[None], labels[None]) == 1


def make_systems(**misses):
    """Each seed of each system misses that many of 200 positives."""
    rows = pd.DataFrame({"label": np.arange(1000) < 200, "group": np.arange(1000) // 2})

    def make_run(count):
        flagged = rows["label"] & (rows.index >= count)
        return rows.assign(flagged=flagged, probability=flagged.astype(float))

    names = {"keyword": "Keyword rule", "tuned": "M1, tuned threshold"}
    return {
        names.get(name, name): {seed: make_run(count) for seed, count in seeds.items()}
        for name, seeds in misses.items()
    }


def test_compute_differences_tests_planned_pairs_on_shared_seeds():
    m1 = {1: 40, 2: 90}
    systems = make_systems(M1=m1, M2={1: 34}, M3={1: 10}, tuned=m1, keyword={None: 120})
    table = compute_differences(systems, draw_paired_resamples(systems, 200), "M3").set_index(
        ["system", "against"]
    )
    assert list(table.index) == [("M2", "M1"), ("M3", "M1"), ("M3", "Keyword rule")]
    assert table.loc[("M3", "M1"), "difference"] == pytest.approx(380 / 390 - 320 / 360)
    assert table.loc[("M2", "M1"), "p"] == 2 / 2**3
    assert table["p_holm"].tolist() == pytest.approx(table["p"] * [1, 2, 1])
    alone = compute_differences(systems, draw_paired_resamples(systems, 200), "M1")
    assert "M1, tuned threshold" not in set(alone["against"])


def test_compute_differences_detects_large_effect_despite_seed_variance():
    systems = make_systems(
        M1={1: 50, 2: 62}, M2={1: 58, 2: 64}, M3={1: 55, 2: 63}, keyword={None: 104}
    )
    difference = compute_differences(systems, draw_paired_resamples(systems, 200), "M1").iloc[-1]
    assert difference["against"] == "Keyword rule"
    assert difference["difference"] == pytest.approx(0.19, abs=0.01)
    assert difference["p_holm"] < 0.01


def test_fit_decision_rule_calibrates_shifted_logits():
    rng = np.random.default_rng(0)
    true_logits = rng.normal(-2, 2, 20_000)
    labels, logits = rng.random(20_000) < expit(true_logits), 2 * true_logits + 3
    rule = fit_decision_rule(labels, logits, Decision(threshold=None, calibrate=True))
    probabilities = rule.compute_probability(logits)
    assert compute_calibration_error(labels, expit(logits)) > 0.1
    assert compute_calibration_error(labels, probabilities) < 0.01
    others = [f1_score(labels, probabilities >= t) for t in np.linspace(0.05, 0.95, 19)]
    assert f1_score(labels, probabilities >= rule.threshold) >= max(others)


def test_find_recall_threshold_needs_59_independent_positives_for_95_percent():
    assert find_recall_threshold(np.arange(59.0), np.arange(59), 0.95) == 0
    assert find_recall_threshold(np.arange(93.0), np.arange(93), 0.95) == 1
    with pytest.raises(BeaconError, match="too few positives"):
        find_recall_threshold(np.arange(58.0), np.arange(58), 0.95)
    with pytest.raises(BeaconError, match="too few positives"):
        find_recall_threshold(np.array([]), np.array([]), 0.5)


def test_find_recall_threshold_holds_with_clustered_scores():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 8)
    covered_by_unit = {"by trial": [], "as if independent": []}
    for _ in range(200):
        scores = 0.8 * rng.normal(size=60)[groups] + 0.6 * rng.normal(size=480)
        for name, units in zip(covered_by_unit, (groups, np.arange(480)), strict=True):
            covered_by_unit[name].append(norm.sf(find_recall_threshold(scores, units, 0.9)) >= 0.9)
    assert np.mean(covered_by_unit["by trial"]) >= 0.93
    assert np.mean(covered_by_unit["as if independent"]) < 0.9


def test_macro_f1_averages_over_absent_categories():
    labels, predicted = np.array([0, 0, 1, 2]), np.array([0, 1, 1, 2])
    assert compute_macro_f1(labels, predicted, 44) == pytest.approx((2 / 3 + 2 / 3 + 1) / 44)
    assert compute_macro_scores(labels, predicted, 44, 100)["macro_f1"] == compute_macro_f1(
        labels, predicted, 44
    )

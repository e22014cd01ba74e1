import numpy as np
import pandas as pd
import pytest
import torch
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.utils.estimator_checks import parametrize_with_checks
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity

from beacon import BeaconError, SemanticSMOTE
from beacon.config.parameters import Neighbours
from beacon.sampling.augmenter import Augmenter, build_training_graph
from beacon.sampling.synthesis import Synthesizer, build_graph


def make_clusters(minority, majority, width=12, dtype=np.float64):
    """Shuffled rows of uneven length, so that Euclidean and cosine neighbours differ."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(minority + majority) < minority)
    vectors = rng.normal(size=(len(labels), width)) + 0.5 + 0.5 * labels[:, None]
    return (vectors * rng.uniform(0.3, 3, (len(labels), 1))).astype(dtype), labels


def draw_reference_points(vectors, labels, k, ratio="auto"):
    smote = SMOTE(sampling_strategy=ratio, k_neighbors=k, random_state=7)
    return smote.fit_resample(vectors, labels)[0][len(labels) :]


def compute_mean_top_cosine(points, reference, top_m):
    return np.sort(cosine_similarity(points, reference), axis=1)[:, -top_m:].mean(axis=1)


@pytest.mark.parametrize(
    ("minority", "majority", "k", "top_m", "width"),
    [(300, 3000, 5, 5, 12), (300, 400, 5, 5, 12), (20, 300, 15, 5, 3), (400, 4000, 3, 40, 200)],
)
def test_fit_resample_matches_imblearn_with_brute_force_filter(minority, majority, k, top_m, width):
    vectors, labels = make_clusters(minority, majority, width)
    points = draw_reference_points(vectors, labels, k)
    scores = compute_mean_top_cosine(points, vectors[labels], top_m)
    targets = np.flatnonzero(labels)[cosine_similarity(points, vectors[labels]).argmax(axis=1)]
    threshold = float(np.median(scores)) + 1e-9

    sampler = SemanticSMOTE(k_neighbors=k, threshold=threshold, top_m=top_m, random_state=7)
    resampled, new_labels = sampler.fit_resample(vectors, labels)

    synthetics = sampler.synthetics_
    base, partner = vectors[synthetics["base"]], vectors[synthetics["partner"]]
    np.testing.assert_array_equal(base + synthetics["step"][:, None] * (partner - base), points)
    np.testing.assert_allclose(synthetics["score"], scores, atol=1e-9)
    expected = np.concatenate([np.arange(len(labels)), targets[scores >= threshold]])
    np.testing.assert_array_equal(sampler.sample_indices_, expected)
    np.testing.assert_array_equal(resampled, vectors[expected])
    np.testing.assert_array_equal(new_labels, labels[expected])
    assert sampler.acceptance_rate_ == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize("k", [3, 9])
def test_augmenter_matches_brute_force_for_any_k_of_one_graph(k):
    vectors, labels = make_clusters(200, 900, dtype=np.float32)
    settings = Neighbours(max_k=15, top_m=5, margin=0.0)
    augmenter = Augmenter(
        vectors, labels, build_training_graph(vectors, labels, settings), settings
    )
    augmented = augmenter.draw_augmentation(k, 0.8, 0.25, "quantile", seed=7)

    points = draw_reference_points(vectors, labels, k, 0.8)
    near = compute_mean_top_cosine(points, vectors[labels], 5)
    far = compute_mean_top_cosine(points, vectors[~labels], 5)
    table = augmented.synthetics
    np.testing.assert_allclose(table["score"], near, atol=1e-5)
    np.testing.assert_allclose(table["separation"], near - far, atol=1e-5)
    assert (table["accepted"] == ((near >= np.quantile(near, 0.25)) & (near >= far))).all()
    assert 0 < table["accepted"].mean() < 0.75
    assert augmented.counts.sum() == len(labels) + table["accepted"].sum()
    assert (augmented.counts[~labels] == 1).all()


def test_fit_resample_matches_brute_force_with_duplicate_and_zero_rows():
    vectors, labels = make_clusters(80, 800)
    vectors[np.flatnonzero(labels)[:30]] = vectors[labels][0]
    vectors[np.flatnonzero(labels)[30:38]] = 0
    sampler = SemanticSMOTE(threshold=None, random_state=7)
    sampler.fit_resample(vectors, labels)
    expected = compute_mean_top_cosine(
        draw_reference_points(vectors, labels, 5), vectors[labels], 5
    )
    np.testing.assert_allclose(sampler.synthetics_["score"], expected, atol=1e-9)


@pytest.mark.parametrize("options", [{"sampling_strategy": 0.1}, {"threshold": 1.1}])
def test_fit_resample_adds_nothing_when_ratio_is_met_or_all_are_rejected(options):
    vectors, labels = make_clusters(30, 100)
    sampler = SemanticSMOTE(**options)
    np.testing.assert_array_equal(sampler.fit_resample(vectors, labels)[0], vectors)
    assert sampler.get_params().items() >= options.items()


def test_fit_resample_balances_all_classes_without_filter():
    vectors, labels = make_classification(300, n_classes=3, n_informative=4, weights=[0.1, 0.2])
    resampled = SemanticSMOTE(threshold=None).fit_resample(vectors, labels)[1]
    assert set(np.bincount(resampled)) == {np.bincount(labels).max()}


@pytest.mark.parametrize("is_sparse", [False, True])
def test_fit_resample_meets_ratio_with_auto_threshold(is_sparse):
    vectors, labels = make_classification(500, weights=[0.9], random_state=0)
    if is_sparse:  # as TF-IDF rows are: far apart, and never negative
        vectors = sparse.random(500, 300, 0.03, "csr", random_state=0)
    sampler = SemanticSMOTE(random_state=0)
    assert set(np.bincount(sampler.fit_resample(vectors, labels)[1])) == {(labels == 0).sum()}
    scores, accepted = sampler.synthetics_["score"], sampler.synthetics_["accepted"]
    assert sampler.acceptance_rate_ == pytest.approx(0.9, abs=0.01)
    assert scores[~accepted].max() <= scores[accepted].min()


@parametrize_with_checks([SemanticSMOTE(random_state=0)])
def test_semantic_smote_passes_imblearn_estimator_checks(estimator, check):
    check(estimator)


def test_semantic_smote_supports_frames_sparse_input_and_pipelines():
    vectors, labels = make_clusters(30, 100)
    sampler = SemanticSMOTE(threshold=None, random_state=0)
    frame, series = sampler.fit_resample(pd.DataFrame(vectors).add_prefix("x"), pd.Series(labels))
    assert (frame.columns[0], series.sum()) == ("x0", 100)
    np.testing.assert_allclose(
        sampler.fit_resample(sparse.csr_matrix(vectors), labels)[0].toarray(), frame
    )
    assert (
        make_pipeline(sampler, LogisticRegression()).fit(vectors, labels).score(vectors, labels)
        > 0.6
    )


def test_fit_resample_suggests_lower_k_with_too_few_rows():
    with pytest.raises(BeaconError, match="Lower k_neighbors"):
        SemanticSMOTE().fit_resample(*make_clusters(4, 30))


def test_build_graph_is_independent_of_blocks_and_threads(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(900, 12))
    whole = build_graph(vectors, 5, 5, {"minority": vectors})
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    monkeypatch.setattr("beacon.sampling.neighbours.BLOCK_CELLS", 1)
    for name, values in build_graph(vectors, 5, 5, {"minority": vectors}).items():
        np.testing.assert_allclose(values, whole[name], atol=1e-12)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_build_graph_matches_numpy_on_torch_device(device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    vectors = np.random.default_rng(0).normal(size=(300, 12)).astype(np.float32)
    graphs = [build_graph(vectors, 5, 5, {"minority": vectors}, each) for each in (None, device)]
    on_numpy, on_device = (
        Synthesizer(vectors, 5, graph).draw_points(2000, 5, 0) for graph in graphs
    )
    np.testing.assert_array_equal(on_numpy.target, on_device.target)
    np.testing.assert_allclose(on_numpy.score, on_device.score, atol=1e-5)

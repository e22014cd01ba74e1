import numpy as np
import pytest

from beacon.sampling.semantic_smote import SemanticSMOTE


@pytest.mark.parametrize(
    ("name", "value"),
    [("k_neighbors", 0), ("top_m", 1.5), ("threshold", "high"), ("threshold", float("nan"))],
)
def test_fit_resample_rejects_invalid_parameter(name, value):
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    with pytest.raises((TypeError, ValueError), match=name):
        SemanticSMOTE(**{name: value}).fit_resample(vectors, [0] * 20 + [1] * 10)

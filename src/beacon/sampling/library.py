"""Adapter for the imbalanced-learn samplers that return existing rows."""

import numpy as np
from imblearn import combine, over_sampling, under_sampling

from beacon.config.parameters import Sampler
from beacon.errors import BeaconError
from beacon.sampling.semantic_smote import SemanticSMOTE

SAMPLERS = {
    name: getattr(module, name)
    for module in (over_sampling, under_sampling, combine)
    for name in module.__all__
} | {"SemanticSMOTE": SemanticSMOTE}


def count_sampled_rows(
    choice: Sampler, vectors: np.ndarray, labels: np.ndarray, seed: int
) -> np.ndarray:
    """Run a sampler, and count how often it returns each row.

    Args:
        choice: The sampler's class name and constructor options.
        vectors: The embeddings, of shape [rows, width].
        labels: Boolean labels, of shape [rows].
        seed: The `random_state`, unless the options set one.

    Returns:
        The counts, of shape [rows].

    Raises:
        BeaconError: If the sampler is unknown, creates new vectors or rejects its options.
    """
    supported = [name for name in SAMPLERS if _has_sample_indices(SAMPLERS[name])]
    if choice.name not in supported:
        raise BeaconError(
            f"{choice.name} is not a sampler that returns existing rows, and a new vector has no "
            f"text to train on. Choose from {', '.join(supported)}."
        )
    sampler = SAMPLERS[choice.name]()
    defaults = {"random_state": seed} if "random_state" in sampler.get_params() else {}
    try:
        sampler.set_params(**defaults | choice.options).fit_resample(vectors, labels.astype(int))
    except (ValueError, TypeError) as error:
        raise BeaconError(f"{choice.name} failed: {error} Change its `options`.") from error
    return np.bincount(sampler.sample_indices_, minlength=len(labels))


def _has_sample_indices(sampler_class: type) -> bool:
    try:
        return bool(sampler_class().__sklearn_tags__().sampler_tags.sample_indices)
    except TypeError:  # SMOTENC, whose constructor requires arguments
        return False

"""The node that tunes Semantic SMOTE with a particle swarm (M3)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from beacon.config.parameters import Neighbours, Search
from beacon.config.records import AugmentationSummary


class SearchedSet(NamedTuple):
    """The outputs of `search_and_augment`."""

    training_set: pd.DataFrame
    augmentation_summary: AugmentationSummary
    synthetics: pd.DataFrame
    swarm_evaluations: pd.DataFrame


def search_and_augment(
    corpus: pd.DataFrame,
    embeddings: dict[str, np.ndarray],
    neighbour_graph: dict[str, np.ndarray],
    neighbours: Neighbours,
    search: Search,
    seed: int,
) -> SearchedSet:
    """Run Algorithm 1 up to the final training: search, then augment with the best candidate.

    Args:
        corpus: The curated rows.
        embeddings: The statement vectors by split.
        neighbour_graph: The training rows' nearest neighbours.
        neighbours: The parameters of the neighbour search.
        search: The parameters of the swarm.
        seed: The random seed.

    Returns:
        The training set, its summary, its synthetic points and every evaluated candidate.
    """
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.augmenter import Augmenter
    from beacon.search.swarm import create_surrogate_evaluator, run_swarm

    train = embeddings["train"], get_split_labels(corpus, "train")
    validation = embeddings["validation"], get_split_labels(corpus, "validation")
    augmenter = Augmenter(*train, neighbour_graph, neighbours)
    evaluate = create_surrogate_evaluator(augmenter, train, validation, search, seed)
    evaluations = run_swarm(evaluate, search, augmenter.synthesizer.max_k, seed)
    candidates = evaluations.to_dict("records")
    best = max(candidates, key=lambda candidate: candidate["fitness"])
    table, summary, synthetics = augmenter.build_training_set(
        best["k_neighbors"], best["ratio"], best["threshold"], search.scale, seed
    )
    summary |= {"objective": search.objective, "swarm": candidates}
    return SearchedSet(table, summary, synthetics, evaluations)

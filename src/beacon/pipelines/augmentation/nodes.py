"""The samplers. Each returns every training row's draw count and loss weight."""

import numpy as np
import pandas as pd

from beacon.config.parameters import Filter, Neighbours, Sampler, Smote
from beacon.config.records import CorpusSummary
from beacon.curation.preparation import Preparation
from beacon.pipelines.types import Arrays
from beacon.sampling.summary import SyntheticSet, TrainingSet, build_training_set


def build_neighbour_graph(
    corpus: pd.DataFrame, embeddings: Arrays, neighbours: Neighbours, device: str
) -> Arrays:
    """Find the nearest neighbours that all SMOTE variants share.

    Args:
        corpus: The curated rows.
        embeddings: The statement vectors by split.
        neighbours: The parameters of the search.
        device: The `device` parameter. The search uses a GPU only with CUDA.

    Returns:
        The graph's arrays.
    """
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.augmenter import build_training_graph
    from beacon.training.devices import choose_device

    gpu_name = str(selected) if (selected := choose_device(device)).type == "cuda" else None
    labels = get_split_labels(corpus, "train")
    return build_training_graph(embeddings["train"], labels, neighbours, gpu_name)


def keep_rows(corpus: pd.DataFrame) -> TrainingSet:
    """Return the training set of M1, which draws each training row of `corpus` once."""
    from beacon.curation.splits import get_split_labels

    return build_training_set(np.ones(len(get_split_labels(corpus, "train"))))


def apply_smote(
    corpus: pd.DataFrame,
    embeddings: Arrays,
    neighbour_graph: Arrays,
    neighbours: Neighbours,
    smote: Smote,
    seed: int,
    cosine_filter: Filter | None = None,
) -> SyntheticSet:
    """Oversample the minority class with Semantic SMOTE (M2, or M2.5 with a filter).

    Args:
        corpus: The curated rows.
        embeddings: The statement vectors by split.
        neighbour_graph: The result of `build_neighbour_graph`.
        neighbours: The parameters of the neighbour search.
        smote: The neighbour count and the target class ratio.
        seed: The random seed.
        cosine_filter: The filter of synthetic points, or None to keep all.

    Returns:
        The training set, its summary and the synthetic points.
    """
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.augmenter import Augmenter

    labels = get_split_labels(corpus, "train")
    augmenter = Augmenter(embeddings["train"], labels, neighbour_graph, neighbours)
    threshold = cosine_filter.threshold if cosine_filter else None
    scale = cosine_filter.scale if cosine_filter else "cosine"
    return augmenter.build_training_set(smote.k_neighbors, smote.ratio, threshold, scale, seed)


def weight_classes(corpus: pd.DataFrame, smote: Smote) -> TrainingSet:
    """Return a training set that weights the minority class of `corpus` up to `smote`'s ratio."""
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.augmenter import count_missing_rows, get_minority_mask

    labels = get_split_labels(corpus, "train")
    minority = get_minority_mask(labels)
    weights = 1 + minority * count_missing_rows(labels, smote.ratio) / minority.sum()
    return build_training_set(np.ones(len(labels)), weights, ratio=smote.ratio)


def oversample_randomly(corpus: pd.DataFrame, smote: Smote, seed: int) -> TrainingSet:
    """Repeat minority rows of `corpus`, drawn with `seed`, up to the class ratio of `smote`."""
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.augmenter import count_missing_rows, get_minority_mask

    labels = get_split_labels(corpus, "train")
    minority = np.flatnonzero(get_minority_mask(labels))
    repeats = np.random.default_rng(seed).choice(minority, count_missing_rows(labels, smote.ratio))
    return build_training_set(1 + np.bincount(repeats, minlength=len(labels)), ratio=smote.ratio)


def add_opposites(corpus: pd.DataFrame, corpus_summary: CorpusSummary) -> TrainingSet:
    """Add the opposites of the training rows of `corpus`, prepared as in `corpus_summary`.

    Only rows on the target disease get one: elsewhere both statements are negative.
    """
    from beacon.curation.opposites import compose_opposite_inputs
    from beacon.curation.splits import select_split

    rows = select_split(corpus, "train").reset_index()
    preparation = Preparation(**corpus_summary["preparation"])
    opposites = compose_opposite_inputs(rows[rows["target"]], preparation, corpus)
    table, summary = keep_rows(corpus)
    if opposites.empty:  # the variant then equals M1, and reuses its cached training
        return TrainingSet(table, summary)
    summary["unique_rows"] = summary["draws"] = len(rows) + len(opposites)
    return TrainingSet(table.assign(opposite=opposites), summary)


def apply_library_sampler(
    corpus: pd.DataFrame, embeddings: Arrays, sampler: Sampler, seed: int
) -> TrainingSet:
    """Resample the training rows of `corpus` by their `embeddings`, with `sampler` and `seed`."""
    from beacon.curation.splits import get_split_labels
    from beacon.sampling.library import count_sampled_rows

    labels = get_split_labels(corpus, "train")
    return build_training_set(count_sampled_rows(sampler, embeddings["train"], labels, seed))

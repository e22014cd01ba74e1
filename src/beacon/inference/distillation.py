"""Select the most informative statements of a large pool, and label them with a teacher."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from beacon.config.parameters import Ngrams
from beacon.inference.combiners import softmax
from beacon.members.interface import TrainingInputs
from beacon.members.ngrams import NgramMember

MAX_CHARACTERS = 200  # a longer statement is not worth its inference cost
RANDOM_FRACTION = 0.4
LABELLED_ROW_REPEATS = 4
WORD_NGRAMS = Ngrams(kind="ngrams", analyzer="word", longest=2, strength=0.5)


def fit_word_ngrams(rows: pd.DataFrame, class_count: int) -> NgramMember:
    """Return a word n-gram member fitted to `rows`, whose labels are below `class_count`."""
    weights, _ = NgramMember.fit(WORD_NGRAMS, TrainingInputs(rows, class_count, seed=0))
    return NgramMember.build(WORD_NGRAMS, None, weights)


def label_pool(
    pool: pd.DataFrame,
    teacher: Callable[[list[str]], np.ndarray],
    class_count: int,
    budget: int,
    seed: int,
) -> pd.DataFrame:
    """Build a student's training rows.

    A random sample holds few statements of the rare classes. So n-grams are fitted to one, and the
    rest of the budget goes to the statements that they rank highest for any class.

    Args:
        pool: Has `input`, and `label`, which is -1 if unknown.
        teacher: Maps texts to logits: [texts, classes].
        class_count: The number of classes.
        budget: The maximum number of statements that `teacher` labels.
        seed: The seed of the random sample.

    Returns:
        The `rows` of a `TrainingInputs`, with the target probabilities in `shares`.
    """

    def assign_targets(rows: pd.DataFrame, targets: np.ndarray, count: int = 1) -> pd.DataFrame:
        targets = targets.reshape(-1, class_count).astype(np.float32)
        return rows.assign(label=targets.argmax(axis=1), shares=list(targets), count=count)

    def query_teacher(rows: pd.DataFrame) -> pd.DataFrame:
        return assign_targets(rows, softmax(teacher(rows["input"].tolist())))

    labelled = pool[pool["label"] >= 0]
    chunks = [
        assign_targets(labelled, np.eye(class_count)[labelled["label"]], LABELLED_ROW_REPEATS)
    ]
    remaining = pool[(pool["label"] < 0) & (pool["input"].str.len() <= MAX_CHARACTERS)]
    remaining = remaining.sample(frac=1, random_state=seed)
    random_count = len(remaining) if len(remaining) <= budget else int(RANDOM_FRACTION * budget)
    if random_count:
        chunks.append(query_teacher(remaining[:random_count]))
    if len(remaining := remaining[random_count:]):
        ngrams = fit_word_ngrams(pd.concat(chunks), class_count)
        margins = ngrams.logits(remaining["input"].tolist())
        best_rank = pd.DataFrame(margins).rank(ascending=False).min(axis=1).to_numpy()
        order = np.argsort(best_rank, kind="stable")
        chunks.append(query_teacher(remaining.iloc[order[: budget - random_count]]))
    return pd.concat(chunks, ignore_index=True).assign(weight=1.0)

"""A simulated reviewer. It imports only NumPy and pandas, since the ASReview side uses it too."""

import csv
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

TAGS = {
    "chia": "Competing_trial Device Informed_consent Pregnancy_considerations Visit",
    "clinical_trial_parser": "age allergy_name bmi contraception_consent language_fluency "
    "pregnancy",
}
RECALL = 0.9


class Pool(NamedTuple):
    """Statements, and the true answers to several questions about them."""

    name: str
    criteria: pd.DataFrame
    questions: dict[str, np.ndarray]  # the true answer for each row


class Reviewable(Protocol):
    """The interface of `beacon.Review` that the simulation uses."""

    def next(self, n: int) -> Sequence[int]: ...
    def label(self, positions: Sequence[int], answers: Sequence[bool]) -> None: ...


def load_pools(data: Path, normalize: Callable[[str], str] = str) -> Iterator[Pool]:
    """Yield the pools in `data`, without statements that are equal under `normalize`.

    With duplicates, a learner could gain by presenting identical statements together.
    """

    def drop_duplicates(table: pd.DataFrame) -> pd.DataFrame:
        content = table.filter(["section"]).assign(text=table["text"].map(normalize))
        return table[~content.duplicated()].reset_index(drop=True)

    path = data / "chip_english" / "english_dev.tsv"
    english = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    sizes = english["label"].value_counts()
    english = drop_duplicates(english)
    names = sorted(sizes[sizes.between(10, 75)].index)
    yield Pool("english", english[["text"]], {n: (english["label"] == n).to_numpy() for n in names})
    for name, tags in TAGS.items():
        path = data / "questions" / f"{name}.csv"
        table = drop_duplicates(pd.read_csv(path, keep_default_na=False))
        has_tag = table.pop("tags").str.get_dummies("|").astype(bool)
        yield Pool(name, table, {tag: has_tag[tag].to_numpy() for tag in tags.split()})


def iter_reviewed_rows(
    review: Reviewable, truth: np.ndarray, seed: int, batch_divisor: int = 12
) -> Iterator[list[int]]:
    """Answer `review` from `truth`, and yield the indices of all rows read after each batch.

    The first batch is a random positive and a random negative, drawn with `seed`. Each later one
    has 1 / `batch_divisor` of the rows read, and at least five.
    """
    rng = np.random.default_rng(seed)
    batch = [int(rng.choice(np.flatnonzero(truth == answer))) for answer in (True, False)]
    read: list[int] = []
    while batch:
        review.label(batch, truth[batch].tolist())
        read += batch
        yield read
        batch = list(review.next(max(5, len(read) // batch_divisor)))


def count_wasted_reviews(review: Reviewable, truth: np.ndarray, seed: int) -> int:
    """Count the negatives read before 90% of the positives are found, except the initial one."""
    needed = int(np.ceil(RECALL * truth.sum()))
    batches = iter_reviewed_rows(review, truth, seed)
    read = next(read for read in batches if truth[read].sum() >= needed)
    return int(np.flatnonzero(truth[read])[needed - 1]) - needed

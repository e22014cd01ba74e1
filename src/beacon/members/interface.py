"""The interface of ensemble members, and the records that a model directory stores for them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from beacon.config.parameters import Pooling
from beacon.config.records import History

if TYPE_CHECKING:
    import pandas as pd

type Weights = dict[str, np.ndarray]


class NgramRecord(BaseModel):
    """The feature extraction of an n-gram member. `longest` is the largest n."""

    kind: Literal["ngrams"] = "ngrams"
    analyzer: Literal["char", "word"]
    longest: int
    # A word, a number, a comparator, or a sign as in HER2+. Each model stores its own pattern.
    word_pattern: str = r"\w+(?:\.\d+)?|[<>=]+|\+|-(?![\w ])|(?<=\w)-(?= )"


class NetworkRecord(BaseModel):
    """The pretrained encoder's name, the token limit and the head of a network."""

    kind: Literal["transformer", "onnx"]
    encoder: str
    max_length: int
    pooling: Pooling


MemberRecord = Annotated[NgramRecord | NetworkRecord, Field(discriminator="kind")]


@dataclass(frozen=True)
class TrainingInputs:
    """The data and resources with which a member is trained.

    Attributes:
        rows: Has `input`, `label` (a class index), `count` (draws per epoch) and `weight`. A
            student's rows also have `shares`, the teacher's class probabilities.
        class_count: The number of classes.
        seed: The random seed.
        encoder: The pretrained `Encoder`, if the member uses one.
        checkpoints: A `CheckpointStore`, or None to save no checkpoints.
        initial_weights: The weights that a final fit starts from. Its new rows are those whose
            `part` is not `train`.
        validation_texts: The inputs for early stopping. Without any, the last epoch is kept.
        validation_metric: Maps the logits of `validation_texts` to an F1.
    """

    rows: pd.DataFrame
    class_count: int
    seed: int
    encoder: Any = None
    checkpoints: Any = None
    initial_weights: Weights | None = None
    validation_texts: Sequence[str] = ()
    validation_metric: Callable[[np.ndarray], float] = lambda _: 0.0


class Member(ABC):
    """A trained classifier in an ensemble.

    Attributes:
        record: The metadata that `load` needs.
        cost: The number of weights applied to each token. A cascade runs cheap members first.
    """

    record: MemberRecord
    cost = 0

    @classmethod
    @abstractmethod
    def load(cls, record: Any, directory: Path) -> Self:
        """Return the member that `record` describes, from the `directory` that `save` wrote."""

    @abstractmethod
    def save(self, directory: Path) -> None:
        """Create `directory`, and write the member's files to it."""

    @abstractmethod
    def logits(self, texts: list[str], progress_title: str | None = None) -> np.ndarray:
        """Score prepared inputs.

        Args:
            texts: The prepared inputs.
            progress_title: The title of a progress bar, or None for no bar.

        Returns:
            The logits: [texts, classes]. Only the differences within a row are meaningful.
        """

    def export(self) -> Member | None:
        """Return an equivalent member that scores without PyTorch, or None if there is none."""
        return self

    def count_truncated(self, texts: list[str]) -> int:
        """Return the number of `texts` that exceed the member's token limit."""
        return 0


class TrainableMember(Member):
    """A kind of member that a pipeline can train."""

    @classmethod
    @abstractmethod
    def fit(cls, settings: Any, inputs: TrainingInputs) -> tuple[Weights, History]:
        """Train on `inputs` with the member's `settings`; return the weights and the history."""

    @classmethod
    @abstractmethod
    def build(cls, settings: Any, encoder: Any, weights: Weights) -> Self:
        """Return the member with these `settings`, pretrained `encoder` and trained `weights`."""


def expand_binary_logits(logits: np.ndarray) -> np.ndarray:
    """Expand `logits` z of shape [rows] to [0, z] of shape [rows, 2]; keep other shapes."""
    return np.column_stack([np.zeros_like(logits), logits]) if logits.ndim == 1 else logits


def compute_log_odds(logits: np.ndarray) -> np.ndarray:
    """Return the log-odds [rows] of two-class `logits` [rows, 2], in 64 bits."""
    return logits[:, 1].astype(np.float64) - logits[:, 0]

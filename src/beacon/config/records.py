"""The summaries that pipelines exchange. They are stored as JSON, and load as dictionaries."""

from typing import Any, NotRequired, TypedDict


class Provenance(TypedDict):
    """The source files of a corpus, and the counts of rows read and dropped."""

    files: list[str]
    demo: bool
    read: int
    dropped: dict[str, int]  # rows, by reason


class SourceSummary(Provenance):
    """How an eligibility source was read."""

    style: Any  # a `curation.preparation.Style`
    has_label_column: bool  # if not, the labels come from the section headings
    own_labels: NotRequired[list[str]]  # a labelled table's negative and positive label


class CorpusSummary(Provenance):
    """The composition and the splits of an eligibility corpus."""

    fingerprint: str
    kept: int
    conflicts: int  # statements that occur with both labels
    split: dict[str, str | int | float]
    overlap: dict[str, int]  # groups and statements that occur in more than one split
    composition: dict[str, dict[str, int]]  # subtype -> split -> row count
    preparation: dict[str, Any]  # a `curation.preparation.Preparation`
    folds: NotRequired[int]  # only if the labels are so few that runs cross-validate


class CategorySummary(Provenance):
    """The categories and the splits of a category corpus."""

    fingerprint: str
    parts: dict[str, int]  # split -> row count
    categories: list[str]
    scripts: list[str]  # the writing systems of the training rows


class Epoch(TypedDict):
    """The metrics at the end of one training epoch."""

    epoch: int
    step: int
    loss: float
    validation_f1: float | None  # None if no rows were held out


class History(TypedDict):
    """The epochs of one training, and the hardware that ran it."""

    epochs: list[Epoch]
    hardware: str


class AugmentationSummary(TypedDict, total=False):
    """The statistics of a training set. Only the first four keys exist for every variant."""

    unique_rows: int
    draws: int
    repeated_rows: int
    most_repeats: int
    ratio: float
    k_neighbors: int
    synthetics: int
    cut_off: float | None
    acceptance_rate: float
    lowest_score: float
    mapped_to_parent: float
    score_histogram: dict[str, list[float]]
    objective: str
    swarm: list[dict[str, float]]
    members: dict[str, float]  # a stack's weights
    member_f1: dict[str, float]


class RunSummary(History):
    """The result of training one variant with one seed."""

    variant: str
    seed: int
    validation_f1: float
    decision: dict[str, float]  # a `stats.decision.DecisionRule`
    augmentation: AugmentationSummary
    behaviour: NotRequired[dict[str, float]]  # the accuracy on opposite pairs, by kind

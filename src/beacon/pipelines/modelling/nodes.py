"""The nodes that train, score, calibrate and package one variant's network."""

from copy import deepcopy

import numpy as np
import pandas as pd

from beacon.config.parameters import Architecture, Decision, Training, Transformer
from beacon.config.records import AugmentationSummary, CorpusSummary, History, RunSummary
from beacon.evaluation.results import FinishedRun
from beacon.inference.screener import Screener
from beacon.members.interface import Member, TrainingInputs, Weights, compute_log_odds
from beacon.pipelines.types import CheckpointStore, Encoder


def create_training_inputs(
    rows: pd.DataFrame,
    validation: pd.DataFrame,
    f1_threshold: float | None,
    seed: int,
    encoder: Encoder | None,
    checkpoints: CheckpointStore | None,
) -> TrainingInputs:
    """Create the inputs of a binary training that is validated by F1.

    Args:
        rows: The training rows; see `TrainingInputs.rows`.
        validation: The validation rows, which may be empty.
        f1_threshold: The probability threshold of the F1, or None for the best one.
        seed: The random seed.
        encoder: The pretrained encoder, or None for n-grams.
        checkpoints: Where the training state is saved, and resumed from.

    Returns:
        The inputs for `TrainableMember.fit`.
    """
    from beacon.stats.calibration import compute_f1_at_threshold

    def compute_f1(logits: np.ndarray) -> float:
        return compute_f1_at_threshold(f1_threshold, labels, compute_log_odds(logits))

    texts, labels = validation["input"].tolist(), validation["label"].to_numpy()
    return TrainingInputs(rows, 2, seed, encoder, checkpoints, None, texts, compute_f1)


def merge_network_settings(model: Architecture, training: Training) -> Transformer:
    """Return the member settings made of the parameter groups `model` and `training`."""
    return Transformer(training=training, **model.model_dump())


def _build_training_rows(corpus: pd.DataFrame, training_set: pd.DataFrame) -> pd.DataFrame:
    """Apply the counts, weights and opposites. Cross-validation also trains on validation rows."""
    from beacon.curation.splits import select_split

    rows = select_split(corpus, "train").reset_index().join(training_set)
    if "opposite" in rows:
        negated = rows.dropna(subset="opposite")
        rows = pd.concat([rows, negated.assign(input=negated["opposite"], label=~negated["label"])])
    if "fold" not in corpus:
        return rows
    return pd.concat([rows, select_split(corpus, "validation").assign(count=1, weight=1.0)])


def train_classifier(
    corpus: pd.DataFrame,
    training_set: pd.DataFrame,
    encoder: Encoder,
    checkpoints: CheckpointStore | None,
    model: Architecture,
    training: Training,
    seed: int,
) -> tuple[Weights, History]:
    """Train a variant's network. Cross-validation uses all rows, and keeps the last epoch.

    Args:
        corpus: The curated rows.
        training_set: The variant's draw count and loss weight for each training row.
        encoder: The pretrained encoder.
        checkpoints: Where the training state is saved, and resumed from.
        model: The architecture.
        training: The training parameters.
        seed: The random seed.

    Returns:
        The weights and the training history.
    """
    from beacon.curation.splits import select_split
    from beacon.members.network import NetworkMember

    validation = select_split(corpus, "validation")[: 0 if "fold" in corpus else None]
    rows = _build_training_rows(corpus, training_set)
    inputs = create_training_inputs(
        rows, validation, training.f1_threshold, seed, encoder, checkpoints
    )
    return NetworkMember.fit(merge_network_settings(model, training), inputs)


def score_held_out_rows(
    corpus: pd.DataFrame,
    pair_rows: pd.DataFrame,
    training_set: pd.DataFrame,
    encoder: Encoder,
    weights: Weights,
    model: Architecture,
    training: Training,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score the held-out rows. Cross-validation trains a network per fold on the other folds.

    Args:
        corpus: The curated rows.
        pair_rows: The behavioural test's pairs of opposites.
        training_set: As in `train_classifier`.
        encoder: The pretrained encoder.
        weights: The result of `train_classifier`.
        model: The architecture.
        training: The training parameters.
        seed: The random seed.

    Returns:
        The tables of `score_rows` for the held-out rows and for `pair_rows`.
    """
    from beacon.curation.splits import select_held_out_rows
    from beacon.members.network import NetworkMember

    settings = merge_network_settings(model, training)
    scored = []
    for number, fold in corpus.groupby("fold") if "fold" in corpus else ():
        rows = _build_training_rows(corpus, training_set)
        inputs = TrainingInputs(rows[rows["fold"] != number], 2, seed, deepcopy(encoder))
        fold_weights, _ = NetworkMember.fit(settings, inputs)
        scored.append(score_rows(NetworkMember.build(settings, inputs.encoder, fold_weights), fold))
    final = NetworkMember.build(settings, encoder, weights)
    logits = pd.concat(scored or [score_rows(final, select_held_out_rows(corpus))])
    return logits.sort_values("row", ignore_index=True), score_rows(final, pair_rows)


def score_rows(member: Member, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the `row` index and `logit` of `rows` by `member`, in 32 bits as `screen` scores."""
    logits = compute_log_odds(member.logits(rows["input"].tolist(), "Scoring"))
    return pd.DataFrame({"row": rows.index, "logit": logits.astype(np.float32)})


def apply_decision_rule(
    corpus: pd.DataFrame,
    pair_rows: pd.DataFrame,
    logits: pd.DataFrame,
    pair_logits: pd.DataFrame,
    history: History,
    augmentation_summary: AugmentationSummary,
    settings: Decision,
    seed: int,
    variant: str,
) -> tuple[pd.DataFrame, RunSummary, FinishedRun]:
    """Calibrate the logits, choose the threshold, and summarize the run.

    Args:
        corpus: The curated rows.
        pair_rows: The behavioural test's pairs of opposites.
        logits: The held-out rows' logits.
        pair_logits: The logits of `pair_rows`.
        history: The training history.
        augmentation_summary: The summary of the variant's training set.
        settings: The `decision` parameters.
        seed: The run's seed.
        variant: The variant's name.

    Returns:
        The predictions, the run summary, and both as one `FinishedRun` for the report.
    """
    from beacon.curation.splits import select_split
    from beacon.evaluation.behaviour import compute_pair_accuracy
    from beacon.stats.calibration import decide_rows
    from beacon.stats.metrics import compute_row_metrics

    predictions, rule = decide_rows(logits.join(corpus, on="row"), settings)
    flagged = rule.compute_probability(pair_logits["logit"].to_numpy()) >= rule.threshold
    summary = RunSummary(
        behaviour=compute_pair_accuracy(pair_rows, flagged),
        variant=variant,
        seed=seed,
        validation_f1=compute_row_metrics(select_split(predictions, "validation"))["f1"],
        decision=rule.model_dump(),
        augmentation=augmentation_summary,
        **history,
    )
    return predictions, summary, FinishedRun(predictions, summary)


def package_model(
    encoder: Encoder,
    weights: Weights,
    predictions: pd.DataFrame,
    run_summary: RunSummary,
    corpus_summary: CorpusSummary,
    model: Architecture,
    training: Training,
    fast_scoring: list[str],
) -> Screener:
    """Assemble a variant's screener.

    Args:
        encoder: The pretrained encoder.
        weights: The result of `train_classifier`.
        predictions: The predictions from `apply_decision_rule`.
        run_summary: The summary from `apply_decision_rule`.
        corpus_summary: The summary of the corpus.
        model: The architecture.
        training: The training parameters.
        fast_scoring: The variants that get a cascade, unless they are cross-validated.

    Returns:
        The model to store.
    """
    from beacon.evaluation.description import describe_model
    from beacon.inference.acceleration import add_cascade
    from beacon.members.network import NetworkMember

    member = NetworkMember.build(merge_network_settings(model, training), encoder, weights)
    record = describe_model(predictions, run_summary, corpus_summary, {"classifier": 1.0})
    exact = Screener({"classifier": member}, record)
    is_fast = record.variant in fast_scoring and "folds" not in corpus_summary
    return add_cascade(exact, predictions) if is_fast else exact

"""The stack's nodes. Per-member inputs are named `<member>.<dataset>`."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from beacon.config.parameters import Architecture, Stack, Training, Transformer, parse_member
from beacon.config.records import AugmentationSummary, CorpusSummary, History, RunSummary
from beacon.config.variants import STACK
from beacon.errors import BeaconError
from beacon.inference.screener import Screener
from beacon.members import build_member, get_member_class
from beacon.members.interface import Weights, compute_log_odds, expand_binary_logits
from beacon.pipelines.modelling import nodes as modelling
from beacon.pipelines.types import CheckpointStore, Encoder
from beacon.sampling.summary import build_training_set


def _require_validation_rows(corpus: pd.DataFrame) -> None:
    if "fold" in corpus:
        raise BeaconError(
            "One class is too small to weigh a stack's members on. Add labels, or train single "
            "variants such as --pipeline=beacon_m3, which cross-validate."
        )


def train_on_every_disease(
    corpus: pd.DataFrame,
    every_disease_rows: pd.DataFrame,
    member_encoder: Encoder | None,
    checkpoints: CheckpointStore | None,
    settings: Any,
    f1_threshold: float | None,
    seed: int,
) -> tuple[Weights, History]:
    """Train one stack member on all diseases, and validate it on the target disease.

    Args:
        corpus: The curated rows.
        every_disease_rows: The training rows.
        member_encoder: The pretrained encoder, or None for n-grams.
        checkpoints: Where the training state is saved, and resumed from.
        settings: The member's parameters.
        f1_threshold: The probability threshold of the validation F1, or None for the best one.
        seed: The random seed.

    Returns:
        The weights and the training history.

    Raises:
        BeaconError: If the corpus is cross-validated, and so has too few validation rows.
    """
    from beacon.curation.splits import select_split

    _require_validation_rows(corpus)
    member, rows = parse_member(settings), every_disease_rows
    if isinstance(member, Transformer) and (draws := member.training.draws_per_epoch):
        # The rows are sorted by usefulness; keep those that the draws of all epochs cover.
        rows = rows[rows["count"].cumsum() <= draws * member.training.epochs]
    validation = select_split(corpus, "validation").query("target")
    inputs = modelling.create_training_inputs(
        rows, validation, f1_threshold, seed, member_encoder, checkpoints
    )
    return get_member_class(member.kind).fit(member, inputs)


def score_held_out_rows(
    corpus: pd.DataFrame,
    pair_rows: pd.DataFrame,
    member_encoder: Encoder | None,
    member_weights: Weights,
    settings: Any,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score the held-out rows on the target disease. The disease gate rejects the others.

    Args:
        corpus: The curated rows.
        pair_rows: The behavioural test's pairs of opposites.
        member_encoder: The pretrained encoder, or None for n-grams.
        member_weights: The result of `train_on_every_disease`.
        settings: The member's parameters.

    Returns:
        The tables of `score_rows` for the held-out rows and for `pair_rows`.
    """
    from beacon.curation.splits import select_held_out_rows

    member = build_member(parse_member(settings), member_encoder, member_weights)
    rows = select_held_out_rows(corpus).query("target")
    return modelling.score_rows(member, rows), modelling.score_rows(member, pair_rows)


def combine_members(
    corpus: pd.DataFrame,
    pair_rows: pd.DataFrame,
    every_disease_rows: pd.DataFrame,
    **outputs: pd.DataFrame,
) -> tuple[pd.DataFrame, pd.DataFrame, AugmentationSummary]:
    """Fit the combiner to the validation rows on the target disease, and apply it.

    Args:
        corpus: The curated rows.
        pair_rows: The behavioural test's pairs of opposites.
        every_disease_rows: The members' training rows, for the summary.
        **outputs: Each member's `logits` and `pair_logits`.

    Returns:
        The held-out rows' logits, which are -inf off the target disease; those of `pair_rows`; and
        a summary with each member's weight and F1.

    Raises:
        BeaconError: If the corpus is cross-validated, and so has too few validation rows.
    """
    from beacon.curation.splits import select_held_out_rows
    from beacon.inference.choice import choose_for_eligibility

    _require_validation_rows(corpus)

    def select_logits(rows: pd.DataFrame, output: str = "logits") -> dict[str, np.ndarray]:
        tables = {name: outputs[f"{name}.{output}"].set_index("row") for name in names}
        columns = {name: table["logit"][rows.index].to_numpy() for name, table in tables.items()}
        return {name: expand_binary_logits(values) for name, values in columns.items()}

    def combine_outputs(rows: pd.DataFrame, scored: pd.DataFrame, output: str) -> pd.DataFrame:
        log_odds = compute_log_odds(combiner.combine_logits(select_logits(scored, output)))
        logits = pd.Series(log_odds, scored.index).reindex(rows.index, fill_value=-np.inf)
        return pd.DataFrame({"row": rows.index, "logit": logits})

    names = [key.removesuffix(".logits") for key in outputs if key.endswith(".logits")]
    rows = select_held_out_rows(corpus)
    validation = rows.query("target and part == 'validation'")
    labels, counts = validation["label"].to_numpy(), every_disease_rows["count"].to_numpy()
    combiner, member_f1 = choose_for_eligibility(select_logits(validation), labels)
    _, summary = build_training_set(counts, members=combiner.weights, member_f1=member_f1)
    logits = combine_outputs(rows, rows.query("target"), "logits")
    return logits, combine_outputs(pair_rows, pair_rows, "pair_logits"), summary


def package_stack(
    predictions: pd.DataFrame,
    run_summary: RunSummary,
    corpus_summary: CorpusSummary,
    stack: Stack,
    model: Architecture,
    training: Training,
    fast_scoring: list[str],
    **trained: Any,
) -> Screener:
    """Assemble the stack's screener from the members with a non-zero weight.

    Args:
        predictions: The stack's predictions.
        run_summary: The stack's run summary, which holds the weights.
        corpus_summary: The summary of the corpus.
        stack: The `stack` parameters.
        model: The architecture of the members that are variants.
        training: Their training parameters.
        fast_scoring: The model gets a cascade if this contains `stack`.
        **trained: Each member's `encoder` and `weights`.

    Returns:
        The model to store.
    """
    from beacon.evaluation.description import describe_model
    from beacon.inference.acceleration import add_cascade

    weights, members = run_summary["augmentation"]["members"], {}
    for name in weights:
        settings = stack.members.get(name) or modelling.merge_network_settings(model, training)
        encoder = deepcopy(trained[f"{name}.encoder"])  # the variants share one
        members[name] = build_member(settings, encoder, trained[f"{name}.weights"])
    exact = Screener(members, describe_model(predictions, run_summary, corpus_summary, weights))
    return add_cascade(exact, predictions) if STACK in fast_scoring else exact

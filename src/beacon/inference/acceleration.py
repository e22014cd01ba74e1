"""Add a cascade of 8-bit members to a model, if it preserves the validation F1."""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from operator import methodcaller
from typing import NamedTuple

import numpy as np
import pandas as pd

from beacon.curation.opposites import compose_opposite_inputs
from beacon.curation.splits import select_split
from beacon.inference.cascade import Stage, fit_stages, run_stages
from beacon.inference.categorizer import Categorizer
from beacon.inference.combiners import Combiner, Logits, fit_linear, softmax
from beacon.inference.record import FastCategories, FastScoring
from beacon.inference.screener import Screener
from beacon.members.interface import Member, compute_log_odds
from beacon.stats.metrics import compute_row_metrics
from beacon.stats.multiclass import compute_macro_f1

logger = logging.getLogger(__name__)
# A user's member name cannot contain a double underscore, so these cannot collide with one.
STUDENT_WEIGHTS = {"foreign__student": 1.0, "foreign__ngrams": 0.25}
type QuantizedEnsemble = tuple[dict[str, Member], Stage]


class CascadeTolerance(NamedTuple):
    """The limits within which a cascade may deviate from the exact model.

    Attributes:
        max_f1_loss: The largest acceptable loss of validation F1.
        disagreement_rates: The values of `fit_stages`'s `disagreement_rate` to try, in order.
        may_drop_members: Whether the costliest members may be omitted.
    """

    max_f1_loss: float
    disagreement_rates: tuple[float, ...]
    may_drop_members: bool


ELIGIBILITY_TOLERANCE = CascadeTolerance(0.005, (0.0025, 0.0), may_drop_members=False)
CATEGORY_TOLERANCE = CascadeTolerance(0.01, (0.02, 0.01, 0.005, 0.0), may_drop_members=True)


def add_cascade(model: Screener, predictions: pd.DataFrame) -> Screener:
    """Add a cascade to a screener, with its own calibration scores for recall lower bounds.

    Args:
        model: The exact model.
        predictions: Its predictions for the validation, calibration and test rows.

    Returns:
        A new screener, or `model` if no cascade meets `ELIGIBILITY_TOLERANCE`.
    """
    record, rule = model.record, model.record.decision
    is_scored = np.isfinite(predictions["logit"])  # the disease gate rejected the other rows
    validation = select_split(predictions[is_scored], "validation")

    def compute_f1(scores: np.ndarray) -> float:
        probabilities = rule.compute_probability(compute_log_odds(scores[: len(validation)]))
        return compute_row_metrics(validation.assign(flagged=probabilities >= rule.threshold))["f1"]

    # Opposites are rare in trials, and cheap members misclassify them with high confidence.
    texts = [*validation["input"], *compose_opposite_inputs(validation, record.preparation)]
    thresholds = (0.0, rule.compute_logit(rule.threshold))
    ensemble = _quantize_members(model.members, record.combiner)
    members, stages, f1 = _fit_cascade(
        ensemble, texts, compute_f1, record.validation_f1, ELIGIBILITY_TOLERANCE, thresholds
    )
    if not stages:
        return model
    fast = FastScoring(stages=stages, decision=rule, calibration_scores=[], f1={"validation": f1})
    screener = Screener(model.members | members, record.model_copy(update={"fast": fast}))
    inputs = predictions["input"].astype(object).where(is_scored, None)
    test = select_split(predictions, "test")
    flagged = screener.score_inputs(inputs[test.index].tolist()) >= rule.threshold
    fast.f1["test"] = compute_row_metrics(test.assign(flagged=flagged))["f1"]
    positives = inputs[predictions.query("part == 'calibration' and label").index].tolist()
    fast.calibration_scores = screener.score_inputs(positives).tolist()
    screener.stages = stages[-1:]
    fast.last_stage_scores = screener.score_inputs(positives).tolist()
    return Screener(screener.members, screener.record)


def add_category_cascade(
    model: Categorizer, validation: pd.DataFrame, logits: Logits | None, student: Sequence[Member]
) -> Categorizer:
    """Add a cascade to a categorizer, and 8-bit members for text in other scripts.

    Args:
        model: The exact model.
        validation: The validation rows, with `input` and `label`.
        logits: Each member's logits for those rows, or None if the members trained on them, in
            which case no cascade can be validated.
        student: The network and the n-gram member that score other scripts. If empty, the
            multilingual members do.

    Returns:
        A new categorizer, or `model` if there is nothing to add.
    """
    record, texts = model.record, validation["input"].tolist()
    labels, class_count = validation["label"].to_numpy(), len(record.corpus["categories"])
    export = cache(methodcaller("export"))  # a multilingual member serves both ensembles

    def compute_f1(scores: np.ndarray) -> float:
        return compute_macro_f1(labels, scores.argmax(axis=1), class_count)

    native = _quantize_members(model.members, record.combiner, export) if logits else None
    exact_f1 = compute_f1(record.combiner.combine_logits(logits)) if logits else 0.0
    members, stages, f1 = _fit_cascade(native, texts, compute_f1, exact_f1, CATEGORY_TOLERANCE)
    voters = model.members | dict(zip(STUDENT_WEIGHTS, student, strict=False))
    vote = Combiner(weights=STUDENT_WEIGHTS) if student else record.foreign
    foreign = _quantize_members(voters, vote, export) if vote else None
    if not stages and not foreign:
        return model
    fast = FastCategories(
        stages=stages or [Stage(**record.combiner.model_dump())],
        foreign=[foreign[1]] if foreign else None,
        f1=f1 if stages else record.validation_f1,
    )
    members = model.members | (foreign[0] if foreign else {}) | members
    return Categorizer(members, record.model_copy(update={"fast": fast}))


def _quantize_members(
    members: dict[str, Member],
    combiner: Combiner,
    export: Callable[[Member], Member | None] = methodcaller("export"),
) -> QuantizedEnsemble | None:
    """Return the 8-bit members, cheapest first, and their combiner.

    The result is None if a member cannot be exported, or if none is a network.
    """
    names = {name: f"{name}_int8" if members[name].cost else name for name in combiner.weights}
    order = sorted(names, key=lambda name: (members[name].cost, -combiner.weights[name]))
    exported = {names[name]: copy for name in order if (copy := export(members[name]))}
    if len(exported) < len(names) or not members[order[-1]].cost:
        return None
    weights = {names[name]: weight for name, weight in combiner.weights.items()}
    return exported, Stage(**combiner.model_dump(exclude={"weights"}), weights=weights)


def _fit_cascade(
    ensemble: QuantizedEnsemble | None,
    texts: list[str],
    compute_f1: Callable[[np.ndarray], float],
    exact_f1: float,
    tolerance: CascadeTolerance,
    thresholds: Sequence[float] = (0.0,),
) -> tuple[dict[str, Member], list[Stage], float]:
    """Return the members, stages and F1 of the cheapest acceptable cascade; empty if none is."""
    if not ensemble:
        return {}, [], 0.0
    members, combiner = ensemble
    logits = {name: member.logits(texts) for name, member in members.items()}
    for count in range(1 if tolerance.may_drop_members else len(logits), len(logits) + 1):
        kept = dict(list(logits.items())[:count])
        last: Combiner = combiner
        if count < len(logits):
            last = fit_linear(kept, softmax(combiner.combine_logits(logits)))
        for rate in tolerance.disagreement_rates:
            stages = fit_stages(kept, last, thresholds, rate)
            scores = run_stages(stages, lambda key, rows: logits[key][rows], len(texts), thresholds)
            if (f1 := compute_f1(scores)) >= exact_f1 - tolerance.max_f1_loss:
                return {name: members[name] for name in kept}, stages, f1
    logger.info("Fast scoring loses F1 on validation rows, so this model scores exactly.")
    return {}, [], 0.0

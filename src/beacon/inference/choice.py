"""Choose each task's combiner on validation rows."""

import numpy as np
import pandas as pd

from beacon.curation.splits import select_split
from beacon.inference import combiners
from beacon.inference.combiners import METHODS, Combiner, Logits, Method
from beacon.members.interface import compute_log_odds
from beacon.stats.calibration import compute_f1_at_threshold
from beacon.stats.multiclass import compute_macro_f1


def choose_for_eligibility(logits: Logits, labels: np.ndarray) -> tuple[Combiner, dict[str, float]]:
    """Choose the linear stacker, unless a single member has a higher F1.

    Args:
        logits: Each member's logits for the validation rows: [rows, 2].
        labels: Booleans: [rows].

    Returns:
        The combiner, and each member's F1 at its best threshold.
    """

    def compute_f1(scores: np.ndarray) -> float:
        return compute_f1_at_threshold(None, labels, compute_log_odds(scores))

    member_f1 = {name: compute_f1(values) for name, values in logits.items()}
    best = max(member_f1, key=member_f1.__getitem__)
    fitted = combiners.fit_combiner("linear", logits, labels.astype(int))
    # The offsets are dropped, because the decision rule has its own intercept.
    stacker = Combiner(weights={name: weight for name, weight in fitted.weights.items() if weight})
    if stacker.weights and compute_f1(stacker.combine_logits(logits)) >= member_f1[best]:
        return stacker, member_f1
    return Combiner(weights={best: 1.0}), member_f1


def choose_for_categories(
    corpus: pd.DataFrame, outputs: dict[str, dict[str, np.ndarray]], requested_method: str
) -> tuple[pd.DataFrame, Combiner, float]:
    """Fit a combiner of each method, and choose one by cross-validated macro F1.

    Args:
        corpus: The category corpus.
        outputs: The logits by member, then by split: `validation` and optionally `test`.
        requested_method: A key of `METHODS`, or `best`.

    Returns:
        The class indices that each member and method predicts, the chosen combiner, and its macro
        F1. A method's predictions for validation rows are cross-validated.
    """
    splits = next(iter(outputs.values()))
    labels = select_split(corpus, "validation")["label"].to_numpy()
    logits = {split: {name: each[split] for name, each in outputs.items()} for split in splits}
    predicted = {
        split: {"corpus row": select_split(corpus, split).index}
        | {name: values.argmax(axis=1) for name, values in logits[split].items()}
        for split in splits
    }
    fitted, scores = {}, dict[Method, float]()
    for method, title in METHODS.items():
        fitted[method] = combiners.fit_combiner(method, logits["validation"], labels)
        classes = combiners.cross_validate(method, logits["validation"], labels)
        predicted["validation"][title] = classes
        if "test" in splits:
            predicted["test"][title] = fitted[method].combine_logits(logits["test"]).argmax(axis=1)
        if requested_method in ("best", method):
            scores[method] = compute_macro_f1(labels, classes, splits["validation"].shape[1])
    best = max(scores, key=scores.__getitem__)
    return pd.concat(map(pd.DataFrame, predicted.values())), fitted[best], scores[best]

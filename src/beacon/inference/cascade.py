"""Run cheap members first, and pass only low-confidence statements to the next stage."""

from collections.abc import Callable, Sequence

import numpy as np

from beacon.inference.combiners import Combiner, Logits, fit_linear, softmax


class Stage(Combiner):
    """An estimate of the ensemble's scores from the members that have run so far.

    Attributes:
        reach: A row passes to the next stage if its top-two score margin is at most this.
    """

    reach: float = 0.0


def run_stages(
    stages: Sequence[Combiner],
    get_logits: Callable[[str, np.ndarray], np.ndarray],
    row_count: int,
    class_thresholds: Sequence[float] = (0.0,),
    verified_class: int | None = None,
) -> np.ndarray:
    """Score rows with a cascade. The predicted class is argmax(scores - class_thresholds).

    Args:
        stages: The stages in order, or a single combiner for exact scoring.
        get_logits: Maps a member's name and row indices to logits. It is called at most once per
            member.
        row_count: The number of rows.
        class_thresholds: With two classes, (0, z) is a threshold at the log-odds z.
        verified_class: The index of a class that only the last stage may predict.

    Returns:
        Each row's scores from the last stage that it reached: [rows, classes].
    """
    rows, logits = np.arange(row_count), dict[str, np.ndarray]()
    for stage in stages:
        logits |= {name: get_logits(name, rows) for name in stage.weights if name not in logits}
        stage_scores = stage.combine_logits(logits)
        if stage is stages[0]:
            scores = stage_scores.copy()
        scores[rows] = stage_scores
        shifted = stage_scores - class_thresholds
        is_low_confidence = _compute_margins(shifted) <= getattr(stage, "reach", -1)
        is_low_confidence |= shifted.argmax(axis=1) == verified_class
        if not is_low_confidence.any():
            break
        rows = rows[is_low_confidence]
        logits = {name: values[is_low_confidence] for name, values in logits.items()}
    return scores


def fit_stages(
    logits: Logits,
    final_combiner: Combiner,
    class_thresholds: Sequence[float],
    disagreement_rate: float,
) -> list[Stage]:
    """Fit one stage per member. An early stage is a linear approximation of `final_combiner`.

    Args:
        logits: The members' logits on held-out rows, in the order of the stages.
        final_combiner: The combiner of all members, which becomes the last stage.
        class_thresholds: As in `run_stages`.
        disagreement_rate: The maximum expected fraction of new rows for which an early stage
            predicts another class than `final_combiner`. Each stage gets the smallest `reach` that
            guarantees it (conformal risk control).

    Returns:
        The stages. There is no early stage if the rows are too few to bound that rate.
    """
    names, exact, stages = list(logits), final_combiner.combine_logits(logits), []
    allowed_count = int(disagreement_rate * (len(exact) + 1)) - 1
    for count in range(1, len(names) if allowed_count >= 0 else 0):
        approximation = fit_linear({name: logits[name] for name in names[:count]}, softmax(exact))
        estimates = approximation.combine_logits(logits) - class_thresholds
        differs = estimates.argmax(axis=1) != (exact - class_thresholds).argmax(axis=1)
        margins = np.sort(_compute_margins(estimates) * differs)[::-1]
        stages.append(Stage(**approximation.model_dump(), reach=margins[allowed_count]))
    return [*stages, Stage(**final_combiner.model_dump())]


def _compute_margins(scores: np.ndarray) -> np.ndarray:
    second, best = np.sort(scores, axis=1)[:, -2:].T
    return np.asarray(best - second)

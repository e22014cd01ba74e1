"""The study's conclusion: which model to use, and whether its lead is significant."""

from typing import Any

import pandas as pd

from beacon.config.variants import get_title, list_candidates
from beacon.evaluation.results import FinishedRuns
from beacon.evaluation.runs import MIN_POSITIVES
from beacon.evaluation.uncertainty import AGAINST_CONTROLS, AGAINST_SIMPLEST

ALPHA = 0.05


def write_conclusion(
    leader: str | None,
    validation: pd.DataFrame,
    intervals: pd.DataFrame,
    differences: pd.DataFrame,
    positive_count: int,
) -> list[str]:
    """Write the conclusion. The test rows qualify the recommendation and never change it.

    Args:
        leader: The recommended variant, chosen on validation rows.
        validation: The validation scores, indexed by system.
        intervals: Each system's F1 on all test rows, with its interval.
        differences: The planned comparisons on all test rows.
        positive_count: The number of positive test rows.

    Returns:
        The paragraphs.
    """
    if leader is None:
        return ["No variant has finished with this configuration, so only controls are shown."]
    if positive_count < MIN_POSITIVES:
        return [
            f"The test rows have {positive_count} positives, too few to score or compare models. "
            f"{leader} did best on the validation rows. Add data before you rely on it."
        ]
    simplest, *others = list_candidates(validation.index)
    against_simplest = differences[differences["question"] == AGAINST_SIMPLEST]
    by_variant = {row.system: row for row in against_simplest.itertuples()}
    reason = "has the best validation F1" if others else "is the only one run"
    test = intervals.set_index("system").loc[leader]
    lines = [
        f"Use {leader}: it {reason}. Its test F1 is {test['f1']:.3f} (95% interval "
        f"{test['f1_low']:.3f} to {test['f1_high']:.3f})."
    ]
    if row := by_variant.pop(leader, None):
        verdict = "statistically significant" if row.p_holm < ALPHA else "not significant"
        lines[0] += (
            f" That differs from {simplest}, the simplest variant, by {row.difference:+.3f}, "
            f"which is {verdict}."
        )
    if significant := [row for row in by_variant.values() if row.p_holm < ALPHA]:
        lines.append(" ".join(f"{_describe_difference(row)}." for row in significant))
    lines.append(_describe_controls(leader, differences))
    if validation.loc[leader, "seeds"] == 1:
        lines.append(
            "With one seed, this compares the models that were trained, not the methods. Run "
            "`beacon study --seeds 42,100,2024` before trusting a small difference."
        )
    return lines


def describe_outdated_runs(finished: dict[str, FinishedRuns]) -> list[str]:
    """Return a paragraph on the outdated seeds in `finished`, or no paragraph if it has none."""
    outdated = "; ".join(
        f"{get_title(name)} (seed {', '.join(map(str, runs.outdated_seeds))})"
        for name, runs in finished.items()
        if runs.outdated_seeds
    )
    advice = "They ran with other code, data or parameters. Run them again to include them."
    return [f"Omitted from this report: {outdated}. {advice}"] if outdated else []


def _describe_difference(row: Any) -> str:
    winner, loser = (row.system, row.against)[:: 1 if row.difference > 0 else -1]
    return f"{winner} beats {loser} by {abs(row.difference):.3f} F1"


def _describe_controls(leader: str, differences: pd.DataFrame) -> str:
    outcomes: dict[str, list[str]] = {"beats": [], "loses to": [], "cannot be told from": []}
    for row in differences[differences["question"] == AGAINST_CONTROLS].itertuples():
        direction = "beats" if row.difference > 0 else "loses to"
        outcome = direction if row.p_holm < ALPHA else "cannot be told from"
        outcomes[outcome].append(f"{row.against} ({row.difference:+.3f} F1)")
    clauses = [f"{outcome} {'; '.join(names)}" for outcome, names in outcomes.items() if names]
    return f"Among the controls, {leader} {'. It '.join(clauses)}."

"""Answers as table rows, and their totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from beacon.readers import DETAILS, Row
from beacon.stance.answers import ANSWERS, Answer, TrialAnswers, Verdict

SAMPLE_PATH = Path(__file__).parent / "sample.csv"
LONG_COLUMNS = ("trial_id", "topic", "answer", "evidence", "section", *DETAILS)


class Totals:
    """Running totals of `beacon ask`.

    Args:
        topics: The names of the topics.

    Attributes:
        trials: The number of trials added.
        answers: For each topic, the number of trials by answer.
        match_counts: For each topic, the number of matches by lowercase text.
    """

    def __init__(self, topics: Sequence[str]) -> None:
        self.trials = 0
        self.answers: dict[str, Counter[Answer]] = {topic: Counter() for topic in topics}
        self.match_counts: dict[str, Counter[str]] = {topic: Counter() for topic in topics}

    def add_trial(self, answered: TrialAnswers) -> TrialAnswers:
        """Count `answered`, and return it unchanged."""
        self.trials += 1
        for topic, verdict in answered.verdicts.items():
            self.answers[topic][verdict.answer] += 1
            for _, text, spans, _ in verdict.evidence:
                self.match_counts[topic].update(text[start:end].lower() for start, end in spans)
        return answered

    def format_counts(self, topic: str) -> str:
        """Return the count and percentage of each answer on `topic`, as one line."""
        counts = self.answers[topic]
        return ", ".join(
            f"{counts[answer]:,} {answer.replace('_', ' ')} ({counts[answer] / self.trials:.0%})"
            for answer in ANSWERS
            if counts[answer]
        )


def build_long_rows(answered: TrialAnswers) -> Iterator[Row]:
    """Yield a row with `LONG_COLUMNS` for each topic of `answered`."""
    trial = answered.trial
    for topic, verdict in answered.verdicts.items():
        sections, texts = _join_evidence(verdict)
        yield {
            "trial_id": trial.trial_id,
            "topic": topic,
            "answer": verdict.answer,
            "evidence": texts,
            "section": sections,
            **trial.details,
        }


def get_wide_column(topic: str) -> str:
    """Return the column of `topic` in the wide table, prefixed if its name is reserved."""
    return f"topic {topic}" if topic in LONG_COLUMNS else topic


def list_columns(topics: Sequence[str], wide: bool, with_changes: bool = False) -> list[str]:
    """List the columns of a table of answers, so that an empty table has a header too.

    Args:
        topics: The names of the topics.
        wide: Whether the table has a column per topic.
        with_changes: Whether it has the columns of `--changes`.

    Returns:
        The column names in order.
    """
    changes = ["change", "earlier_answer", "earlier_status", "earlier_evidence"] * with_changes
    if wide:
        evidence = [f"{topic}: evidence" for topic in topics]
        return ["trial_id", *map(get_wide_column, topics), *changes, *DETAILS, *evidence]
    return [*LONG_COLUMNS[:5], *changes, *DETAILS]


def build_wide_row(answered: TrialAnswers) -> Row:
    """Return one row for `answered`, with an answer and an evidence column per topic."""
    trial, verdicts = answered
    return {
        "trial_id": trial.trial_id,
        **{get_wide_column(topic): verdict.answer for topic, verdict in verdicts.items()},
        **trial.details,
        **{f"{topic}: evidence": _join_evidence(verdict)[1] for topic, verdict in verdicts.items()},
    }


def _join_evidence(verdict: Verdict) -> tuple[str, str]:
    """Return the sections and the texts of the criteria that take a stance, one per line."""
    if not verdict.evidence:
        return "", ""
    criteria = dict.fromkeys(each[:2] for each in verdict.evidence if each.takes_stance)
    return "\n".join(section for section, _ in criteria), "\n".join(text for _, text in criteria)

"""The `Question` protocol, and the types of its answers."""

from collections.abc import Sequence
from itertools import starmap
from typing import Any, Literal, NamedTuple, Protocol, get_args

from beacon.criteria import Criterion

Answer = Literal["excluded", "conditional", "allowed", "required", "not_mentioned", "unclear"]
ANSWERS: tuple[Answer, ...] = get_args(Answer)


class Evidence(NamedTuple):
    """A criterion that mentions a topic."""

    section: str
    text: str
    spans: Sequence[tuple[int, int]] = ()  # the (start, end) offsets of the matches
    takes_stance: bool = True  # False if the topic is only mentioned, as in "donor has HIV"


class Verdict(NamedTuple):
    """One trial's answer to one question, with its evidence."""

    answer: Answer
    evidence: Sequence[Evidence] = ()


class Question(Protocol):
    """A named object that answers for one trial, such as a `Topic`."""

    @property
    def name(self) -> str:
        """The name of the question in the output."""

    def answer(self, criteria: Sequence[Criterion]) -> Verdict:
        """Return the verdict for the `criteria` of one trial or cohort."""


class Trial(NamedTuple):
    """A trial's criteria and details."""

    trial_id: str
    record: int  # identifies the trial, even if it has no id
    criteria: list[Criterion]
    details: dict[str, str]
    cohorts: Sequence[frozenset[str]] = ()  # of each criterion; an empty set means all cohorts

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the criteria as plain tuples, which is several times faster."""
        criteria = [(section, text) for section, text in self.criteria]
        return _unpickle_trial, (self.trial_id, self.record, criteria, self.details, self.cohorts)


def _unpickle_trial(
    trial_id: str, record: int, criteria: list[tuple[str, str]], *rest: Any
) -> Trial:
    return Trial(trial_id, record, list(starmap(Criterion, criteria)), *rest)


class TrialAnswers(NamedTuple):
    """A trial with its verdicts."""

    trial: Trial
    verdicts: dict[str, Verdict]  # by question name


def answer_trial(trial: Trial, questions: Sequence[Question]) -> TrialAnswers:
    """Answer `questions` for each cohort of `trial`, and return the combined verdicts."""
    cohorts = _split_cohorts(trial)
    verdicts = {q.name: _combine_cohorts([q.answer(each) for each in cohorts]) for q in questions}
    return TrialAnswers(trial, verdicts)


def _split_cohorts(trial: Trial) -> list[list[Criterion]]:
    names = sorted(frozenset().union(*trial.cohorts))
    if not names:
        return [trial.criteria]
    if len(names) == 1 and not all(trial.cohorts):
        names.append("")  # criteria for one cohort beside general ones imply another cohort
    pairs = list(zip(trial.criteria, trial.cohorts, strict=True))
    return [
        [criterion for criterion, cohorts in pairs if not cohorts or name in cohorts]
        for name in names
    ]


def _combine_cohorts(verdicts: list[Verdict]) -> Verdict:
    if len(verdicts) == 1:
        return verdicts[0]
    answers = {verdict.answer for verdict in verdicts}
    evidence = list({each[:2]: each for verdict in verdicts for each in verdict.evidence}.values())
    if len(answers) == 1:
        return Verdict(answers.pop(), evidence)
    if "unclear" in answers:
        return Verdict("unclear", evidence)
    return Verdict("conditional" if answers & {"excluded", "conditional"} else "allowed", evidence)

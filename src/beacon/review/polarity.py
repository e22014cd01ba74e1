"""Derive a taught question's answer from its name and from a trial's positive statements."""

import re
from collections.abc import Sequence
from contextlib import suppress

from beacon.criteria import Criterion
from beacon.errors import BeaconError
from beacon.review.about import STANCE_VERBS
from beacon.stance.answers import Answer
from beacon.stance.topic import Topic
from beacon.text import negation
from beacon.text.words import build_alternation

_NOT_WORD = build_alternation(negation.PARTICLES, negation.ADVERBS, negation.MODALS)
_NOT = f"(?:{_NOT_WORD}|{negation.CONTRACTION_PATTERN})"
_INABILITY = re.compile(
    r"\b(?:unable|inability|incapable|cannot|can't|can not|not able|unwilling\w*|not willing"
    r"|refus\w+|lack(?:s|ing)?|do(?:es)?(?: not|n't) (?:speak|read|understand|agree|consent))\b",
    re.IGNORECASE,
)
# The group that matches captures the negated term.
_ABSENCE = re.compile(
    rf"\b(?:{_NOT}|without|absence of|free (?:of|from)|na[iï]ve to) (?:an? |any |have )?(.+)"
    r"|(.+?)(?<!triple)[- ](?:na[iï]ve|free|negative)(?: patients)?$"
)
_NON_PREFIX = re.compile(r"\bnon[- ]?([a-z]{4,5})")
_LEADING_NEGATION = re.compile(
    r"\W*(?:(?:patients?|subjects?|participants?|who|must|are|is|have|has|do|does) )*"
    rf"(?:{_NOT}|{build_alternation(negation.PREFIXES, negation.ABSENCE, negation.INABILITY)}"
    r"|unwilling\w*|lack|refusal)\b",
    re.IGNORECASE,
)
_INVERSE: dict[Answer, Answer] = {"required": "excluded", "excluded": "required"}


class Polarity:
    """The stance of positive statements on the patients that a question's name describes.

    For the name "no prior chemotherapy", excluding prior chemotherapy gives `required`.

    Args:
        name: The question's name.
        phrases: The phrases of `--about` that are valid topics.
    """

    def __init__(self, name: str, phrases: Sequence[str]) -> None:
        name = " ".join(name.lower().replace("_", " ").replace("\u2019", "'").split()).strip("?.")
        self._stated_answer = _parse_stated_answer(name)
        self._is_inability = bool(_INABILITY.search(name))
        self._absence = None if self._is_inability else _ABSENCE.search(name)
        self._non_prefix = _NON_PREFIX.search(name)
        candidates = [(phrase, False) for phrase in phrases]
        if self._is_inability:
            candidates = []
        elif self._absence:
            candidates = [(name, False), (self._absence[1] or self._absence[2], True)]
        elif self._non_prefix:
            candidates = [(name, False)]
        self._topics: list[tuple[Topic, bool]] = []
        for phrase, is_inverse in candidates:
            with suppress(BeaconError):  # too long for a topic, so the sections decide
                self._topics.append((Topic(phrase), is_inverse))

    def classify_statements(self, positives: Sequence[Criterion]) -> Answer:
        """Return a trial's answer.

        Args:
            positives: The trial's criteria that are positive for the question; at least one.

        Returns:
            Any answer but `not_mentioned`.
        """
        if self._stated_answer:
            return self._stated_answer
        for topic, is_inverse in self._topics:
            if (answer := topic.answer(positives).answer) != "not_mentioned":
                return _INVERSE.get(answer, answer) if is_inverse else answer
        answers: set[Answer] = {
            "required" if self._is_required(section == "inclusion", text) else "excluded"
            for section, text in positives
            if section in ("inclusion", "exclusion")
        }
        return answers.pop() if len(answers) == 1 else "unclear"

    def _is_required(self, is_inclusion: bool, text: str) -> bool:
        if self._is_inability:  # "Able to swallow" and the exclusion "Dysphagia" both exclude
            return is_inclusion and bool(_INABILITY.search(text))
        is_negated = bool(_LEADING_NEGATION.match(text))
        if self._absence:  # an inclusion criterion that does not name the term restates the name
            return is_inclusion or not is_negated
        if self._non_prefix:
            stem = self._non_prefix[1]
            if re.search(rf"\bnon[- ]?{stem}", text, re.IGNORECASE):
                return is_inclusion
            if re.search(rf"\b{stem}", text, re.IGNORECASE):  # "smokers" for "non-smokers"
                return is_inclusion == is_negated
        return is_inclusion != is_negated


def _parse_stated_answer(name: str) -> Answer | None:
    """Parse a verb at either end of `name`, as in "needs a biopsy" or "prisoners not allowed"."""
    if re.search(rf"\bmust ?(?:{_NOT}|n't)\b|\b(?:{_NOT} |in)eligible$", name):
        return "excluded"
    for answer, verb in STANCE_VERBS.items():
        patterns = [
            rf"^(?:(?:do|does|will) )?{_NOT} (?:{verb})\b",
            rf"\b{_NOT} (?:be |longer )?(?:{verb})$",
            *([rf"^no .* (?:{verb})$"] if answer != "excluded" else []),
        ]
        if re.search("|".join(patterns), name):
            return "excluded" if answer == "allowed" else "allowed"
    stated = (
        a for a, verb in STANCE_VERBS.items() if re.search(rf"^(?:{verb})\b|\b(?:{verb})$", name)
    )
    return next(stated, None)

"""The phrases that describe a question (`--about`), expanded with the vocabulary's synonyms."""

import re
from contextlib import suppress
from functools import cached_property

from beacon.errors import BeaconError
from beacon.review.pool import Statement
from beacon.stance.answers import Answer
from beacon.text.normalization import normalize_text
from beacon.text.tokens import list_words
from beacon.vocabulary import Matcher, Span, Vocabulary, load_vocabulary
from beacon.vocabulary.grammar import is_content

MAX_ABOUT_LENGTH = 300
MAX_SYNONYMS = 8
# Verbs that state a stance. "Requires English" is one stance,
# whether a trial requires English or excludes its absence.
STANCE_VERBS: dict[Answer, str] = {
    "required": r"requir(e[sd]?|ing)|needs?|needed|must|mandatory",
    "excluded": r"exclud(e[sd]?|ing)|bars?|barred",
    "allowed": r"allow(s|ed)?|admits?|admitted|permits?|permitted",
}
_STANCE_VERB = "|".join(STANCE_VERBS.values())
_AFFIXES = re.compile(
    rf"^(?:(?:{_STANCE_VERB}|an?|the|any)\s+)+|\s(?:{_STANCE_VERB})$|\?$", re.IGNORECASE
)


class QuestionPhrases:
    """The parsed description of a question.

    Args:
        text: Comma-separated alternatives, as in "fresh biopsy, new tumour tissue", or None.

    Attributes:
        text: The description with normalized whitespace.
        names: The phrases that are short enough to be topics.
        examples: The phrases and their synonyms, as positive training statements.

    Raises:
        BeaconError: If `text` is not a string, or is longer than `MAX_ABOUT_LENGTH`.
    """

    def __init__(self, text: str | None) -> None:
        if not isinstance(text, str | None) or len(text or "") > MAX_ABOUT_LENGTH:
            raise BeaconError(f"`about` must be text of at most {MAX_ABOUT_LENGTH} characters.")
        self.text = " ".join((text or "").split())
        # Of "needs a fresh biopsy", only "fresh biopsy" is a search phrase.
        parts = (_AFFIXES.sub("", part.strip()) for part in self.text.split(","))
        self._phrases = phrases = [part for part in parts if list_words(part)]
        self._matchers: list[Matcher] = []
        self.names: list[str] = []
        synonyms = list(phrases)
        for phrase in phrases:
            with suppress(BeaconError):  # too long for a topic, but still a training example
                self._matchers.append(self._vocabulary.get_matcher(phrase))
                self.names.append(phrase)
                synonyms += self._vocabulary.list_synonyms(phrase)[:MAX_SYNONYMS]
        # The section is empty, since even "unknown" would become a feature of positives.
        self.examples = [
            Statement("", normalize_text(synonym)) for synonym in dict.fromkeys(synonyms)
        ]

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return load_vocabulary()

    @cached_property
    def _word_matchers(self) -> list[Matcher]:
        tokens = list_words(" ".join(self._phrases))
        words = {word for word in tokens if is_content(word) and len(word) > 2}
        return [self._vocabulary.get_matcher(word) for word in sorted(words)]

    def matches_text(self, text: str) -> bool:
        """Return whether `text` contains one of the phrases or a synonym."""
        return any(matcher.find_spans(text) for matcher in self._matchers)

    def find_spans(self, text: str) -> list[Span]:
        """Return the sorted spans of the phrases in `text`, or else those of their words."""
        spans = [span for matcher in self._matchers for span in matcher.find_spans(text)]
        return sorted(spans or {span for m in self._word_matchers for span in m.find_spans(text)})

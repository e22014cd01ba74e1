"""Parse a synonym of a vocabulary file into phrases: sequences of one-word slots.

`brain|cerebral metastasis` has two slots. `*mab` matches any word with that suffix, `=nursing` only
that form, and `...` up to four arbitrary words. Stop words such as "of" are ignored unless a hyphen
joins them to another word.
"""

import re
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from beacon.text import negation
from beacon.text.tokens import Tokens, stem_word
from beacon.vocabulary.grammar import FUNCTION_WORDS, PUNCTUATION

WILDCARD = "..."
_STOP_WORDS = FUNCTION_WORDS - negation.PARTICLES - {"a", "without", "other", "after", "before"}
# Abbreviations that are also words. Like those of two letters, they match only in upper case.
_CASE_SENSITIVE = re.compile(
    r"[A-Z]{2}|A|ALL|AIDS|ADD|MET|RET|KIT|CAR|ART|PAD|SAD|GAD|LAM|NET|MEN|CAP|ACE|PET|CIS|ARC|TEN"
)


class Slot(NamedTuple):
    """The words that match one position of a phrase.

    Attributes:
        stems: Stems or exact forms, which match in any case.
        capitals: Abbreviations, stored in lower case, which match only in upper case.
        endings: Suffixes, with or without a plural "s".
    """

    stems: frozenset[str] = frozenset()
    capitals: frozenset[str] = frozenset()
    endings: frozenset[str] = frozenset()

    def matches_any_case(self, word: str) -> bool:
        """Return whether the normalized `word` matches one of the stems or endings."""
        if stem_word(word) in self.stems or word in self.stems:
            return True
        return bool(self.endings) and word.removesuffix("s").endswith(tuple(self.endings))


class Phrase(NamedTuple):
    """One expansion of a synonym's alternatives."""

    slots: tuple[Slot, ...]
    wildcard_indices: frozenset[int]  # the indices of the slots that follow `...`


@lru_cache(8192)
def parse_synonym(synonym: str) -> tuple[Phrase, ...]:
    """Return the phrases that `synonym` expands to; none if it has only stop words."""
    phrases = []
    for parts in product(*map(_parse_alternatives, synonym.split())):
        slots: list[Slot] = []
        wildcard_indices = set()
        for part in parts:
            if part is None:
                wildcard_indices.add(len(slots))
            else:
                slots += part
        if slots:
            phrases.append(Phrase(tuple(slots), frozenset(wildcard_indices)))
    # "Breastcancer" and "breast feeding" are also written as one word.
    if re.fullmatch(r"[a-z]{3,}(\|\S+)? [a-z]{3,}(\|\S+)?", synonym):
        phrases += parse_synonym("".join(part.split("|")[0] for part in synonym.split()))
    return tuple(phrases)


@lru_cache(8192)
def _parse_alternatives(part: str) -> list[tuple[Slot, ...] | None]:
    """Return one slot for the single words of `a|b|c-d`, and a sequence for each compound."""
    if part == WILDCARD:
        return [None]
    sequences = [_parse_slots(alternative) for alternative in part.split("|")]
    choices: list[tuple[Slot, ...] | None] = [slots for slots in sequences if len(slots) != 1]
    if single := [slots[0] for slots in sequences if len(slots) == 1]:
        choices.append((Slot(*(frozenset().union(*sets) for sets in zip(*single, strict=True))),))
    return choices


def _parse_slots(alternative: str) -> tuple[Slot, ...]:
    if re.fullmatch(r"\*[a-z]+", alternative):
        return (Slot(endings=frozenset({alternative[1:]})),)
    if alternative.startswith("="):
        return (Slot(stems=frozenset({alternative[1:].lower()})),)
    slots = []
    tokens = Tokens(alternative)
    is_compound = len(tokens.words) > 1
    for word in tokens.words:
        if word.isalpha() and not is_compound and _CASE_SENSITIVE.fullmatch(tokens.get_original(0)):
            slots.append(Slot(capitals=frozenset({word})))
        elif word not in PUNCTUATION and (is_compound or word not in _STOP_WORDS):
            # An abbreviation has no word forms: STEMI is not "stem".
            is_abbreviation = alternative.isupper() and not is_compound and len(word) <= 6
            slots.append(Slot(stems=frozenset({word if is_abbreviation else stem_word(word)})))
    return tuple(slots)

"""The disease rule: whether a trial's conditions, or a statement, name a disease."""

import re
from functools import cache, lru_cache
from itertools import pairwise

from beacon.text import negation
from beacon.text.tokens import Tokens, get_index_keys
from beacon.text.words import parse_word_set
from beacon.vocabulary.entries import load_vocabulary
from beacon.vocabulary.matcher import Matcher, Term

DiseaseDefinition = Term

_CANCER_WORD = re.compile(
    r"cancer|carcino|neoplas|tumou?r|malignan|metasta|oncolog|leuka?emi|myelodysplas"
)
_NEGATIONS = negation.PARTICLES | negation.ADVERBS | negation.ABSENCE | negation.NEGATIVE_RESULTS
# Words that may separate a negation from the name that it negates.
_FILLERS = parse_word_set(
    "of for a an any history evidence known prior previous having type 1 2 or"
)
_MAX_NEGATION_DISTANCE = 12  # words
_MAX_JOINED_LENGTH = 40  # characters


class DiseaseRule:
    """Tests whether a text names the disease of `definition` without negating it."""

    def __init__(self, definition: DiseaseDefinition) -> None:
        self.definition = definition
        self._matcher = Matcher(definition)

    def matches(self, text: str) -> bool:
        """Return whether `text`, a statement or conditions joined by `|`, names the disease."""
        if not self._matcher.may_match(get_index_keys(text)):
            return False
        conditions = text.split("|")
        if any(map(self._has_affirmed_match, conditions)):
            return True
        # Some records split one name into several: "Breast|Ovarian|Tumours", "Diabetes|Type 2".
        joined = [f"{first}, {second}" for first, second in pairwise(conditions)]
        if joined and _CANCER_WORD.search(text.lower()):
            joined += [f"{condition} cancer" for condition in conditions]
        return any(self._is_whole_name(name) for name in joined if len(name) <= _MAX_JOINED_LENGTH)

    def _has_affirmed_match(self, text: str) -> bool:
        tokens = Tokens(text)
        matches = [match.indices for match in self._matcher.find_matches(tokens)]
        negated = {i for indices in matches if _is_negated(tokens.words, indices) for i in indices}
        return any(map(negated.isdisjoint, matches))

    def _is_whole_name(self, text: str) -> bool:
        tokens = Tokens(text)
        indices = {i for i, word in enumerate(tokens.words) if word not in (",", "mellitus")}
        return any(indices.issubset(match.indices) for match in self._matcher.find_matches(tokens))


def _is_negated(words: list[str], indices: tuple[int, ...]) -> bool:
    first, last = indices[0], indices[-1]
    following = words[last + 1 : last + 3]
    if following and following[0] in negation.POSTPOSED and following[1:] != ["for"]:
        return True
    if "benign" in words[first:last] or following == [",", "benign"]:
        return True
    is_adjacent = True
    for index in reversed(range(max(first - _MAX_NEGATION_DISTANCE, 0), first)):
        word, previous = words[index], words[index - 1] if index else ""
        bigram = f"{previous} {word}"
        if word in (")", ";", ".", "(", "with", "for") and bigram != "negative for":
            return False
        if word in negation.EXCLUSIONS or bigram in ("other than", "not including"):
            return True
        if is_adjacent and (word in _NEGATIONS or word == "benign"):
            if word in negation.NEGATIVE_RESULTS:  # but not "triple negative breast cancer"
                return words[index + 1] in ("for", "of")
            return previous not in ("or", "and", "/")  # "with or without"
        is_adjacent &= word in _FILLERS
    return False


@lru_cache(4096)
def mentions_cancer(text: str) -> bool:
    """Return whether `text` names any cancer."""
    return _CANCER_WORD.search(text.lower()) is not None or _load_cancer_rule().matches(text)


@cache
def _load_cancer_rule() -> DiseaseRule:
    return DiseaseRule(load_vocabulary().get_disease("cancer"))

"""Rules for the gap: the tokens between two matched words of a phrase."""

from collections.abc import Sequence

from beacon.text.comparators import SIGNS
from beacon.text.words import parse_word_set

BRACKETS = parse_word_set("( ) [ ]")
TERMINATORS = parse_word_set("; . : |") | SIGNS
CONJUNCTIONS = parse_word_set("and or nor / &")
SEPARATORS = CONJUNCTIONS | {","}
PUNCTUATION = BRACKETS | TERMINATORS | parse_word_set(", / &")
PREPOSITIONS = parse_word_set("of in to involving")
_LINKING_WORDS = PREPOSITIONS | SEPARATORS | {"the", "a", "an"}
FUNCTION_WORDS = parse_word_set(
    "a an the of in to for with without by on at from as and or nor no not is are was were be been "
    "has have had who which that if unless except excluding including than but after before within "
    "during must may should will can due other"
)
# A word before one of these head nouns cannot belong to another phrase:
# "breast feeding or cancer", "cancer of the skin or lung disease".
OTHER_HEADS = parse_word_set(
    "disease diseases disorder disorders condition conditions illness feeding feed fed milk "
    "reconstruction implant implants augmentation pump prosthesis surgery function transplant "
    "transplantation infection infections injury biopsy imaging mri ct scan radiation radiotherapy "
    "irradiation failure insufficiency dysfunction impairment cirrhosis screening therapy treatment"
)
LABEL_PREFIXES = parse_word_set("virus viral type types ( mutation p")  # as in "KRAS p.G12C"
MAX_GAP = 12  # tokens between two words of a phrase
MAX_WILDCARD_GAP = 4  # tokens that `...` matches


def is_label(word: str) -> bool:
    """Return whether `word` is a number or a letter, as in "type 2" and "hepatitis B"."""
    return word.isdigit() or (len(word) == 1 and word.isalpha())


def is_content(word: str) -> bool:
    """Return whether `word` is neither a function word nor punctuation."""
    return word not in FUNCTION_WORDS and word not in PUNCTUATION


def is_descriptive(gap: Sequence[str]) -> bool:
    """Return whether `gap` is at most two content words, none of which heads another phrase."""
    return len(gap) <= 2 and all(is_content(word) and word not in OTHER_HEADS for word in gap)


class GapRules:
    """Classifies gaps, given the `modifiers` that may appear anywhere in a name."""

    def __init__(self, modifiers: Sequence[str]) -> None:
        self.modifiers = frozenset(modifiers)

    def has_only_modifiers(self, gap: Sequence[str]) -> bool:
        """Return whether `gap` has only modifiers, brackets and commas."""
        return all(word in self.modifiers or word in BRACKETS or word == "," for word in gap)

    def allows_in_order(self, gap: Sequence[str], precedes_label: bool) -> bool:
        """Return whether `gap` may separate two consecutive words of a phrase.

        Args:
            gap: The tokens between the two words.
            precedes_label: Whether the second word is a number or a letter.
        """
        if not gap:
            return True
        if precedes_label:  # "hepatitis A, B or C"
            gap = [word for word in gap if word not in LABEL_PREFIXES]
            return not gap or (
                is_label(gap[0])
                and gap[-1] in SEPARATORS
                and sum(is_content(word) and not is_label(word) for word in gap) <= 2
            )
        if gap[0] == "(" and ")" in gap[:6]:  # "central nervous system (CNS) metastases"
            return self.allows_in_order(gap[gap.index(")") + 1 :], False)
        if gap[0] == ")":
            return self.allows_in_order(gap[1:], False)
        if all(word in ("and", "of", "the", "with") for word in gap):  # "head and neck"
            return True
        return self.has_only_modifiers(gap) or self._is_coordination(gap)

    def _is_coordination(self, gap: Sequence[str]) -> bool:
        if not OTHER_HEADS.isdisjoint(gap):
            return False
        if gap[-1] in CONJUNCTIONS and len(gap) == 2:  # "brain tumour or metastasis"
            return is_content(gap[0])
        rest = [word for word in gap if word not in self.modifiers] or [""]
        if rest[0] not in SEPARATORS or gap[-1] in SEPARATORS:
            return False
        run_length = 0  # "brain, liver or spinal cord metastases"
        for word in rest:
            run_length = 0 if word in SEPARATORS else run_length + 1
            if run_length > 2 or not (word in SEPARATORS or word == "other" or is_content(word)):
                return False
        return True

    def is_linking(self, gap: Sequence[str]) -> bool:
        """Return whether `gap` is prepositional: "neoplasm of upper quadrant of left breast"."""
        rest = [word for word in gap if word not in self.modifiers]
        if not rest or rest[0] not in PREPOSITIONS or not OTHER_HEADS.isdisjoint(rest):
            return False
        return (
            all(word in _LINKING_WORDS or is_content(word) for word in rest)
            and sum(map(is_content, rest)) <= 2 + sum(word in SEPARATORS for word in rest)
            and (gap[-1] in PREPOSITIONS or not self.is_noun(gap[-1]))
        )

    def is_noun(self, word: str) -> bool:
        """Return whether `word` is a content word other than a modifier or a label."""
        return is_content(word) and word not in self.modifiers and not is_label(word)

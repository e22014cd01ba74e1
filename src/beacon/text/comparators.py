"""Spellings of the comparison operators, in lower case."""

from typing import NamedTuple

INEQUALITY_SIGNS = "<>≤≥"
SIGNS = frozenset(INEQUALITY_SIGNS + "=")
ASCII_EQUIVALENTS = dict.fromkeys("≥≧⩾", ">=") | dict.fromkeys("≤≦⩽", "<=")


class Direction(NamedTuple):
    """The comparators, strict or not, that put a value on one side of a number.

    Each list starts with the most common spelling. `beacon.curation.opposites` samples from the
    start of the lists, so a change of their order changes the training data.

    Attributes:
        leading: Those that precede the number.
        trailing: Those that follow the number and its unit.
        age_leading: Those that precede an age.
        age_trailing: Those that follow an age.
        kaggle: The leading comparators of the Kaggle corpus.
    """

    leading: list[str]
    trailing: list[str]
    age_leading: list[str]
    age_trailing: list[str]
    kaggle: list[str]


LOWER = Direction(
    leading=[
        *("<", "<=", "less than", "below", "under", "lower than", "no more than"),
        *("no greater than", "less than or equal to", "</=", "=<", "< or ="),
    ],
    trailing=["or less", "or lower", "or below", "or under", "and below", "and under"],
    age_leading=["younger than"],
    age_trailing=["or younger", "and younger"],
    kaggle=["less_than", "equal_than less_than"],
)
HIGHER = Direction(
    leading=[
        *(">", ">=", "greater than", "above", "over", "higher than", "more than", "at least"),
        *("greater than or equal to", "no less than", ">/=", "=>", "> or ="),
    ],
    trailing=["or more", "or greater", "or higher", "or above", "or over", "and above", "and over"],
    age_leading=["older than"],
    age_trailing=["or older", "and older"],
    kaggle=["greater_than", "greater_than equal_than"],
)
# The direction of each spelling.
LEADING = {text: d for d in (LOWER, HIGHER) for text in d.leading + d.age_leading + d.kaggle}
TRAILING = {text: d for d in (LOWER, HIGHER) for text in d.trailing + d.age_trailing}

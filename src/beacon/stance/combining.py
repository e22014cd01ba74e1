"""From the stances of a trial's criteria to its one answer."""

from collections import Counter

from beacon.stance.answers import Answer
from beacon.stance.reading import Stance

# The first row whose stances are all present decides.
_DECISIONS: list[tuple[set[Stance], Answer]] = [
    ({Stance.BARS_ALL, Stance.REQUIRES}, "unclear"),
    ({Stance.BARS_ALL, Stance.ADMITS_SOME}, "conditional"),
    ({Stance.BARS_ALL, Stance.ADMITS_ALL}, "unclear"),
    ({Stance.BARS_ALL}, "excluded"),
    ({Stance.REQUIRES}, "required"),
    ({Stance.ADMITS_SOME}, "conditional"),
    ({Stance.ADMITS_ALL, Stance.PRESUMES_BARRED}, "conditional"),
    ({Stance.ADMITS_ALL, Stance.BARS_SOME}, "conditional"),
    ({Stance.ADMITS_ALL, Stance.BARS_A_GROUP}, "conditional"),
    ({Stance.ADMITS_ALL}, "allowed"),
    ({Stance.PRESUMES_REQUIRED}, "required"),
    ({Stance.PRESUMES_BARRED}, "excluded"),
    ({Stance.BARS_SOME}, "conditional"),
    ({Stance.BARS_A_GROUP}, "conditional"),
    ({Stance.PRESUMES_SOME}, "conditional"),
    ({Stance.PRESUMES_ADMITTED}, "allowed"),
    ({Stance.IN_PASSING}, "required"),
    ({Stance.UNKNOWN}, "unclear"),
]


def combine(stances: Counter[Stance]) -> Answer:
    """`stances` counts the criteria that take each."""
    present = set(stances)
    if stances[Stance.BARS_A_GROUP] > 1 and Stance.PRESUMES_ADMITTED not in present:
        present.add(Stance.PRESUMES_BARRED)  # each cohort repeats it
    return next((answer for needed, answer in _DECISIONS if needed <= present), "not_mentioned")

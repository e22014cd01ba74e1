"""The built-in variants. Each builds a different training set for the same network."""

from collections.abc import Iterable, Mapping
from statistics import mean
from typing import NamedTuple


class Variant(NamedTuple):
    """The properties of a variant.

    Attributes:
        title: Its name in reports.
        is_control: Whether it is a control, which a study never recommends.
        is_default: Whether `kedro run` trains it without `--pipeline`.
        predecessor: A variant that must run first, because this one can often reuse its training.
    """

    title: str
    is_control: bool = False
    is_default: bool = True
    predecessor: str | None = None


VARIANTS = {
    "m1": Variant("M1"),
    "m2": Variant("M2"),
    "m2_5": Variant("M2.5", predecessor="m2"),
    "m3": Variant("M3"),
    "opposites": Variant("Opposites", is_default=False),
    "class_weights": Variant("Class weights", is_control=True, is_default=False),
    "oversampling": Variant("Random oversampling", is_control=True, is_default=False),
}
STACK = "stack"  # the ensemble, which a study compares with the variants
TITLES = {name: variant.title for name, variant in VARIANTS.items() if not variant.is_control}
TITLES |= {STACK: "Stack"} | {name: variant.title for name, variant in VARIANTS.items()}

# The controls that need no additional training.
KEYWORD_RULE = "Keyword rule"
TFIDF = "TF-IDF"
M1_TUNED = "M1, tuned threshold"
M1_PLAIN = "M1, threshold 0.5"
CONTROLS = (
    *(variant.title for variant in VARIANTS.values() if variant.is_control),
    *(M1_TUNED, M1_PLAIN, TFIDF, KEYWORD_RULE),
)


def get_variant(name: str) -> Variant:
    """Return the built-in variant `name`, or the defaults for a user's variant."""
    return VARIANTS.get(name, Variant(name))


def get_title(name: str) -> str:
    """Return the title under which reports show the variant `name`."""
    return TITLES.get(name, name)


def list_candidates(titles: Iterable[str]) -> list[str]:
    """Return those of `titles` that a study may recommend."""
    return [title for title in titles if title not in CONTROLS]


def select_run[Run](scores: Mapping[Run, tuple[str, float]]) -> Run:
    """Select the run that the report recommends, `data/latest/model` links and `screen` loads.

    The variant with the best mean validation F1 wins, the simplest in a tie and a control only
    if there is nothing else. Of its runs, the first with the best validation F1 is chosen.

    Args:
        scores: The variant and the validation F1 of each run.

    Returns:
        A key of `scores`.
    """
    by_variant: dict[str, list[float]] = {name: [] for name in TITLES}
    for variant, f1 in scores.values():
        by_variant.setdefault(variant, []).append(f1)
    best = max(
        (name for name, values in by_variant.items() if values),
        key=lambda name: (not get_variant(name).is_control, mean(by_variant[name])),
    )
    return max((run for run in scores if scores[run][0] == best), key=lambda run: scores[run][1])

"""Map a table's label values to the two classes."""

import re
from collections.abc import Sequence
from typing import Any

from beacon.errors import BeaconError

ELIGIBLE = {"__label__0", "eligible", "inclusion", "include", "included", "yes", "y", "true", "1"}
NOT_ELIGIBLE = {
    *("__label__1", "not_eligible", "ineligible", "non_eligible", "noneligible"),
    *("exclusion", "exclude", "excluded", "no", "n", "false", "0"),
}
UNLABELLED = {
    *("", "unknown", "nan", "na", "n/a", "none", "null", "?", "-"),
    *("unsure", "not_sure", "maybe", "unclear", "uncertain", "undecided", "skip", "skipped", "tbd"),
}


def normalize_label(value: Any) -> str:
    """Return one key for all spellings of `value`: `Not eligible` and `not-eligible`, 1 and 1.0."""
    key = re.sub(r"(?<=\w)[ -]+(?=\w)", "_", str(value).strip().lower())
    return key.removesuffix(".0").removesuffix(",0").removesuffix("_criteria")


def interpret_labels(
    keys: set[str], positives: Sequence[str], negatives: Sequence[str], kaggle_style: bool
) -> dict[str, bool | None]:
    """Map each label to positive (True), negative (False) or unlabelled (None).

    Naming a standard label, such as `yes`, also names its synonyms and their opposites. An
    unrecognized label is negative only if it is the sole non-positive label.

    Args:
        keys: The normalized labels that occur.
        positives: The values of `source.eligible_label`.
        negatives: The values of `source.not_eligible_label`.
        kaggle_style: Whether the texts are Kaggle rows, for which 0 and 1 are ambiguous.

    Returns:
        The class of each of `keys`.

    Raises:
        BeaconError: If a label's class is ambiguous, or no label is one of `positives`.
    """
    named = [set(map(normalize_label, names)) for names in (positives, negatives)]
    labels = keys - (UNLABELLED - named[0] - named[1])
    listing = ", ".join(sorted(labels)[:8])
    remedy = "Set source.eligible_label to the value that means eligible."
    if kaggle_style and labels & {"0", "1"} and not positives:
        raise BeaconError(
            "The Kaggle corpus uses 0 for eligible, and most tables use 1; this one has "
            f"{listing}. {remedy}"
        )
    standard = (NOT_ELIGIBLE, ELIGIBLE) if named[0] & NOT_ELIGIBLE else (ELIGIBLE, NOT_ELIGIBLE)
    is_standard = not positives or bool(named[0] & standard[0])
    positive = (named[0] | standard[0] if is_standard else named[0]) - named[1]
    negative = (named[1] | standard[1] if is_standard else named[1]) - positive
    unknown = labels - positive - negative
    if unknown and not positives:
        raise BeaconError(f"Cannot tell which of the labels {listing} mean eligible. {remedy}")
    if positives and labels and not positive & labels:
        raise BeaconError(f"No row has the label {positives[0]}; found {listing}. {remedy}")
    non_positive = sorted(labels - positive)
    if len(non_positive) == 1 and not negatives:
        negative |= unknown
    elif unknown and not negatives:
        raise BeaconError(
            f"Cannot tell whether the labels {', '.join(sorted(unknown)[:8])} are negative. Name "
            f"every negative one, as in source.not_eligible_label={'|'.join(non_positive[:8])}. "
            "Rows with a label that is named in neither are then counted and dropped."
        )
    return {key: True if key in positive else False if key in negative else None for key in keys}

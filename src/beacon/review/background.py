"""Generic criteria that complete a training set whose own negatives are too few."""

from pathlib import Path

from beacon.review.pool import Statement

_SECTIONS = {"+": "inclusion", "-": "exclusion"}


def load_background(with_sections: bool = True) -> list[Statement]:
    """Load the shipped criteria. Without them, a model of a few labels accepts any statement.

    Args:
        with_sections: If False, each statement has the section "unknown".

    Returns:
        Synthetic criteria from many fields, to be used as low-confidence negatives.
    """
    lines = Path(__file__).with_name("background.txt").read_text(encoding="utf-8").splitlines()
    return [
        Statement.from_text(_SECTIONS[line[0]] if with_sections else "unknown", line[2:])
        for line in lines
        if not line.startswith("#")
    ]

"""Validate a model's input, and reject statements of a style that it was not trained on."""

from typing import Any

from beacon.curation.preparation import Preparation, detect_style, split_conditions
from beacon.errors import BeaconError


def get_statements(data: Any) -> list[str]:
    """Return the texts of `data`: a string, a list, a Series, or a DataFrame with `text`.

    Raises:
        BeaconError: If the column is missing, or a statement is empty or not a string.
    """
    if hasattr(data, "columns"):
        if "text" not in data.columns:
            raise BeaconError("The table has no `text` column. Rename the statements' column.")
        data = data["text"]
    texts = [data] if isinstance(data, str) else list(data)
    for index, text in enumerate(texts):
        if not (isinstance(text, str) and text.strip()):
            raise BeaconError(f"Statement {index} is empty, or is not text. Leave it out.")
    return texts


def get_conditions(data: Any, condition: Any, statement_count: int) -> list[str]:
    """Resolve each statement's trial condition.

    Args:
        data: As in `get_statements`. Its `condition` column, if any, takes precedence.
        condition: The default: one value for all statements, or one for each.
        statement_count: The number of statements.

    Returns:
        One string per statement, which is empty for a missing value.

    Raises:
        BeaconError: If `condition` has another length than `statement_count`.
    """
    is_sequence = hasattr(condition, "__iter__") and not isinstance(condition, str)
    defaults = list(condition) if is_sequence else [condition] * statement_count
    if len(defaults) != statement_count:
        raise BeaconError(f"Got {statement_count} statements but {len(defaults)} conditions.")
    column = (
        data["condition"]
        if "condition" in getattr(data, "columns", ())
        else [None] * statement_count
    )
    return [
        _format_condition(a) or _format_condition(b) for a, b in zip(column, defaults, strict=True)
    ]


def _format_condition(condition: Any) -> str:
    if isinstance(condition, str):
        return condition.strip()
    if hasattr(condition, "__iter__"):  # a trial's several conditions
        return "|".join(map(_format_condition, condition))
    return ""


def check_statement(preparation: Preparation, condition: str, statement: str) -> None:
    """Check that `statement` and its `condition` fit a model's `preparation`.

    Raises:
        BeaconError: If the style differs, or a required condition is missing.
    """
    excerpt, example = repr(statement[:60]), preparation.disease or "TEXT"
    if detect_style(statement) != preparation.style:
        if preparation.style == "kaggle":
            raise BeaconError(
                "This model was trained on Kaggle rows ('study interventions are DRUG . CONDITION "
                f"diagnosis and CRITERION'), and {excerpt} is not one. For registry text, train "
                "with --env=registry and pass that directory as --model."
            )
        raise BeaconError(
            f"This model was trained on registry text, and {excerpt} is a Kaggle row. For those, "
            "train with --env=kaggle and pass that directory as --model."
        )
    if preparation.condition == "required" and not split_conditions(condition):
        raise BeaconError(
            f"This model needs each statement's trial condition, and {excerpt} has none. Add a "
            f'`condition` column, or give one with --condition "{example}" '
            "(in Python, condition=)."
        )

"""A study as one offline HTML file."""

import base64
import platform
from importlib.metadata import version
from typing import Any

import yaml

from beacon.config.validation import check_parameters
from beacon.evaluation.results import Results
from beacon.reporting.tables import format_table
from beacon.reporting.templating import get_template

LIBRARIES = (
    *("beacon-trials", "kedro", "torch", "transformers", "scikit-learn"),
    *("imbalanced-learn", "pyswarms", "lightgbm", "numpy", "pandas"),
)


def dump_parameters(parameters: dict[str, Any], **selection: Any) -> dict[str, Any]:
    """Validate `parameters` and return them as JSON data, with defaults filled in.

    `selection` is pydantic's `include` or `exclude`.

    Raises:
        BeaconError: If a parameter is invalid.
    """
    return check_parameters(parameters).model_dump(mode="json", **selection)


def render_page(
    name: str,
    study: Results,
    figures: dict[str, bytes],
    parameters: dict[str, Any],
    **variables: str,
) -> str:
    """Render a report.

    Args:
        name: The template's file name.
        study: The results, with their tables.
        figures: PNG bytes by name, which are embedded in the page.
        parameters: The result of `dump_parameters`.
        **variables: Further template variables.

    Returns:
        The HTML text.
    """
    return get_template(name).render(
        **variables,
        study=study,
        tables={name: format_table(records) for name, records in study["tables"].items()},
        figures={name: base64.b64encode(png).decode() for name, png in figures.items()},
        parameters=yaml.safe_dump(parameters, sort_keys=False, allow_unicode=True),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in LIBRARIES},
    )

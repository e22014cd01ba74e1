"""The Jinja templates of the HTML pages."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template, select_autoescape

from beacon.config.variants import get_title
from beacon.storage.files import replace_atomically

_ENVIRONMENT = Environment(
    loader=PackageLoader("beacon.reporting"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.globals["get_title"] = get_title


def get_template(name: str) -> Template:
    """Return the template `name`. HTML is escaped, and an undefined variable is an error."""
    return _ENVIRONMENT.get_template(name)


def write_template(name: str, destination: Path, **variables: Any) -> None:
    """Stream the template `name` with `variables` to `destination`, replacing it atomically.

    Raises:
        BeaconError: If `destination` cannot be written.
    """
    with replace_atomically(destination) as temporary_path:
        get_template(name).stream(variables).dump(str(temporary_path), encoding="utf-8")

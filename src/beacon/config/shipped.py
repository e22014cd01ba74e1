"""The location of the packaged configuration."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel has conf/ inside the package; a checkout has it in the repository root.
SHIPPED_CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

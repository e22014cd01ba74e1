"""Reversible escaping of CSV cells that a spreadsheet would evaluate as formulas."""

import re

# Leading apostrophes are escaped too, or unescaping could not tell them from the added one.
_FORMULA = re.compile(r"'*(?![+-](\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]", re.ASCII)


def escape_formula(cell: str) -> str:
    """Return `cell` with a leading apostrophe if a spreadsheet would evaluate it."""
    return f"'{cell}" if cell[:1] in "'=+-@\t\r" and _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophe that `escape_formula` adds."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell

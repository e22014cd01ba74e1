"""Parse a table cell as text, a list, a flag or a block of criteria."""

import ast
import json
import re
import warnings
from collections.abc import Iterable
from typing import Any

from beacon.criteria import split_criteria
from beacon.criteria.marks import split_marker
from beacon.readers.limits import MAX_BLOCK_CHARS

SIDES = ("inclusion", "exclusion")
_FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "y"], True)
_FLAGS |= dict.fromkeys(["0", "0.0", "false", "no", "n"], False)
_STRING_LITERAL = re.compile(r"""u?(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")""")
# A list of strings as JSON, Python or NumPy prints it. NumPy omits the commas.
_LIST_LITERAL = re.compile(rf"\[\s*+(?:(?:{_STRING_LITERAL.pattern}|None|null|nan)\s*+,?\s*+)*+\]")
# Word processors substitute typographic quotes around the items.
_CURLY_QUOTE = re.compile(r"\A\[[‘’“”]|[’”], ?[‘’“”]|[’”]\]\Z")
_TO_ASCII_QUOTES = str.maketrans("‘’“”", "''\"\"")
_LINE_BREAK = re.compile(r"\r\n?|\n|<br ?/?>|~(?= *(?:[-*]|\d\d?[.)]) )")
_NCI_HEADING = "CHARACTERISTICS:"
_HEADING_WORD = re.compile(r"(?i)clusion|characteristics:|标准")


def parse_list(cell: Any) -> list[Any] | None:
    """Return the items of `cell` if it is a list or a printed list of strings, or else None."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else None
    if cell[:1] != "[" or len(cell) > MAX_BLOCK_CHARS:
        return None
    cell = _CURLY_QUOTE.sub(lambda quote: quote[0].translate(_TO_ASCII_QUOTES), cell.rstrip())
    if not _LIST_LITERAL.fullmatch(cell):
        return None
    try:
        items = [_parse_string_literal(literal) for literal in _STRING_LITERAL.findall(cell)]
        "".join(items).encode()  # rejects a lone surrogate, which no writer can encode
    except ValueError, SyntaxError:
        return None
    return items


def _parse_string_literal(literal: str) -> Any:
    try:
        return json.loads(literal)
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # unknown escapes stay unchanged
            return ast.literal_eval(literal)


def parse_text(cell: Any) -> str:
    """Return `cell` as text, which is "" for a missing value.

    Raises:
        TypeError: If `cell` is a list, a dict or bytes. The message is the type's name.
    """
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list | dict | bytes):
        raise TypeError(type(cell).__name__)
    if cell is None or cell != cell:  # NaN is how pandas stores an empty cell
        return ""
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def parse_names(cell: Any) -> str:
    """Return the name in `cell`, or its list of names joined by `|`.

    Raises:
        TypeError: If `cell` or one of its items has no text form.
    """
    items = parse_list(cell)
    if items is None:
        if "<br" not in (text := parse_text(cell).strip()):
            return text
        items = _LINE_BREAK.split(text)
    return "|".join(filter(None, (" ".join(parse_text(item).split()) for item in items)))


def format_cell(cell: Any) -> str:
    """Return `parse_names` of `cell`, or "" for a value without a text form, such as a dict."""
    try:
        return parse_names(cell)
    except TypeError:
        return ""


def parse_flag(cell: Any) -> bool | None:
    """Return the boolean that `cell` spells, such as "yes" or 0, or else None."""
    return _FLAGS.get(str(cell).strip().lower())


def holds_flags(cells: Iterable[Any]) -> bool:
    """Return whether `cells` has a value, and every value is a boolean flag."""
    flags = [parse_flag(cell) for cell in cells if cell not in (None, "")]
    return bool(flags) and None not in flags


def is_block(cell: Any) -> bool:
    """Return whether `cell`, from a column of statements, is clearly a list of criteria."""
    if parse_list(cell):
        return True
    if not isinstance(cell, str) or len(cell) > MAX_BLOCK_CHARS:
        return False
    lines = _LINE_BREAK.split(cell) if "\n" in cell or "<" in cell or "~" in cell else [cell]
    if len(lines) == 1 and not _HEADING_WORD.search(cell):
        return False
    sections = [criterion.section for criterion in split_criteria(cell)]
    if set(SIDES) <= set(sections):
        return True
    is_list = len(lines) > 1 and bool(split_marker(cell.lstrip())[0])
    has_heading = len(sections) - sections.count("unknown") > 1
    return has_heading or (len(sections) > 1 and (is_list or _NCI_HEADING in cell))

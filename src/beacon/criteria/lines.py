"""Join hard-wrapped physical lines (rows) into logical lines."""

from itertools import pairwise
from typing import NamedTuple

from beacon.criteria.headings import parse_heading
from beacon.criteria.marks import split_marker
from beacon.criteria.words import CONNECTIVES

# The registry's legacy format indents every line and wraps at a fixed column.
_LEGACY_INDENT = 6
_LEGACY_WIDTH = 99
_PLAUSIBLE_WIDTHS = range(40, 133)
_CONTINUATION_WORDS = CONNECTIVES - {"and", "or", "following", "other", "if", "a"}


class Line(NamedTuple):
    """A paragraph or list item.

    Attributes:
        indent: The column of its first character.
        style: The kind of its list marker, or "" if it has none.
        marker: The list marker as written.
        text: The text after the marker.
    """

    indent: int
    style: str
    marker: str
    text: str


class _Row(NamedTuple):
    indent: int
    width: int
    text: str
    follows_blank: bool


def parse_line(indent: int, text: str) -> Line:
    """Return the line at column `indent`, with the list marker split from `text`."""
    style, rest = split_marker(text)
    return Line(indent, style, text[: len(text) - len(rest)], rest)


def parse_lines(text: str) -> list[Line]:
    """Return the non-blank logical lines of `text`."""
    rows = _read_rows(text)
    if not rows:
        return []
    margin = min((row.indent for row in rows[1:]), default=0)
    width = max(row.width for row in rows)
    is_legacy = margin >= _LEGACY_INDENT and width <= _LEGACY_WIDTH
    if rows[0].indent == 0 and margin:
        rows[0] = rows[0]._replace(indent=margin, width=rows[0].width + margin)  # was stripped
    wrap_width = _LEGACY_WIDTH if is_legacy else _infer_wrap_width(rows, width)

    paragraphs: list[tuple[Line, list[str]]] = []
    for previous, row in pairwise([rows[0], *rows]):
        may_continue = paragraphs and not row.follows_blank
        if may_continue and _is_continuation(
            paragraphs[-1][0], previous, row, wrap_width, is_legacy
        ):
            paragraphs[-1][1].append(row.text)
        else:
            paragraphs.append((parse_line(row.indent, row.text), []))
    return [
        first._replace(text=" ".join([first.text, *rest]).lstrip()) if rest else first
        for first, rest in paragraphs
    ]


def _read_rows(text: str) -> list[_Row]:
    rows = []
    for previous, line in pairwise(["", *map(str.rstrip, text.split("\n"))]):
        if content := line.lstrip():
            indent = len(line) - len(content)
            rows.append(_Row(indent, len(line), " ".join(content.split()), not previous))
    return rows


def _is_full(previous: _Row, row: _Row, width: int) -> bool:
    """Return whether the first word of `row` would not have fitted on `previous`."""
    return previous.width + 1 + len(row.text.partition(" ")[0]) > width


def _infer_wrap_width(rows: list[_Row], width: int) -> int | None:
    """Return the wrap column, if every row that starts in lower case is consistent with it."""
    if width not in _PLAUSIBLE_WIDTHS:
        return None
    width -= width // 10  # proportional fonts wrap unevenly
    evidence = [
        _is_full(previous, row, width)
        for previous, row in pairwise(rows)
        if not row.follows_blank and row.text[0].islower() and not split_marker(row.text)[0]
    ]
    return width if evidence and all(evidence) else None


def _is_continuation(
    first: Line, previous: _Row, row: _Row, width: int | None, is_legacy: bool
) -> bool:
    """Return whether `row` continues the paragraph that starts with `first`."""
    is_full = width is not None and _is_full(previous, row, width)
    is_marked = bool(split_marker(row.text)[0])
    if is_legacy and is_full and row.indent >= previous.indent:
        return not (is_marked and first.style and row.indent == first.indent)
    if is_marked:
        has_hanging_indent = is_legacy and bool(first.style) and row.indent == first.indent + 3
        return has_hanging_indent and not previous.text.endswith(":")
    if previous.text == first.marker:
        return True
    starts_lower_case = row.text[0].islower()
    heading = parse_heading(first.text) if previous.text.endswith(first.text) else None
    follows_heading = previous.text.endswith(":") or (heading and not heading.rest)
    if follows_heading or (not starts_lower_case and parse_heading(row.text)):
        return False
    if first.style and row.indent > first.indent:
        return True
    is_unfinished = previous.text.rpartition(" ")[2] in _CONTINUATION_WORDS
    if starts_lower_case and parse_heading(row.text) and previous.text[-1] != ",":
        return is_unfinished and ":" not in row.text
    if is_unfinished:
        # Among unmarked lines, a capitalized word starts a new one even after a trailing "of".
        return is_full or is_legacy or bool(first.style) or not row.text[:2].istitle()
    if previous.text.endswith((".", ";")):
        return False
    if not starts_lower_case:
        return is_legacy and previous.width > _LEGACY_WIDTH * 2 // 3 and not first.style
    return bool(first.style) or (not first.text[:1].islower() and (is_full or is_legacy))

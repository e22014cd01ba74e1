"""Correct the markers and indentation of a section's lines from its sequence of list numbers."""

import re
from collections import Counter
from itertools import pairwise

from beacon.criteria.lines import Line

_LIST_INTRODUCERS = (":", "follows", "follows.")
_NUMERIC_STYLES = ("number", "decimal", "bracketed", "coded")
_TRAILING_LABEL = re.compile(
    r"(?<=[a-z)]{2}\.) "
    r"(?!(?i:note|except|example|for ex|specifically|these|this|includ|defin|such|however|if))"
    r"([A-Z][\w/-]+(?: (?!must|are|is|includ|follow|with)[\w/-]+){0,3}:)\Z"
)
_BARE_NUMBER = re.compile(r"(\d{1,2}) (?=[A-Z][a-z ]|[a-z]\. )")


def _parse_number(line: Line) -> int | None:
    digits = line.marker.strip(" .:()-*•、IEC") if line.style in _NUMERIC_STYLES else ""
    return int(digits) if digits.isdecimal() else None


def repair_numbering(lines: list[Line]) -> list[Line]:
    """Return a section's `lines` with misplaced labels, list markers and indentation corrected."""
    lines = _flatten_increasing_indents(_move_trailing_labels(lines))
    if {line.style for line in lines} == {"bullet"}:
        return lines
    return _indent_between_numbers(_convert_stray_markers(_mark_bare_numbers(lines)))


def _flatten_increasing_indents(lines: list[Line]) -> list[Line]:
    """A list in which every item is indented further than the previous one is not nested."""
    is_increasing = len(lines) > 2 and all(
        line.style and line.style == below.style and below.indent > line.indent + 1
        for line, below in pairwise(lines)
    )
    if not is_increasing or any(line.text.endswith(":") for line in lines):
        return lines
    return [line._replace(indent=0) for line in lines]


def _move_trailing_labels(lines: list[Line]) -> list[Line]:
    """In "No gout. Weight:", the last word was a separate line and labels the next item."""
    repaired = list(lines)
    for index, (line, following) in enumerate(pairwise(lines)):
        if line.text[-1] != ":" or not following.style or following.indent > line.indent:
            continue
        text = repaired[index].text
        label = _TRAILING_LABEL.search(text, len(text) - 60)
        if not line.style and following.indent + 1 < line.indent and len(text) < 80:
            start = 0  # a hanging indent under the previous item
        elif label and (line.style == following.style or following.indent < line.indent):
            start = label.start()
        else:
            continue
        repaired[index] = line._replace(text=text[:start])
        repaired[index + 1] = following._replace(text=f"{text[start:].strip()} {following.text}")
    return [line for line in repaired if line.text]


def _mark_bare_numbers(lines: list[Line]) -> list[Line]:
    """Lines that start with 1, 2 and 3 are numbered, even without a full stop."""
    repaired, count = list(lines), 0
    for index, line in enumerate(lines):
        match = not line.style and _BARE_NUMBER.match(line.text)
        if match and int(match[1]) == count + 1:
            repaired[index] = Line(line.indent, "number", match[0], line.text[match.end() :])
            count += 1
    return repaired if count >= 3 else lines


def _convert_stray_markers(lines: list[Line]) -> list[Line]:
    """A single number or letter in a bulleted list is another bullet, not a nesting level."""
    bullets = {(line.indent, line.marker[0]) for line in lines if line.style == "bullet"}
    if not bullets:
        return lines
    indents = {indent for indent, _ in bullets}
    counts = Counter(line.style for line in lines)
    repaired, next_inner_number = list(lines), 0
    for index, line in enumerate(lines):
        if line.style in ("", "bullet"):
            continue
        previous = repaired[index - 1] if index else line._replace(style="", text="")
        number = _parse_number(line)
        if (
            previous.text.endswith(":")
            or previous.style == line.style
            or number == next_inner_number
        ):
            next_inner_number = (number or -1) + 1
            continue  # a nested list
        if line.text.endswith(":"):
            continue
        if (line.indent, line.marker[0]) in bullets:
            is_run = any(after.style == line.style for after in lines[index + 1 : index + 2])
            is_stray = line.style in _NUMERIC_STYLES or not is_run
        else:
            is_stray = counts[line.style] == 1 and line.indent in indents and previous.style != ""
        if is_stray:
            repaired[index] = line._replace(style="bullet")
    return repaired


def _indent_between_numbers(lines: list[Line]) -> list[Line]:
    """If item 4 ends in a colon, all lines before item 5 are its children."""
    repaired = list(lines)
    numbers = [(i, n) for i, n in enumerate(map(_parse_number, lines)) if n is not None]
    for (start, number), (end, next_number) in pairwise(numbers):
        if next_number == number + 1 and lines[start].text.endswith(_LIST_INTRODUCERS):
            for index in range(start + 1, end):
                repaired[index] = lines[index]._replace(indent=lines[index].indent + 2)
    return repaired

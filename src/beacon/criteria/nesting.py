"""Arrange the lines of a section as a tree, by indentation and list markers."""

from dataclasses import dataclass
from itertools import pairwise

from beacon.criteria.lines import Line
from beacon.criteria.words import CONJUNCTIONS

_MAX_DEPTH = 8
_SUBORDINATE_STYLES = ("letter", "roman", "circle")


@dataclass(slots=True)
class Item:
    """A line and the items nested under it."""

    line: Line
    children: list[Item]


def build_item_tree(lines: list[Line]) -> list[Item]:
    """Return the top-level items of `lines`, which must not be empty."""
    roots: list[Item] = []
    path: list[Item] = []
    first = lines[0]
    if " " in first.marker.strip():  # after "* 1. First", the list aligns with the second marker
        first = first._replace(indent=first.indent + 2)
    for line in [first, *lines[1:]]:
        if path and line.text.lower() in CONJUNCTIONS:
            line = path[-1].line._replace(text=line.text)  # a lone "OR" is a sibling of its list
        while path and not _is_child(path, line):
            path.pop()
        item = Item(line, [])
        (path[-1].children if path else roots).append(item)
        if len(path) < _MAX_DEPTH:
            path.append(item)
    return roots


def is_next_number(parent: Line, line: Line) -> bool:
    """Return whether the list number of `line` is that of `parent` plus one."""
    first, second = parent.marker.strip(" .()-（）、"), line.marker.strip(" .()-（）、")
    return first.isdecimal() and second.isdecimal() and int(second) == int(first) + 1


def _is_child(path: list[Item], line: Line) -> bool:
    parent = path[-1].line
    shift = line.indent - parent.indent
    if shift > 1:  # one column only aligns "9." with "10."
        # A list that starts at 2 under item 1 is the same list, misindented.
        return bool(path[-1].children) or not is_next_number(parent, line)
    # The numbering may continue in another style: "2." and then "(3)".
    if not line.style or line.style == parent.style or shift < -1 or is_next_number(parent, line):
        return False
    if any(a.line.style == line.style and abs(a.line.indent - line.indent) <= 1 for a in path):
        return False  # an outer list continues
    if not parent.style or parent.text.endswith(":") or line.style in _SUBORDINATE_STYLES:
        return True
    return parent.style == "number" and line.style != "capital"


def join_items(parts: list[str]) -> str:
    """Join the texts `parts`, with a semicolon unless punctuation or a conjunction is there."""
    joined = [parts[0]]
    for previous, part in pairwise(parts):
        last_word = previous.rpartition(" ")[2].lower()
        is_separated = (
            last_word[-1] in ":;,." or last_word in CONJUNCTIONS or part.lower() in CONJUNCTIONS
        )
        joined += [" " if is_separated else "; ", part]
    return "".join(joined)


def list_item_texts(item: Item) -> list[str]:
    """Return the texts of `item` and its descendants in document order."""
    return [item.line.text, *(text for child in item.children for text in list_item_texts(child))]

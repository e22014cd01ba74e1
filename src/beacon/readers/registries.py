"""The registries' layouts, as layouts.toml describes them, and paths into nested records."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Layout:
    """The location of each role in one registry's records.

    Attributes:
        paths: The dotted paths of each role. The first that holds a value is used.
        marks: Dotted paths, any of which identifies a JSON record of this layout.
        tag: The element name of an XML record.
        per_country: Whether a trial has one record for each country.
        skip: List items that have one of these values, by key, are ignored.
    """

    paths: dict[str, list[str]]
    marks: Sequence[str] = ()
    tag: str = ""
    per_country: bool = False
    skip: dict[str, str] = field(default_factory=dict)


_DESCRIPTIONS = tomllib.loads(Path(__file__).with_name("layouts.toml").read_text("utf-8"))
LAYOUTS = {name: Layout(**description) for name, description in _DESCRIPTIONS.items()}
_MARKS = [(name, mark, mark.partition(".")[0]) for name in LAYOUTS for mark in LAYOUTS[name].marks]


def detect_layout(record: Mapping[str, Any]) -> str | None:
    """Return the name of the first layout with a mark that `record` has, or None."""
    for name, mark, key in _MARKS:
        if key in record and (key == mark or get_nested_value(record, mark, {}) is not None):
            return name
    return None


def get_nested_value(node: Any, path: str, skip: Mapping[str, str]) -> Any:
    """Return the value at a dotted path.

    Args:
        node: A JSON value.
        path: Keys joined by dots.
        skip: List items that have one of these values, by key, are ignored.

    Returns:
        The value, or None if it is missing. A path through a list gives the values of all items.
    """
    while path:
        if isinstance(node, list):
            items = (item for item in node if not _matches_any(item, skip))
            values = (get_nested_value(item, path, skip) for item in items)
            return [leaf for v in values for leaf in (v if isinstance(v, list) else [v])]
        if not isinstance(node, dict):
            return None
        key, _, path = (path, "", "") if path in node else path.partition(".")
        node = node.get(key)
    return node


def _matches_any(item: Any, fields: Mapping[str, str]) -> bool:
    return isinstance(item, dict) and any(item.get(key) == value for key, value in fields.items())


def iter_text_paths(node: Any, path: str = "") -> Iterator[tuple[str, int]]:
    """Yield the dotted path and length of each string in `node`, which is itself at `path`."""
    if isinstance(node, str):
        yield path, len(node)
    elif isinstance(node, list):
        for item in node[:3]:
            yield from iter_text_paths(item, path)
    elif isinstance(node, dict):
        for key, value in node.items():
            yield from iter_text_paths(value, f"{path}.{key}" if path else key)

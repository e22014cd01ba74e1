"""Resolve formatting through Word's style hierarchy (ECMA-376 part 1, 17.7)."""

from collections.abc import Iterable
from functools import cache

from beacon.readers.word.markup import NAMESPACES, Element, W, get_value, is_enabled

_TOGGLE_PROPERTIES = (f"{W}strike", f"{W}vanish")


class Styles:
    """The styles of one document.

    Args:
        root: The root of its styles part, or None if it has none.
    """

    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall("w:style[@w:styleId]", NAMESPACES)
        self._styles = {style.get(f"{W}styleId"): style for style in styles}
        self._get_inherited_format = cache(self._resolve_inherited_format)

    def get_paragraph_styles(self, paragraph: Element) -> list[Element]:
        """Return the style of `paragraph`, then each style that it is based on."""
        return self._get_chain(get_value(paragraph, "w:pPr/w:pStyle"))

    def get_paragraph_value(self, paragraph: Element, path: str) -> str | None:
        """Return the effective value at `w:pPr/` + `path` for `paragraph`, or None if unset."""
        sources = [paragraph, *self.get_paragraph_styles(paragraph)]
        values = (get_value(source, f"w:pPr/{path}") for source in sources)
        return next((value for value in values if value is not None), None)

    def get_run_format(self, run: Element, paragraph: Element) -> dict[str, str]:
        """Return the value of each property in effect for `run` in `paragraph`, by its tag."""
        style_ids = get_value(paragraph, "w:pPr/w:pStyle"), get_value(run, "w:rPr/w:rStyle")
        return self._get_inherited_format(*style_ids) | _merge_run_properties([run])

    def _resolve_inherited_format(self, *style_ids: str | None) -> dict[str, str]:
        paragraph, character = map(_merge_run_properties, map(self._get_chain, style_ids))
        # A toggle property that both the paragraph style and the character style set is off.
        toggles = {
            tag: "1" if is_enabled(paragraph.get(tag)) != is_enabled(character.get(tag)) else "0"
            for tag in _TOGGLE_PROPERTIES
        }
        return paragraph | character | toggles

    def _get_chain(self, style_id: str | None) -> list[Element]:
        chain: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and style not in chain:
            chain.append(style)
            style_id = get_value(style, "w:basedOn")
        return chain


def _merge_run_properties(sources: Iterable[Element]) -> dict[str, str]:
    """The first source that sets a property wins. The value of `w:rFonts` is its Latin font."""
    merged: dict[str, str] = {}
    for source in sources:
        for element in source.iterfind(f"{W}rPr/*"):
            value = (
                element.get(f"{W}val") or element.get(f"{W}ascii") or element.get(f"{W}hAnsi") or ""
            )
            merged.setdefault(element.tag, value)
    return merged

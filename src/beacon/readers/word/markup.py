"""Reduce WordprocessingML to paragraphs, runs and tables, with tracked changes accepted."""

from collections.abc import Iterator

from lxml import etree

type Element = etree._Element

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
}
W, M, MC = (f"{{{namespace}}}" for namespace in NAMESPACES.values())
FALSE_VALUES = ("0", "false", "off")

_FIND_REMOVED = etree.XPath(
    " | ".join(
        [
            # Under w:rPr these tags flag the paragraph mark, which `is_mark_removed` reads.
            "//w:del[not(parent::w:rPr)]",
            "//w:moveFrom[not(parent::w:rPr)]",
            "//w:tr[w:trPr/w:del]",
            "//w:tc[w:tcPr/w:cellDel]/*[not(self::w:tcPr)]",
            "//w:sdtPr",
            "//w:sdtEndPr",
            "//w:rt",  # ruby text, a phonetic annotation
            # Every branch holds the same content, for another version of Word.
            "//mc:AlternateContent/*[preceding-sibling::*[.//w:t or .//m:t or .//w:sym]]",
        ]
    ),
    namespaces=NAMESPACES,
)
_WRAPPERS = (
    *(W + name for name in ("sdt", "sdtContent", "customXml", "ins", "moveTo")),
    *(MC + name for name in ("AlternateContent", "Choice", "Fallback")),
)


def parse_part(content: bytes) -> Element:
    """Parse one XML part of a Word file.

    Args:
        content: The part's bytes.

    Returns:
        Its root, without deleted content, placeholder prompts or wrapper elements.

    Raises:
        lxml.etree.XMLSyntaxError: If `content` is not well-formed.
    """
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content, parser)
    for element in [*_find_placeholder_runs(root), *_FIND_REMOVED(root)]:
        if (parent := element.getparent()) is not None:
            parent.remove(element)
    etree.strip_tags(root, *_WRAPPERS)
    return root


def get_value(element: Element, path: str) -> str | None:
    """Return the `w:val` at `path` under `element`: "" if it has none, None if `path` is absent."""
    child = element.find(path, NAMESPACES)
    return None if child is None else child.get(f"{W}val", "")


def is_enabled(value: str | None) -> bool:
    """Return whether `value`, as `get_value` gives it for an on/off property, means on."""
    return value is not None and value not in FALSE_VALUES


def is_mark_removed(paragraph: Element) -> bool:
    """Return whether the text of `paragraph` continues in the next one, as it has no end mark."""
    deleted, moved, hidden, style_separator = (
        is_enabled(get_value(paragraph, f"w:pPr/w:rPr/w:{name}"))
        for name in ("del", "moveFrom", "vanish", "specVanish")
    )
    return deleted or moved or (hidden and not style_separator)


def _find_placeholder_runs(root: Element) -> Iterator[Element]:
    """An unfilled content control shows a prompt such as "Click here to enter text"."""
    for control in root.iter(f"{W}sdt"):
        if is_enabled(get_value(control, "w:sdtPr/w:showingPlcHdr")):
            yield from control.iter(f"{W}r")

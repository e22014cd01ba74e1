"""Extract the visible text of one paragraph."""

import re
from string import ascii_letters

from beacon.criteria.markup import SYMBOL_FONT_OFFSET, SYMBOL_FONT_SIGNS
from beacon.readers.word.markup import NAMESPACES, Element, M, W, get_value, is_enabled
from beacon.readers.word.styles import Styles

_GREEK_LETTERS = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ"
_SYMBOL_FONT = str.maketrans(
    dict(zip(ascii_letters, _GREEK_LETTERS, strict=True)) | SYMBOL_FONT_SIGNS | {"\xb7": "•"}
)
_REMOVE_OFFSET = {SYMBOL_FONT_OFFSET + code: code for code in range(256)}
_UNDERLINED_SIGNS = str.maketrans("<>+", "≤≥±")
_CHARACTERS = {
    **dict.fromkeys([f"{W}tab", f"{W}ptab"], "\t"),
    **dict.fromkeys([f"{W}br", f"{W}cr"], "\n"),
    f"{W}noBreakHyphen": "-",
}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,3})\s.*\\f\s*"?Symbol', re.IGNORECASE)
# The operator that precedes each kind of argument when an equation is linearized.
_MATH_PREFIXES = {f"{M}sup": "^", f"{M}num": "", f"{M}den": "/"}
_SKIPPED_TAGS = (f"{W}pPr", f"{W}rPr")


class ParagraphText:
    """The content of one paragraph.

    Args:
        paragraph: A `w:p` element from `parse_part`.
        styles: The document's styles.

    Attributes:
        text: Its text, without hidden and struck-out runs or field instructions.
        text_boxes: The `w:txbxContent` elements that are anchored in it.
        note_references: The tag and id of each footnote or endnote that it refers to.
    """

    def __init__(self, paragraph: Element, styles: Styles) -> None:
        self._paragraph, self._styles = paragraph, styles
        self._in_instruction: list[bool] = []  # for each open field
        self.text_boxes: list[Element] = []
        self.note_references: list[tuple[str, str]] = []
        # Word may split one exponent over several runs.
        self.text = re.sub(r"(\^[-−]?\d*)\^(?=\d)", r"\1", self._read_children(paragraph))

    def _read_children(self, parent: Element) -> str:
        return "".join(
            self._read_element(child) for child in parent if child.tag not in _SKIPPED_TAGS
        )

    def _read_element(self, element: Element) -> str:
        if element.tag in (f"{W}r", f"{M}r"):
            return self._read_run(element)
        if element.tag == f"{M}d":
            opening = _get_math_value(element, "begChr", "(")
            separator = _get_math_value(element, "sepChr", "|")
            arguments = separator.join(map(self._read_element, element.iterfind(f"{M}e")))
            return arguments and opening + arguments + _get_math_value(element, "endChr", ")")
        text = self._read_children(element)
        if element.tag == f"{W}fldSimple":
            return text or _decode_symbol_field(element.get(f"{W}instr", ""))
        if text and element.tag in _MATH_PREFIXES:
            is_operand = re.fullmatch(r"-?[\w.^]+|\([^()]*\)", text)
            return _MATH_PREFIXES[element.tag] + (text if is_operand else f"({text})")
        return f"√({text})" if text and element.tag == f"{M}rad" else text

    def _read_run(self, run: Element) -> str:
        properties = self._styles.get_run_format(run, self._paragraph)
        is_hidden = is_enabled(properties.get(f"{W}vanish"))
        is_struck = any(is_enabled(properties.get(W + name)) for name in ("strike", "dstrike"))
        fragments = []
        for child in run:
            if child.tag == f"{W}fldChar":
                fragments.append(self._read_field_boundary(child))
            elif child.tag == f"{W}instrText":
                fragments.append(_decode_symbol_field(child.text or ""))
            elif is_hidden or any(self._in_instruction):
                continue
            elif child.tag in (f"{W}footnoteReference", f"{W}endnoteReference"):
                if not is_struck:
                    tag = child.tag.removesuffix("Reference")
                    self.note_references.append((tag, child.get(f"{W}id", "")))
            else:
                fragments.append(self._read_run_content(child, properties.get(f"{W}rFonts", "")))
        text = "" if is_hidden or is_struck else "".join(fragments)
        if properties.get(f"{W}u", "none") != "none" and text.strip() in ("<", ">", "+"):
            return text.translate(_UNDERLINED_SIGNS)
        is_superscript = properties.get(f"{W}vertAlign") == "superscript"
        # "10^9" and "HIV^a", not "109" and "HIVa"
        return f"^{text}" if is_superscript and re.match(r"[-−\d]|[a-z]\b", text) else text

    def _read_run_content(self, element: Element, font: str) -> str:
        if element.tag in (f"{W}t", f"{M}t"):
            return _decode_font(element.text or "", font)
        if element.tag == f"{W}sym":
            character = chr(int(element.get(f"{W}char", "20"), 16))
            return _decode_font(character, element.get(f"{W}font", font))
        if element.tag == f"{W}ruby":
            return self._read_children(element)
        self.text_boxes += _find_text_boxes(element)
        return _CHARACTERS.get(element.tag, "")

    def _read_field_boundary(self, boundary: Element) -> str:
        """Return the selected entry of a drop-down field, which has no result run."""
        kind = boundary.get(f"{W}fldCharType")
        if kind == "begin":
            self._in_instruction.append(True)
        else:
            self._in_instruction[-1:] = [False] if kind == "separate" else []
        drop_down = boundary.find("w:ffData/w:ddList", NAMESPACES)
        if drop_down is None:
            return ""
        index = int(get_value(drop_down, "w:result") or get_value(drop_down, "w:default") or 0)
        return get_value(drop_down, f"w:listEntry[{index + 1}]") or ""


def _find_text_boxes(element: Element) -> list[Element]:
    if element.tag == f"{W}txbxContent":
        return [element]
    return [box for child in element for box in _find_text_boxes(child)]


def _get_math_value(delimiter: Element, name: str, default: str) -> str:
    child = delimiter.find(f"{M}dPr/{M}{name}")
    return default if child is None else child.get(f"{M}val", "")


def _decode_symbol_field(instruction: str) -> str:
    field = _SYMBOL_FIELD.match(instruction)
    return _decode_font(chr(int(field[1])), "Symbol") if field else ""


def _decode_font(text: str, font: str) -> str:
    """In these fonts a code point is a glyph index, with or without `SYMBOL_FONT_OFFSET`."""
    if font.lower() in ("symbol", "symbolmt", "symbol mt"):
        return text.translate(_REMOVE_OFFSET).translate(_SYMBOL_FONT)
    if font.lower().startswith(("wingdings", "webdings")):
        return re.sub("[\uf021-\uf0ff]", "☐", re.sub("[\uf0e0\uf0e8]", "→", text))
    return text

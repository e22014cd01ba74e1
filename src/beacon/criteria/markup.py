"""Remove export artifacts: entities, Markdown, invisible characters and `~` as a line break."""

import html
import re

from beacon.criteria.marks import split_marker
from beacon.criteria.words import CONNECTIVES

# The semicolon is required: html.unescape alone decodes "signs&notes" as "signs¬es".
_ENTITY = re.compile(r"&(?:amp;){0,3}#?\w{1,10};")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_BOLD = re.compile(r"(\*\*|__)(?<![\w*]..)(?=[^\s*_])([^*\n]{1,300}?)(?<=\S)\1")
_BREAK = re.compile(r"<br ?/?>")
_INVISIBLE = re.compile("[\u200b\ufeff\xad]")
# Word stores a character of the Symbol font at its position in that font, plus this offset.
SYMBOL_FONT_OFFSET = 0xF000
_SYMBOL_FONT_CODES = "\xa3\xb3\xb1\xb4\xb0\xb9\xbb\xae<>=mabg"
SYMBOL_FONT_SIGNS = dict(zip(_SYMBOL_FONT_CODES, "≤≥±×°≠≈→<>=μαβγ", strict=True))
_PRIVATE_USE_SIGNS = {SYMBOL_FONT_OFFSET + ord(code): s for code, s in SYMBOL_FONT_SIGNS.items()}
_TILDE_AFTER_HEADING = re.compile(r"criteria:?~", re.IGNORECASE)
_TILDE = re.compile(r"(?<!\\)~")
_NUMBER_AHEAD = re.compile(r" ?(\d+(?:\.\d+)?)")
_NUMBER_BEHIND = re.compile(r"(\d ?(?:-|or|to) ?|[<>=≤≥] ?|[A-Za-z^])?(\d+(?:\.\d+)?)%?$")


def strip_markup(block: str) -> str:
    """Return `block` without markup, with a line feed for every kind of line break."""
    text = "\n".join(block.splitlines())
    text = _BREAK.sub("\n", text)
    if not text.isascii():
        text = _INVISIBLE.sub("", text).translate(_PRIVATE_USE_SIGNS)
    if "~" in text and ("\n" not in text.strip() or _TILDE_AFTER_HEADING.search(text)):
        text = _TILDE.sub(
            lambda tilde: "~" if _is_literal_tilde(text, tilde.start()) else "\n", text
        )
    if "**" in text or "__" in text:
        text = _BOLD.sub(r"\2", text)
    return _ENTITY.sub(_decode_entity, _ESCAPE.sub(r"\1", text)).expandtabs(4)


def _decode_entity(entity: re.Match[str]) -> str:
    return html.unescape(re.sub(r"^&(?:amp;)+(?=.)", "&", entity[0]))


def _is_literal_tilde(text: str, offset: int) -> bool:
    """Return whether the `~` at `offset` means "approximately" or a range, not a line break."""
    before, after = text[max(0, offset - 20) : offset], text[offset + 1 : offset + 20]
    number = _NUMBER_AHEAD.match(after)
    if not number or split_marker(after.lstrip())[0] or before.rstrip().endswith((".", ";")):
        return False
    if not before or before[-1] in " ([=<>≤≥":
        return True
    if lower_bound := _NUMBER_BEHIND.search(before):
        # In "ECOG 0-1~18 years" the 1 already ends a range, so it cannot start one.
        return not lower_bound[1] and float(lower_bound[2]) < float(number[1])
    return before.rpartition(" ")[2] in CONNECTIVES

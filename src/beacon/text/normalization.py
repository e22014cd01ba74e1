"""Unicode and whitespace normalization."""

import html
import re
import unicodedata

from beacon.text.comparators import ASCII_EQUIVALENTS

_SYMBOLS = str.maketrans(
    ASCII_EQUIVALENTS
    | {"×": "x", "⁄": "/"}
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("\u00ad\u200b\ufeff", "")
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_EXPONENT = re.compile(r"(?<=\d)(?=[⁻⁰¹²³⁴-⁹])")
_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")


def normalize_text(text: str) -> str:
    """Return `text` with HTML entities decoded, and whitespace and symbols normalized.

    Case, numbers, units and the meaning of comparators are preserved.
    """
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if not text.isascii():
        # NFKC alone would turn 10⁹ into 109, and 1½ into 11/2.
        text = _FRACTION.sub(" ", _EXPONENT.sub("^", text))
        text = unicodedata.normalize("NFKC", text).translate(_SYMBOLS)
    if "  " in text or not text.isprintable():  # other white space is not printable
        return " ".join(text.split())
    return text.strip()

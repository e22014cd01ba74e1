"""Recognize list markers, but not the numbers and letters that only resemble them."""

import re

BULLET_GLYPHS = "•●○◦▪▫■□◆◇♦❖‣⁃∙►▶▸➢➤➔✓✔☐☑\uf0a7\uf0b7\uf0d8\uf0fc"

_MARKER = re.compile(
    rf"""(?:
      (?P<bullet>[{BULLET_GLYPHS}·・]|[-–—−*+→](?=\s|$)|[-–—*]{{1,4}}(?=\s?[^\W\d])|°(?=\s?[A-Z][a-z])|\#{{1,6}}(?=\s))
    | (?P<circle>o(?=\s[A-Z0-9]))
    | (?P<decimal>\d{{1,2}}(?:\.\d{{1,2}}){{2,4}}\.?(?=\s)
        | \d{{1,2}}\.\d{{1,2}}(?:[.)](?=\s)|(?=\s(?!Gy|Tesla|Times)[A-Z][a-z]|\s[A-Z]+CLUSION)))
    | (?P<number>\d{{1,2}}(?:\.\)|\)\.?|\.(?!\d)|[、）]|(?:\s?[-–]\s|[:,]\s?)(?=[A-Z][a-z])))
    | (?P<coded>[IE]C?\d{{1,2}}[.):](?=\s[A-Z]))
    | (?P<bracketed>[(\[（]\d{{1,2}}[)\]）]\.?|[①-⑳])
    | (?P<roman>\(?(?:i{{1,3}}|iv|vi{{0,3}}|ix)(?:\.?\)|\.(?=\s)(?!\s[ev]\.)))
    | (?P<letter>\(?[a-z](?:\.?\)|\.(?=\s|[A-Z][a-z]))(?!\s(?:g\.|coli|pylori|diff\b|difficile)))
    | (?P<capital>\(?(?:[A-Z]|I{{2,3}}|IV|VI{{1,3}})
        (?:\.?\)|\.(?=\s[^a-z])(?!\s(?:Coli|Pylori|Diff\b|Difficile|Aureus))))
    )\s?""",
    re.VERBOSE,
)
_MAX_MARKERS = 3


def split_marker(text: str) -> tuple[str, str]:
    """Return the style of the list marker that starts `text` ("" if none), and the remainder."""
    style = ""
    for _ in range(_MAX_MARKERS):
        if not (marker := _MARKER.match(text)):
            break
        rest = text[marker.end() :]
        if style and marker[0][0] in "-–−+" and not rest[:1].isalpha():
            break  # a sign, as in "1. - 2 dioptres"
        if style in ("", "bullet"):
            style = marker.lastgroup or ""
        text = rest
    return style, text

"""Undo the line wrapping and hyphenation of text pasted from a PDF."""

import re

from beacon.criteria.cohorts import GROUP
from beacon.criteria.headings import parse_heading
from beacon.criteria.marks import split_marker

# Next to these words, a hyphen at the end of a line is part of a compound.
_HYPHENATED_HEAD = re.compile(
    r"(?i)(?:.*\d|.|non|anti|post|self|long|short|well|high|low|first|second|third|half|follow"
    r"|child|breast|life|end|full|drug|study|treatment|insulin|platinum|small|triple|weight)\Z"
)
_HYPHENATED_TAIL = re.compile(
    r"(?:positive|negative|related|based|induced|dependent|free|specific|associated|resistant"
    r"|containing|term|line|grade|risk|stage|dose|cell|threatening|controlled|confirmed|proven"
    r"|reported|acting|onset|old|up|like|mediated|targeted|approved|defined|naive)\b"
)


def unwrap_lines(lines: list[str]) -> list[str]:
    """Return `lines` with wrapped list items and hyphenated words joined."""
    width = max(map(len, lines), default=0)
    paragraphs: list[list[str]] = []
    previous, in_item = "", False
    for line in lines:
        text = line.strip()
        is_marked = bool(split_marker(text)[0])
        if text and previous[-1:] == "-" and previous[-2:-1].isalnum() and not is_marked:
            paragraphs[-1][-1] = _resolve_hyphen(previous, text, paragraphs[-1][-1].rstrip())
            paragraphs[-1].append(text)
        elif text and in_item and not is_marked and _is_continuation(previous, text, width):
            paragraphs[-1] += [" ", text]
        else:
            paragraphs.append([line.rstrip()])
            in_item = is_marked
        previous = text
    return ["".join(parts) for parts in paragraphs]


def _resolve_hyphen(previous: str, text: str, piece: str) -> str:
    head = previous[:-1].rpartition(" ")[2]
    if re.match(r"(?:and|or|to)\b", text):
        return piece + " "  # "pre- and postoperative"
    is_compound = _HYPHENATED_HEAD.match(head) or _HYPHENATED_TAIL.match(text) or "-" in head
    return piece if is_compound or head.isupper() or not text[0].islower() else piece[:-1]


def _is_continuation(previous: str, text: str, width: int) -> bool:
    if previous.endswith(":") or (parse_heading(text) and not text[0].islower()):
        return False
    is_full = width <= 140 and len(previous) + 1 + len(text.partition(" ")[0]) > width * 0.85
    if previous.endswith((".", ";")):
        return is_full and not GROUP.fullmatch(text)
    return is_full or not text[0].isupper()

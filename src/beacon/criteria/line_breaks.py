"""Restore the line breaks that an export has lost before headings, list markers and sentences."""

import re
from collections.abc import Iterable
from itertools import pairwise

from beacon.criteria.cohorts import COHORT, GROUP
from beacon.criteria.headings import NCI_TITLE, is_boilerplate, parse_heading
from beacon.criteria.lines import Line, parse_line
from beacon.criteria.marks import BULLET_GLYPHS
from beacon.criteria.words import CONNECTIVES
from beacon.text.comparators import SIGNS
from beacon.text.words import parse_word_set

_ADJECTIVE = r"(?:(?:key|main|major|general|additional|other|principal) )?"
_HEADING = re.compile(
    rf"(?P<nci>--(?i:{NCI_TITLE})--|(?:{NCI_TITLE.upper()}):)"
    rf"|(?<![\w/-])(?i:{_ADJECTIVE}(?:inclusion(?:/| and )|non[- ]?)?(?:in|ex)clusion"
    r"(?P<criteria> criteria(?: for [\w ]{1,30}| \([^()]{1,30}\))?)?)(?P<colon> ?:)?"
)
_TRAILING_HEADING = re.compile(
    r"(?:\d\.\d\.? )?(?:Key |Main |Major )?(?:Exclusions?|EXCLUSIONS?|\bexclusions?)"
    r"(?P<criteria> (?i:criteri(?:a|on)))? ?[:.]?\Z"
)
_MENTION_PREFIXES = CONNECTIVES | parse_word_set(
    "all listed meet meets met mri non non- specific these this general standard usual"
)
_LEADING_HEADING = re.compile(r"(?:Exclusion|EXCLUSION) (?i:criteria) ")
_INNER_LIST_START = re.compile(r"[ :]\(?1[.)](?!\d)")
_MAX_QUALIFIER_LENGTH = 80
_NUMBER = re.compile(r"(?<![^ :;.])(?<!\d\.)\(?(\d{1,2})(?:\)|\.(?!\d))(?= ?[^\W\d]| [\d<>≤≥])")
_NUMBER_END = re.compile(r"[.)](?<=\d.)(?!\d|\Z)")  # a fast prefilter
# A number after one of these is a value: "grade 2. Another sentence".
_VALUE_PREFIXES = parse_word_set(
    "arm class cohort cycle day grade group part phase stage step type version visit week"
).union(SIGNS, CONNECTIVES - {"and", "or"})
_VALUE_OR = re.compile(r"\d (?:or|and) $")  # "ECOG 1 or 2. Another sentence"
_LETTER = re.compile(r"(?<= )\(?[b-z]\)(?= )")
_GLYPH = re.compile(rf"(?<= )[{BULLET_GLYPHS}]|(?<=[^\d ])[{BULLET_GLYPHS}](?= ?[A-Z])")
_DASH = re.compile(r"(?<= )[-*](?= ?[A-Za-z])|(?<=\D )[-*](?= )")
_DASH_AFTER_STOP = re.compile(r"(?<=[.;] )[-*](?= ?[A-Z])")
_SENTENCE = re.compile(
    r"(?<=[\w)%]{2}\. )(?<!\bvs\. )(?<!\b[DM]r\. )(?<!\bSt\. )"
    r"(?!(?:This|These|Those|That|They|It|However|If|Note|Such|Except\w*)\b)(?=[A-Z])"
)


def split_at_offsets(text: str, offsets: Iterable[int]) -> list[str]:
    """Return the non-blank, stripped pieces of `text` between the ascending `offsets`."""
    pieces = (text[start:end].strip() for start, end in pairwise([0, *offsets, len(text)]))
    return [piece for piece in pieces if piece]


def _get_previous_word(text: str, offset: int) -> str:
    return text[max(0, offset - 30) : offset].rstrip().rpartition(" ")[2]


def split_at_headings(line: Line) -> list[Line]:
    """Return the pieces of `line`, split before each heading inside it."""
    lowered = line.text.lower()
    if "clusion" not in lowered and "characteristics" not in lowered and "t therapy" not in lowered:
        return [line]
    starts = [match.start() for match in _HEADING.finditer(line.text) if _starts_new_line(match)]
    if not starts:
        return [line]
    first, *others = split_at_offsets(line.text, starts)
    return [line._replace(text=first), *(parse_line(line.indent, text) for text in others)]


def _starts_new_line(heading: re.Match[str]) -> bool:
    """Return whether an inline `heading` follows complete text, rather than its own qualifier."""
    text, start = heading.string, heading.start()
    previous = _get_previous_word(text, start)
    if heading["nci"] or not previous:
        return bool(previous)
    if previous.lower() in CONNECTIVES or previous.endswith(("(", "/", "-")):
        return False
    is_capital = heading[0][0].isupper()
    ahead = text[heading.end() : heading.end() + 2]
    if previous.endswith((".", ";", ":")):
        is_title = is_capital and heading["criteria"] and not ahead.islower()
        return bool(heading["colon"] or is_title)
    prefix = text[: min(start, _MAX_QUALIFIER_LENGTH)].lower()
    if "inclusion" in prefix and heading["colon"] and heading["criteria"]:
        return True
    # After a few words it may only be "Healthy Control Exclusion Criteria:".
    follows_text = start > _MAX_QUALIFIER_LENGTH or ":" in prefix
    follows_text |= prefix.count(" ") > 2 and previous.islower() and previous != "specific"
    follows_text |= prefix.count(" ") > 7 and not COHORT.search(prefix)
    if not (follows_text and is_capital):
        return False
    is_upper_case = heading["criteria"] and heading[0].isupper() and not previous.isupper()
    starts_list = heading[0].endswith("Exclusion Criteria") and (ahead.isupper() or ahead == " -")
    return bool(heading["colon"] or is_upper_case or starts_list)


def split_trailing_heading(line: Line, lacks_exclusions: bool) -> list[Line]:
    """Split an exclusion heading from the end of a line: "... six months Exclusion".

    Args:
        line: The line to split.
        lacks_exclusions: Whether an exclusion heading is missing, so weaker evidence suffices.

    Returns:
        The criterion and the heading, or only `line`.
    """
    heading = _TRAILING_HEADING.search(line.text, max(0, len(line.text) - 80))
    is_title = heading and heading["criteria"] and not heading[0][0].islower()
    if not heading or not (is_title or lacks_exclusions):
        return [line]
    before = line.text[: heading.start()].rstrip(" -")
    previous = before.rpartition(" ")[2]
    if not before or previous.lower() in _MENTION_PREFIXES or previous.endswith(("/", "(")):
        return [line]
    if heading[0][0].islower() and not (heading[0].endswith(":") or previous.endswith((".", ";"))):
        return [line]
    # All of "Healthy Control Exclusion Criteria" is one heading.
    is_criterion = lacks_exclusions and bool(line.style or before.count(" ") > 3)
    is_criterion &= not (GROUP.fullmatch(before) or is_boilerplate(before))
    if parse_heading(line.text) and not is_criterion:
        return [line]
    return [line._replace(text=before), parse_line(line.indent, heading[0])]


def split_leading_heading(line: Line) -> list[Line]:
    """Return the pieces of `line`, which precedes a list, split after "Exclusion Criteria"."""
    prefix = _LEADING_HEADING.match(line.text)
    if not prefix or line.text.endswith("."):
        return [line]
    return [line._replace(text=prefix[0].strip()), line._replace(text=line.text[prefix.end() :])]


def split_at_markers(line: Line, has_lost_breaks: bool, is_in_list: bool) -> list[Line]:
    """Return the list items of a line that contains several, or only the line.

    Args:
        line: The line to split.
        has_lost_breaks: Whether line breaks are known to be lost, so weaker evidence suffices.
        is_in_list: Whether an adjacent line is a list item. A list that starts within `line` is
            then nested, and is not split.
    """
    text = line.marker + line.text
    starts = _find_numbered_items(text)
    if starts and is_in_list and not has_lost_breaks and _is_inner_list(line, text, starts):
        return [line]
    starts = starts or _find_bulleted_items(line, text, has_lost_breaks)
    if not starts and has_lost_breaks and line.style == "letter":
        starts = [letter.start() for letter in _LETTER.finditer(text)]
    if not starts and has_lost_breaks and not line.style:
        sentences = split_at_offsets(text, (stop.start() for stop in _SENTENCE.finditer(text)))
        return [line._replace(text=sentence) for sentence in sentences]
    if not starts:
        return [line]
    first, *others = (parse_line(line.indent, piece) for piece in split_at_offsets(text, starts))
    if first.text.endswith(":") and others and others[0].style != first.style:
        others = [other._replace(indent=line.indent + 2) for other in others]
    return [first, *others]


def _is_inner_list(line: Line, text: str, starts: list[int]) -> bool:
    if starts[0] > len(line.marker):
        return not is_boilerplate(line.text[: starts[0] - len(line.marker)])
    return bool(_INNER_LIST_START.search(text, len(line.marker), starts[1]))


def _find_numbered_items(text: str) -> list[int]:
    """Return the offsets of the numbers 1, 2, 3..., or of those that continue the line's own."""
    if not _NUMBER_END.search(text, 3):
        return []
    starts: list[int] = []
    expected = 1
    for number in _NUMBER.finditer(text):
        previous = _get_previous_word(text, number.start())
        if not starts and len(previous) <= 1 and number.start() <= 2:
            expected = int(number[1])
        elif not starts and not previous.endswith((":", ".")):
            continue
        if int(number[1]) != expected or previous.lower() in _VALUE_PREFIXES:
            continue
        if starts and (text[starts[0]] == "(") != number[0].startswith("("):
            continue
        if _VALUE_OR.search(text, max(0, number.start() - 6), number.start()):
            continue
        starts.append(number.start())
        expected += 1
    return starts if len(starts) > 1 else []


def _find_bulleted_items(line: Line, text: str, has_lost_breaks: bool) -> list[int]:
    patterns = [] if text.isascii() else [_GLYPH]
    has_dash = " -" in text or " *" in text
    if has_dash and (line.marker.startswith(("-", "*")) or (has_lost_breaks and ": - " in text)):
        patterns.append(_DASH if has_lost_breaks else _DASH_AFTER_STOP)
    for pattern in patterns:
        if starts := [marker.start() for marker in pattern.finditer(text, len(line.marker))]:
            return starts
    return []

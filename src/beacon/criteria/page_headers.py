"""Remove page headers, footers and page numbers from a protocol's text."""

import re
from collections import Counter

from beacon.criteria.headings import parse_heading
from beacon.criteria.marks import split_marker

PAGE_HEADER = "line of a page header or footer"
CHAPTER_NUMBER = re.compile(r"(#{1,6}) +(?=\S)|(\d{1,2}(?:\.\d{1,2}){0,4})(\.?)\s+(?=[A-Z])")

_MAX_HEADER_LENGTH = 180
_PAGE_NUMBER = re.compile(
    r"(?i)\bpage:? \d+(?: ?(?:of|/) ?\d+)?\W*\Z|\A\W*page:? \d+(?: ?(?:of|/) ?\d+)|\Apage \d+ *[|-]"
    r"|\A(?:[-–] ?\d{1,3} ?[-–]|\d{1,3}(?: of \d+| ?/ ?\d+)?)\Z"
)
# Header text: the first pattern applies anywhere, the second only near a page number.
_HEADER = re.compile(
    r"(?:[A-Z][\w.,]* (?:[|–-] )?){0,5}(?:Confidential|CONFIDENTIAL)(?: (?:and|&) \w+)?"
    r"|(?:Clinical |Study |Trial ){0,2}Protocol(?: No\.?)?:? [A-Z]*-?\d[\w.-]*(?:,? [A-Z].*)?"
    r"|(?:Version|Amendment):? \d[\d.]*(?:\W.{0,30}\b20\d\d\W?)?"
)
_POSSIBLE_HEADER = re.compile(
    r"\b(?:Confidential|CONFIDENTIAL|Proprietary)\b|\A(?:Protocol|Version)\b.*\d"
)
_ITEM = re.compile(r"(?:[-*•]|\w{1,2}[.)]) +(?![Pp]age\b)[^\W\d]")


def remove_page_headers(lines: list[str], dropped: Counter[str]) -> list[str]:
    """Return `lines` without page numbers and the short lines that recur next to them.

    The number of removed lines is added to `dropped`.
    """
    texts = [line.strip() if len(line) < _MAX_HEADER_LENGTH else "..." for line in lines]
    non_blank = [index for index, text in enumerate(texts) if text]
    numbers = [rank for rank, index in enumerate(non_blank) if _is_page_number(texts, index)]
    if len(numbers) == 1 and texts[non_blank[numbers[0]]].isdecimal():
        is_protocol = any("clusion" in text.lower() for text in filter(CHAPTER_NUMBER.match, texts))
        numbers = numbers if is_protocol else []  # it may be part of a formula
    near = {index for rank in numbers for index in non_blank[max(0, rank - 3) : rank + 4]}
    repeats = Counter(texts[index] for index in near)
    headers = {non_blank[rank] for rank in numbers}
    headers |= {index for index in non_blank if _HEADER.fullmatch(texts[index])}
    for index in near:
        text = texts[index]
        is_content = split_marker(text)[0] or parse_heading(text) or text.lower() == "or"
        if not is_content and (repeats[text] > 1 or _POSSIBLE_HEADER.search(text)):
            headers.add(index)
    if len(headers) in (0, len(non_blank)):
        return lines
    dropped[PAGE_HEADER] += len(headers)
    # The blank lines of a page break must not split a sentence.
    for step in (1, -1):
        for index in range(len(lines))[::step]:
            if not texts[index] and index - step in headers:
                headers.add(index)
    return [line for index, line in enumerate(lines) if index not in headers]


def _is_page_number(texts: list[str], index: int) -> bool:
    if not _PAGE_NUMBER.search(texts[index]) or _ITEM.match(texts[index]):
        return False
    # A bare number in the middle of a sentence may be its value.
    before = texts[index - 1] if index else ""
    return not (texts[index].replace("/", "").isdecimal() and before and before[-1] != ".")

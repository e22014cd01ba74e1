"""Split the NCI layout at its sub-labels, and between statements that have no line break."""

import re
from collections.abc import Iterator

from beacon.criteria.line_breaks import split_at_offsets
from beacon.criteria.lines import Line
from beacon.criteria.words import CONNECTIVES
from beacon.text.comparators import SIGNS
from beacon.text.words import parse_word_set

_TOPIC = (
    r"(?:Age|Sex|Menopausal status|Hormone receptor status|Performance status|Life expectancy"
    r"|Hematopoietic|Hematologic|Hepatic|Renal|Cardiovascular|Cardiac|Pulmonary|Neurologic(?:al)?"
    r"|Immunologic|Gastrointestinal|Metabolic|Ophthalmic|Other|Biologic(?:al)?(?: therapy)?"
    r"|Chemotherapy|Endocrine(?: therapy)?|Radiotherapy|Radiation therapy|Surgery)"
)
SUB_LABEL = re.compile(rf"{_TOPIC}(?:/{_TOPIC})?", re.IGNORECASE)
_SUB_LABEL_IN_LINE = re.compile(rf"(?<!\S)(?=[A-Z])(?i:{SUB_LABEL.pattern}):")
_CAPITALIZED = re.compile(r"[A-Z][a-z]+(?:[-/][\w/-]+)?[,:]?")
_PROPER_NAMES = parse_word_set(
    """Ann April Arbor August Barr Bence Binet Breslow Burkitt Calmette Clark Cockcroft
    Cooperative Crohn December Down Dukes Durie Eastern Epstein Epstein-Barr Ewing Fanconi
    February Gilbert Gleason Group Gy Hg Hodgkin January Jones July June Kaposi Karnofsky
    Langerhans Lansky March Merkel New November October Oncology Paget Philadelphia Rai
    September Sezary Sm Sr Unit Units Units/L Wilms York Zubrod"""
)
_MODIFIERS = parse_word_set(
    """active classic concurrent confirmed documented known proven recurrent refractory relapsed
    e.g. i.e. vs protocol - /"""
).union(CONNECTIVES, SIGNS)
_TEST_NAMES = parse_word_set(
    "ALT ANC AST BUN CALGB DLCO ECOG FEV1 GFR HIV INR LDH LVEF PSA PT PTT SGOT SGPT SWOG WBC"
)
_RESULT_END = re.compile(r"[\d/]|\)$|^(?:normal|ULN|test|nursing|contraception|allowed)$")
# These start a statement, and so end a list of alternatives that has lost its indentation.
_STATEMENT_START = re.compile(
    r"(?:No|Not|Must|May|Measurable|Evaluable|Bidimensionally|Patients?|Prior|Concurrent|Fertile"
    r"|Negative|Recovered|At least|See|A new)\b"
)


def split_statements(line: Line) -> Iterator[Line]:
    """Yield a line for each sub-label and each statement of `line`, unless it is a list item."""
    if line.style:
        yield line
        return
    starts = (edge for label in _SUB_LABEL_IN_LINE.finditer(line.text) for edge in label.span())
    for piece in split_at_offsets(line.text, starts):
        statements: list[list[str]] = []
        in_list = False
        for statement in split_at_offsets(piece, _find_statement_starts(piece)):
            if in_list and not _STATEMENT_START.match(statement):
                statements[-1].append(statement)
            else:
                statements.append([statement])
                in_list = ": " in statement
        yield from (line._replace(text="; ".join(parts)) for parts in statements)


def _find_statement_starts(text: str) -> Iterator[int]:
    """Yield the offsets of capitalized words that indicate a lost line break."""
    offset = depth = 0
    words = text.split(" ")
    for previous, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_candidate = previous and not depth and word[:1].isupper()
        if is_candidate and _is_boundary(previous, word, following):
            yield offset
        if "(" in word or ")" in word:
            depth = max(0, depth + word.count("(") - word.count(")"))
        offset += len(word) + 1


def _is_boundary(previous: str, word: str, following: str) -> bool:
    if previous.endswith((":", ",", ";")) or (previous.lower() in _MODIFIERS and previous != "A"):
        return False
    if word in ("No", "Not", "Must", "At", "See", "Fertile"):
        return True
    if word.rstrip(",").partition("/")[0] in _TEST_NAMES:
        return following == "negative" or bool(_RESULT_END.search(previous))
    if word in _PROPER_NAMES or not _CAPITALIZED.fullmatch(word):
        return False
    # Two capitalised words in a row are a name, unless the first is known to end a statement.
    return previous in ("Characteristics", "Hg", "Units/L") or not _CAPITALIZED.fullmatch(previous)

"""Find the end of a nested list whose items an export has flattened to their parent's level."""

import re
from functools import lru_cache

from beacon.criteria.headings import INCLUSION
from beacon.criteria.nesting import Item, is_next_number
from beacon.criteria.sections import Section
from beacon.text.comparators import INEQUALITY_SIGNS

_CONTINUATION_SUFFIXES = (",", " or", " and", " or;", " and;", " and/or")
_LIST_CUE = re.compile(
    r"(?i)\b(?:following|follows|below|except|exceptions?|includ(?:es?|ing)|such as|defined"
    r"|either|unless|provided)\b"
)
_PLURAL_LIST_CUE = re.compile(r"(?i)\b(?:(?:any|one|all|more) of|either|following \w+s)\b")
_CHOICE_CUE = re.compile(r"(?i)\b(?:(?:one|any|1) of the following|such as|types?\b)[^.]*:\Z")
_REQUIREMENT = re.compile(
    r"(?i)[<>≤≥:]|\b(?:must|should|ha(?:s|ve)|is|are|be|least|within|prior|previous\w*|planned"
    r"|histolog\w+|documented|confirmed|evaluable|progress\w+|availab\w+|status|lesions?)\b"
)
# Nearly every trial has these as top-level criteria.
_TOP_LEVEL = re.compile(
    r"(?i)(?:(?:the )?(?:patient|subject|participant)s? |must |has |have |is |are |be |an? ){0,3}"
    r"(?:ecog|eastern coop|karnofsky|life expectancy|measurable|aged?\b|(?:un|in)?ab(?:le|ility) to"
    r"|(?:un)?willing|agree|sign|capable|provi(?:de|sion)|(?:written )?informed|pregnan|breast-?f"
    r"|lactating|(?:wo)?men\b|(?:fe)?males?\b|adequate\b|understand|voluntar|live[sd]? |speak)"
)
# Such a parent may list ages, sexes or what a patient agrees to.
_DESCRIBES_PEOPLE = re.compile(r"(?i)\b(?:(?:any|one) of|either|if|who|by)\b|(?:must|be|is|are):")
# Pairs of patterns: the subject of a parent, and its typical children.
_SUBJECTS = [
    (re.compile(parent, re.IGNORECASE), re.compile(child, re.IGNORECASE))
    for parent, child in {
        r"laborator|\blabs?\b|(?:organ|marrow|hepatic|renal|liver|logic(?:al)?) (?:\w+ ){0,2}"
        r"(?:function|reserve)|adequate (?:blood|ha?emato|coag)|coagulation param"
        r"|blood (?:tests?|counts?)|function of (?:\w+ )?organs": (
            r"\A.{0,70}?(?:\b(?:anc|wbc|plt|hg?b|ast|alt|alp|sgot|inr|a?ptt|e?gfr|crcl|uln|tbil"
            r"|lvef|tsh)\b|neutrophil|granulocyte|leu[ck]ocyte|lymphocyte|white (?:blood )?cell"
            r"|platelet|ha?emoglobin|bilirubin|creatinine|aminotransferase|transaminase|albumin"
            r"|phosphatase|prothrombin|normali[sz]ed ratio|thromboplastin|lipase|amylase|potassium"
            r"|calcium|magnesium|protein(?:uria)?\b)"
            r"|\A\W?(?:ha?ematolog|hepatic|renal|coagulation|liver|bone marrow)\w*(?: \w+)?\W*\Z"
        ),
        r"cardi(?:ac|ovascular)|\bheart\b": (
            r"\A.{0,90}?(?:cardi|heart|angina|arrhythm|\bqt|lvef|ejection|conduction|hypertension|ventric"
            r"|atrial|coronary|stroke|ischa?emi|cerebrovascular|thrombo|embol|\bnyha|\becg|torsade)"
        ),
        r"(?:malignan|cancer|neoplas).{0,200}(?:except|other than|unless)": (
            r"\A.{0,120}?(?:in[- ]situ|basal|melanoma|skin cancer|curative|indolent|gleason"
            r"|(?:adequately|completely|successfully) (?:treated|resected)|superficial)"
        ),
        r"contracept|birth control|child-?bearing|menopaus": (
            r"\A.{0,90}?(?:intrauterine|vasectom|abstinen|condom|barrier|hormonal|tubal|steril"
            r"|ectomy|amenorrh|menopaus|\bfsh\b|diaphragm|not a wo|a wocbp|donating sperm)"
        ),
        r"\bhiv\b|immunodeficiency virus": (
            r"cd4|viral load|anti-?retroviral|opportunistic|\baids\b|\bha?art\b"
        ),
        r"(?:brain|cns|nervous system) .{0,12}metasta": (
            r"\A.{0,120}?(?:brain|\bcns\b|steroid|dexamethasone|neurolog|radiosurgery|asymptomatic"
            r"|anticonvuls|intracranial|tentorial|cerebral)"
        ),
        r"(?:immunosuppress|steroid).{0,200}(?:except|allowed|permitted)": r"\A.{0,90}?steroid",
    }.items()
]
_LABELLED = re.compile(r"[^:.]{2,50}: \S")
_SENTENCE_START = re.compile(r"(?:Has|Have|Is|Are|Must|Patients?|Participants?|Subjects?)\b")
_COMMON_START = re.compile(
    rf"{_SENTENCE_START.pattern}|(?:An?|Any|The|No|History|Known|Active|Prior|Previous|Current)\b"
)
_NOTE = re.compile(r"(?i)[(*]*(?:note|nb|n\.b|exceptions?)\b ?\d?[:.-]|however\b")


def is_note(text: str) -> bool:
    """Return whether the line `text` only qualifies the previous line."""
    return bool(_NOTE.match(text)) and "criteria" not in text.lower() and not text.endswith(":")


def has_misindented_children(parent: Item, is_last: bool) -> bool:
    """Return whether the children of a complete criterion are really the rest of the main list.

    Args:
        parent: The criterion.
        is_last: Whether it is the last item of its list.
    """
    text = parent.line.text
    if not is_last or len(parent.children) < 3:
        return False
    introduces_list = ":" in text or _LIST_CUE.search(text) or _get_child_patterns(text)
    top_level_count = sum(bool(_TOP_LEVEL.match(child.line.text)) for child in parent.children)
    min_count = 1 if any(sign in text for sign in INEQUALITY_SIGNS) else 2
    return not introduces_list and top_level_count >= min_count


def is_lab_list_parent(parent: str, following: list[Item]) -> bool:
    """Return whether `parent`, without a colon, introduces laboratory values in `following`.

    An example is "Adequate organ function".
    """
    if ("dequate" not in parent and "follow" not in parent[-30:]) or ":" in parent:
        return False
    laboratory, result = _SUBJECTS[0]
    values = [item for item in following if result.search(item.line.text)]
    if len(values) < 2 or values[0].line.text.startswith("Adequate"):
        return False
    return bool(laboratory.search(parent[:200])) and not result.search(parent)


def is_first_child(parent: Item, item: Item) -> bool:
    """Return whether `item` belongs to the preceding item `parent`, which ends in a colon."""
    above, line = parent.line, item.line
    if parent.children:  # the colon ends its last child, so the list is not the parent's
        return not is_next_number(above, line)
    is_other_style = not above.style or above.style != line.style
    if is_other_style or line.text[0].islower() or _shares_subject(above.text, line.text):
        return True
    if _TOP_LEVEL.match(line.text) and not _DESCRIBES_PEOPLE.search(above.text):
        return False
    return not is_next_number(above, line) or bool(_LIST_CUE.search(above.text))


def is_later_child(items: list[Item], start: int, index: int, section: Section) -> bool:
    """Return whether an item continues a flattened list.

    Args:
        items: Sibling items.
        start: The index of the list's parent.
        index: The index of the item to test. Those between it and the parent are children.
        section: The section that contains `items`.
    """
    parent, text = items[start].line.text, items[index].line.text
    first, last = items[start + 1].line.text, items[index - 1].line.text
    previous = items[start - 1].line.text if start else ";"
    # Lower case or a semicolon indicates a child only if the outer list does not use it.
    is_lower_case = text[0].islower() and not parent[0].islower()
    follows_semicolon = last.endswith(";") and not previous.endswith(";")
    if is_lower_case or follows_semicolon or last.lower().endswith(_CONTINUATION_SUFFIXES):
        return True
    if section.is_nci or (text.endswith(":") and len(text) > 40):
        return False
    if _shares_subject(parent, text):
        return True
    is_other_style = items[index].line.style != items[start + 1].line.style
    if is_other_style or _TOP_LEVEL.match(text) or _shares_subject(parent, first):
        return False
    if index == start + 2 and _PLURAL_LIST_CUE.search(parent[-80:]) and len(first) < 200:
        return True
    is_choice = section.name == INCLUSION and _CHOICE_CUE.search(parent)
    if is_choice and _is_name(first) and _is_name(text):
        return True
    return _is_parallel(parent, first, text) or _is_fragment(previous, parent, first, text)


def _is_name(text: str) -> bool:
    """Return whether `text` is a bare name, such as a tumour type or a regimen."""
    return not (_COMMON_START.match(text) or _REQUIREMENT.search(text[:70]) or text.endswith(":"))


def _shares_subject(parent: str, text: str) -> bool:
    return any(child.search(text) for child in _get_child_patterns(parent))


@lru_cache(maxsize=8)
def _get_child_patterns(parent: str) -> list[re.Pattern[str]]:
    return [child for subject, child in _SUBJECTS if subject.search(parent[-400:])]


def _is_parallel(parent: str, first: str, text: str) -> bool:
    """Return whether `text` has the structure of the `first` child, and not that of `parent`."""
    if _LABELLED.match(first) and _LABELLED.match(text):
        return not _LABELLED.match(parent)
    word_count = 2 if _COMMON_START.match(first) else 1
    prefixes = [line.split(" ", word_count)[:word_count] for line in (first, text, parent)]
    return prefixes[0] == prefixes[1] != prefixes[2]


def _is_fragment(previous: str, parent: str, first: str, text: str) -> bool:
    """In a list of sentences that start with "Has" or "Is", the children are the fragments."""
    is_verb_list = all(re.match(r"(?:Has|Have|Is|Are)\b", line) for line in (previous, parent))
    return is_verb_list and not (_SENTENCE_START.match(first) or _SENTENCE_START.match(text))

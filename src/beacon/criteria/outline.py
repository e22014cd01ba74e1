"""Decide which lines of a section make up one criterion."""

import re
from collections.abc import Iterator
from functools import reduce

from beacon.criteria import flattened
from beacon.criteria.cohorts import BARE_LABEL, COHORT, GROUP, push_label
from beacon.criteria.headings import EXCLUSION, INCLUSION, is_boilerplate, parse_heading
from beacon.criteria.lines import Line
from beacon.criteria.nci import SUB_LABEL
from beacon.criteria.nesting import Item, build_item_tree, join_items, list_item_texts
from beacon.criteria.numbering import repair_numbering
from beacon.criteria.sections import Section
from beacon.criteria.words import CONJUNCTIONS

_MAX_LABEL_LENGTH = 70
_MAX_CHILDREN = 12
_TOPIC = re.compile(
    r"(?:(?:Prior|Concurrent) (?:Medication|Treatment)s?|Risk Behavior"
    r"|[\w-]+[- ]related(?: for [\w ]+)?):?"
)
# The headings under which the common protocol template groups its criteria.
_TEMPLATE_HEADING = re.compile(
    r"(?i)(?:medical conditions|diagnostic assessments|prior/concomitant therapy"
    r"|prior/concurrent clinical study experience|sex and contraceptive/barrier requirements"
    r"|type of (?:participant|subject|patient) and disease characteristics):?"
)
_BARE_NAME = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+)?")  # "Staff", above its own list
_LIST_CUE = re.compile(r"\b(?:following|follows|below)\b|\b(?:must|have|be|who|they)$")
_WHOLE_LIST = re.compile(r"\b(?:all|each) (?:of )?the following|\bfollowing (?:\w+ )?criteria")
_NEGATION = re.compile(r"\b(?:not|none|cannot)\b(?! limited)")
_UNLESS = re.compile(r"\w+ (?:will|may) not be \w+ unless they \w+ all (?:of )?the following \w+:")
_PROHIBITION = re.compile(r"\b(?:must|may|should|shall|can)(?: ?not| (?:have|meet) none)\b")
_ALTERNATIVE = re.compile(r"\b(?:one|any)\b")
_EXCEPTION = re.compile(r"\b(?:except|unless|exceptions?|defined|including|such as)\b[^.]{0,30}$")


def iter_criterion_texts(section: Section) -> Iterator[str]:
    """Yield the text of each criterion of `section`, prefixed with its cohort and labels."""
    label = _append_label("", section.cohort) if section.cohort else ""
    items = build_item_tree(repair_numbering(_merge_template_headings(section.lines)))
    return _iter_criteria(items, section, label)


def _merge_template_headings(lines: list[Line]) -> list[Line]:
    """Prefix a template heading to its first item only, since exports lose where its list ends."""
    kept, topic = [], ""
    for line in lines[:-1]:
        if not (line.style or topic) and _TEMPLATE_HEADING.fullmatch(line.text):
            topic = _append_label("", line.text)
        else:
            kept.append(line._replace(text=topic + line.text) if topic else line)
            topic = ""
    return [*kept, lines[-1]._replace(text=topic + lines[-1].text)]


def _iter_criteria(items: list[Item], section: Section, outer_label: str) -> Iterator[str]:
    """Yield the criteria of one level of a list, each prefixed with the labels in scope."""
    label = outer_label
    labels: list[str] = []
    label_index = -2
    index, follows_prose = 0, False
    while index < len(items):
        item = items[index]
        text = item.line.text
        end = index + 1
        has_following = bool(item.children) or end < len(items)
        is_prose = False
        if has_following and _is_introduction(items, index, section):
            label = outer_label
            yield from _iter_criteria(item.children, section, label)
        elif has_following and _is_group_label(item, section):
            inner = [] if section.is_nci or label == outer_label else labels
            labels, label_index = push_label(inner, text, label_index == index - 1), index
            label = reduce(_append_label, labels, outer_label)
            if item.children:
                yield from _iter_criteria(item.children, section, label)
                label = outer_label
            elif _is_replaced(labels, items[end], section):
                yield label.strip()
        elif has_following and _is_preamble(items, index, follows_prose):
            if item.children and _can_prefix_children(text):
                yield from _iter_criteria(item.children, section, _append_label(label, text))
            else:
                yield label + text
                yield from _iter_criteria(item.children, section, label)
            label = label if text.endswith(".") else outer_label
        else:
            if label != outer_label and _starts_other_cohort(text, label):
                label = outer_label
            parts, end = _collect_criterion(items, index, section)
            yield label + join_items(parts)
            is_prose = not item.line.style
        index, follows_prose = end, is_prose


def _is_replaced(labels: list[str], following: Item, section: Section) -> bool:
    """Return whether `following` replaces the last label before any criterion has used it."""
    if not _is_group_label(following, section):
        return False
    return section.is_nci or len(push_label(labels, following.line.text, True)) <= len(labels)


def _append_label(label: str, text: str) -> str:
    return f"{label}{text.rstrip(':-– ')}: "


def _starts_other_cohort(text: str, label: str) -> bool:
    """Return whether a line such as "Part 1: ..." ends the scope of the label "Part 2:"."""
    cohort = COHORT.match(text)
    if not cohort or text[cohort.end() : cohort.end() + 1] != ":":
        return False
    return cohort[0][:3].lower() in (other[0][:3].lower() for other in COHORT.finditer(label))


def _can_prefix_children(text: str) -> bool:
    is_label = text.endswith(":") and len(text) <= _MAX_LABEL_LENGTH
    return is_label and not (parse_heading(text) or _WHOLE_LIST.search(text.lower()))


def _is_list_header(items: list[Item], index: int) -> bool:
    """Return whether an item introduces the whole list, unlike "3. Any of the following:"."""
    return index == 0 and (len(items) == 1 or not items[0].children)


def _is_introduction(items: list[Item], index: int, section: Section) -> bool:
    """Return whether an item only restates its heading: "Patients must meet all of these:"."""
    line = items[index].line
    if line.style and not _is_list_header(items, index):
        return False
    text = line.text.lower()
    if text == "co-existing condition:" or (section.name == INCLUSION and _UNLESS.fullmatch(text)):
        return True
    if not (text.endswith(":") or _LIST_CUE.search(text)) or not is_boilerplate(text):
        return False
    if GROUP.fullmatch(text) or _TOPIC.fullmatch(text) or " " not in text:
        return False
    heading = parse_heading(text)
    if heading and heading.section != section.name:
        return False  # "The following are excluded:" among inclusion criteria
    if section.name == EXCLUSION:
        return not _NEGATION.search(text) or bool(_PROHIBITION.search(text))
    # Here "none of" or "one of" changes what the items mean.
    return not (_NEGATION.search(text) or _ALTERNATIVE.search(text))


def _is_group_label(item: Item, section: Section) -> bool:
    """Return whether `item` names the topic or the cohort of the following items."""
    text = item.line.text
    if item.line.style and not item.children:
        return False
    if BARE_LABEL.fullmatch(text):
        return True
    if len(text) > _MAX_LABEL_LENGTH or text.lower().rstrip(":") in CONJUNCTIONS:
        return False
    if SUB_LABEL.fullmatch(text.rstrip(":")):
        return section.is_nci
    if not (text.endswith(":") or item.children):
        return False
    if _BARE_NAME.fullmatch(text) and len(item.children) > 1 and not item.line.style:
        return bool(GROUP.fullmatch(text)) or not (section.is_nci or is_boilerplate(text))
    is_named = GROUP.fullmatch(text) or _TOPIC.fullmatch(text) or _TEMPLATE_HEADING.fullmatch(text)
    return bool(is_named or (text.isupper() and not item.line.style))


def _is_preamble(items: list[Item], index: int, follows_prose: bool) -> bool:
    """Return whether an item precedes a list of separate criteria, rather than being its parent."""
    item = items[index]
    text = item.line.text
    if not item.children and not text.endswith(":"):
        return False
    if _is_list_header(items, index) and _WHOLE_LIST.search(text.lower()):
        return not _EXCEPTION.search(text[-50:]) and "one of" not in text.lower()
    if item.line.style or not item.children:
        return flattened.has_misindented_children(item, is_last=index == len(items) - 1)
    if len(item.children) > _MAX_CHILDREN:
        return True
    if _EXCEPTION.search(text[-50:]):
        return False
    first = item.children[0].line
    if text.endswith(".") and (first.style == "letter" or first.marker.startswith("--")):
        return False  # such markers start the sub-items of a sentence
    if not text.endswith(":") and first.style in ("bullet", "number"):
        return not (follows_prose and _LIST_CUE.search(text))
    # Among unmarked criteria, an unmarked line is another criterion.
    next_leaf_count = sum(not other.children for other in items[index + 1 : index + 3])
    return not (follows_prose or (index == 0 and next_leaf_count == 2))


def _collect_criterion(items: list[Item], start: int, section: Section) -> tuple[list[str], int]:
    """Return the texts of the criterion at `start`, and the index after its last item.

    In a flattened list, this includes the siblings that are really its children.
    """
    parts = list_item_texts(items[start])
    is_open = parts[0].endswith((":", " either")) and not items[start].children
    end = start + 1
    while end < len(items):
        item, last = items[end], parts[-1].lower()
        text = item.line.text
        if last.endswith((":", " either")):
            is_child = flattened.is_first_child(items[end - 1], item)
        elif end == start + 1 and not (is_open or items[start].children or section.is_nci):
            is_child = is_open = flattened.is_lab_list_parent(parts[0], items[end : end + 2])
        else:
            is_child = is_open and flattened.is_later_child(items, start, end, section)
        ends_in_or = last.endswith((" or", " or;", " and/or"))
        is_child |= section.name == INCLUSION and ends_in_or and not item.line.style
        is_child |= flattened.is_note(text) and not item.children
        if not (is_child or last == "or" or text.lower() in CONJUNCTIONS):
            break
        if _is_group_label(item, section) or len(item.children) > _MAX_CHILDREN:
            break
        parts += list_item_texts(item)
        end += 1
    return parts, end

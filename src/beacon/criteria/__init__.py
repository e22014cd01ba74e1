"""Split a trial's eligibility block into single criteria. docs/splitter.md gives the rules."""

from typing import NamedTuple

from beacon.criteria.chinese import is_chinese, split_chinese
from beacon.criteria.headings import UNKNOWN
from beacon.criteria.lines import parse_lines
from beacon.criteria.markup import strip_markup
from beacon.criteria.outline import iter_criterion_texts
from beacon.criteria.sections import group_sections

__all__ = ["Criterion", "split_criteria"]


class Criterion(NamedTuple):
    """The text of one criterion, and its section: "inclusion", "exclusion" or "unknown"."""

    section: str
    text: str


def split_criteria(block: str, section: str = UNKNOWN) -> list[Criterion]:
    """Split an eligibility block into criteria.

    Args:
        block: Plain text or Markdown, in English or Chinese.
        section: The section of the criteria that are under no heading.

    Returns:
        The criteria in document order. The list is empty only if `block` is blank.
    """
    text = strip_markup(block)
    if is_chinese(text):
        pairs = split_chinese(text)
    else:
        sections = group_sections(parse_lines(text), section)
        pairs = ((each.name, item) for each in sections for item in iter_criterion_texts(each))
    criteria = [Criterion(section if name == UNKNOWN else name, text) for name, text in pairs]
    if criteria or not block.strip():
        return criteria
    # The block has only headings and list markers. Keep them, so that the trial is not lost.
    return [Criterion(section, " ".join(text.split() or block.split()))]

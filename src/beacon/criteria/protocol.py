"""Extract the criteria chapters from a protocol's text, as pasted from Word or a PDF."""

import re
from collections import Counter
from typing import NamedTuple

from beacon.criteria.cohorts import COHORT, GROUP
from beacon.criteria.headings import EXCLUSION, INCLUSION, UNKNOWN, HeadingKind, parse_heading
from beacon.criteria.marks import split_marker
from beacon.criteria.page_headers import CHAPTER_NUMBER, remove_page_headers
from beacon.criteria.unwrapping import unwrap_lines

OTHER_CHAPTER = "line of another chapter"
TOPIC_HEADING = "topic heading"

_MAX_TITLE_LENGTH = 90
_CONTENTS_LINE = re.compile(r"(?:\.{4}|…| \. \. \.|\t) ?\d{1,3}\Z")
# The chapters that follow the criteria in the usual protocol templates.
_NEXT_CHAPTER = re.compile(
    r"(?i)(?:(?:study|trial|subject|participant|patient) )?(?:life ?style\b.*|screen(?:ing)? fail.*"
    r"|(?:criteria for )?(?:withdrawal|discontinuation)(?: criteria| of .*| from .*)?"
    r"|randomi[sz]ation(?: and .*| procedures?)?|(?:registration|enroll?ment) procedures?"
    r"|treatment plan|recruitment(?: and .*)?|statistical (?:con|ana|met).*|end ?points"
    r"|outcome measures)"
    r"|(?:study|trial) (?:procedures?|design|treatments?|interventions?|assessments)(?: and .*)?"
)
# Further row titles of a protocol's synopsis.
_SYNOPSIS_TITLE = re.compile(
    r"(?i)(?:(?:study|trial|primary|secondary|exploratory|planned) )*(?:objectives?|end ?points?"
    r"|outcomes?(?: measures?)?|design|methodology|duration(?: of (?:the )?(?:study|treatment))?|"
    r"sample size|statistics|number of (?:patient|subject|participant|site|cent(?:er|re))s"
    r"|sponsor|background|rationale|interventions?|procedures|assessments"
    r"|(?:investigational|test|reference) (?:medicinal )?(?:product|therapy).*"
    r"|criteria for evaluation|(?:treatment|study) (?:arms?|groups?|drugs?))"
)


class _Title(NamedTuple):
    number: tuple[int, ...]  # () for a Markdown heading or an unnumbered title
    level: int  # 0 if it is neither numbered nor a Markdown heading
    text: str
    section: str  # "" unless it is the heading of a criteria section


def extract_criteria_chapters(text: str, dropped: Counter[str]) -> str:
    """Return a protocol without its page headers, topic headings and other chapters.

    Args:
        text: The whole protocol, or any part of it.
        dropped: Incremented in place by the number of removed lines of each kind.
    """
    lines = remove_page_headers(text.splitlines(), dropped)
    titles = _inherit_heading_levels([_parse_title(line) for line in lines])
    in_chapters = any(t.level > 1 and t.section in (INCLUSION, UNKNOWN) for t in titles if t)
    kept: list[str] = []
    current: _Title | None = None
    is_inside, has_exclusions, last_item = not in_chapters, False, 0
    for index, (line, title) in enumerate(zip(lines, titles, strict=True)):
        if title and title.section and (title.level or is_inside or not in_chapters):
            current = title if title.level or not current else current
            is_inside, last_item = True, 0
            has_exclusions |= title.section == EXCLUSION
            kept += ["", title.text if in_chapters else line]
            continue
        if title and current and is_inside:
            can_match_name = has_exclusions and _is_isolated(title, lines, index, last_item)
            is_inside = not _ends_chapter(title, current, last_item, can_match_name)
        if not is_inside:
            dropped[OTHER_CHAPTER] += bool(line.strip())
        elif in_chapters and title and _is_topic(title, lines, index):
            dropped[TOPIC_HEADING] += 1
            kept.append("")
        else:
            kept.append(line)
            number = re.match(r"\s*(\d{1,2})[.)]\s", line)
            last_item = int(number[1]) if number else last_item
    dropped += Counter()  # removes counts of zero
    has_hyphenation = any(re.search(r"[a-z]-\Z", line[-2:]) for line in kept)
    return "\n".join(unwrap_lines(kept) if in_chapters or has_hyphenation else kept)


def is_other_chapter_title(text: str) -> bool:
    """Return whether `text` is a usual title of a chapter or synopsis row without criteria."""
    title = text.strip("#: ")
    return bool(_NEXT_CHAPTER.fullmatch(title) or _SYNOPSIS_TITLE.fullmatch(title))


def _inherit_heading_levels(titles: list[_Title | None]) -> list[_Title | None]:
    """Section titles without a heading style, as in a table, end with the chapter around them."""
    headings = [title for title in titles if title and title.section]
    has_both = {INCLUSION, EXCLUSION} <= {title.section for title in headings}
    if not has_both or any(title.level for title in headings):
        return titles
    level, inherited = 0, []
    for title in titles:
        if title and title.level and not title.number:
            level = title.level
        elif title and title.section and not level:
            return titles
        inherited.append(title._replace(level=level) if title and title.section else title)
    return inherited


def _parse_title(line: str) -> _Title | None:
    """Parse `line` as a title if it is short and not a sentence."""
    line = line.strip()
    if not line or len(line) > _MAX_TITLE_LENGTH or _CONTENTS_LINE.search(line):
        return None
    chapter = CHAPTER_NUMBER.match(line)
    text = line[chapter.end() :] if chapter else line
    if chapter and chapter[1]:
        return _build_title((), len(chapter[1]) + 1, text)
    if text.endswith((".", ";", ",")) or not text[0].isupper() or split_marker(text)[0]:
        return None
    number = tuple(map(int, chapter[2].removesuffix(".0").split("."))) if chapter else ()
    return _build_title(number, len(number), text)


def _build_title(number: tuple[int, ...], level: int, text: str) -> _Title:
    heading, section = parse_heading(text), ""
    if heading and heading.kind in (HeadingKind.TITLE, HeadingKind.NEUTRAL):
        is_item = level == 1 and not heading.is_certain  # "3. MRI exclusion criteria"
        section = "" if is_item or (heading.section == UNKNOWN and not level) else heading.section
    return _Title(number, level, text, section)


def _get_next_line(lines: list[str], index: int) -> str:
    return next((line.strip() for line in lines[index + 1 : index + 4] if line.strip()), "")


def _is_isolated(title: _Title, lines: list[str], index: int, last_item: int) -> bool:
    """Return whether `title` differs from the surrounding criteria, and so is not part of them."""
    before = [line.strip() for line in lines[max(0, index - 9) : index]]
    after = _get_next_line(lines, index)
    if last_item and after.startswith((f"{last_item + 1}.", f"{last_item + 1})")):
        return False
    if title.text.startswith(("Study P", "Study p")) and split_marker(after)[0] == "bullet":
        return False  # some lists of exclusions have "Study Procedures" as a topic
    is_styled = all(word[0].isupper() for word in title.text.split() if len(word) > 3)
    is_finished = before[-1][-1:] in "." or len(before[-1]) < 60
    is_listed = any(split_marker(line)[0] for line in before)
    return is_finished and (is_listed or (is_styled and " " in title.text))


def _ends_chapter(title: _Title, current: _Title, last_item: int, can_match_name: bool) -> bool:
    """Return whether `title` starts the chapter after that of `current`."""
    if title.level and not title.number:
        return not current.number and title.level <= current.level
    is_next_item = title.number == (last_item + 1,)
    if can_match_name and _NEXT_CHAPTER.fullmatch(title.text):
        return not is_next_item or title.text.isupper()
    if not (title.number and current.number) or title.level > current.level:
        return False
    *parent_numbers, last_number = current.number[: title.level]
    if title.number != (*parent_numbers, last_number + 1):
        return False
    is_styled = title.text.isupper() or (title.text.istitle() and " " in title.text)
    if current.level == 1:
        return is_styled and not is_next_item
    return title.level > 1 or is_styled or not is_next_item


def _is_topic(title: _Title, lines: list[str], index: int) -> bool:
    """Return whether a title such as "Medical Conditions" only groups the numbered items below."""
    text = title.text
    is_specific = re.search(r"(?i)[\d:<>≤≥]|\b(?:only|with|for)\b", text) or COHORT.search(text)
    if title.number or len(text.split()) > 7 or is_specific or GROUP.fullmatch(text):
        return False
    before = next((line.strip() for line in lines[max(0, index - 3) : index][::-1] if line), "")
    next_style = split_marker(_get_next_line(lines, index))[0]
    is_wrapped_end = len(before) > 50 and not before.endswith((".", ";", ":"))
    return next_style in ("number", "decimal") and not is_wrapped_end

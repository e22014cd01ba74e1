"""Group the lines of a block into sections by their headings."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from beacon.criteria import line_breaks
from beacon.criteria.cohorts import COHORT, GROUP
from beacon.criteria.headings import (
    EXCLUSION,
    INCLUSION,
    UNKNOWN,
    Heading,
    HeadingKind,
    parse_heading,
)
from beacon.criteria.lines import Line, parse_line
from beacon.criteria.nci import split_statements

_MAX_HEADINGS_PER_LINE = 3
_MAX_COHORT_LENGTH = 80

type _Entry = tuple[Line, Heading | None]


@dataclass(slots=True)
class Section:
    """The lines between two headings.

    Attributes:
        name: `INCLUSION`, `EXCLUSION` or `UNKNOWN`.
        kind: The kind of the heading that starts it, if there is one.
        is_nci: Whether it has the NCI layout.
        cohort: The cohort that its criteria apply to, if any.
        lines: Its lines, without the heading.
    """

    name: str
    kind: HeadingKind | None = None
    is_nci: bool = False
    cohort: str = ""
    lines: list[Line] = field(default_factory=list)


def group_sections(lines: list[Line], default_name: str) -> list[Section]:
    """Return the non-empty sections of `lines`. Any before the first heading is `default_name`."""
    entries = _annotate_headings(lines)
    titled_sections = {title.section for title in _list_titles(entries)}
    sections = [Section(default_name)]
    suspended: Section | None = None  # the section that a sentence of limited scope suspends
    for index, (line, heading) in enumerate(entries):
        following = entries[min(index + 1, len(entries) - 1)][0]
        if suspended and (not line.style or sections[-1].kind is HeadingKind.SENTENCE):
            sections.append(Section(suspended.name, suspended.kind, cohort=suspended.cohort))
            suspended = None
        current = sections[-1]
        has_lost_breaks = len(lines) == 1 and (len(entries) > 1 or bool(line.style))
        if heading is None or _is_list_item(heading, line, following, current):
            pass
        elif heading.kind not in (HeadingKind.SENTENCE, HeadingKind.REQUIREMENT):
            is_nci = current.is_nci or heading.kind is HeadingKind.NCI
            name = _resolve_section_name(heading, current)
            cohort = heading.cohort or ("" if current.lines else current.cohort)
            sections.append(Section(name, heading.kind, is_nci, cohort))
            line, has_lost_breaks, suspended = _strip_heading(line, heading), True, None
        elif heading.section == current.name:
            line = _strip_repeated_heading(heading, line, following, sections)
        elif _can_start_section(heading, line, following, current, titled_sections):
            if heading.kind is HeadingKind.REQUIREMENT or (line.style and heading.rest):
                suspended = current
            sections.append(Section(heading.section, heading.kind, cohort=heading.cohort))
            line = _strip_heading(line, heading)
        neighbours = entries[max(0, index - 1) : index] + entries[index + 1 : index + 2]
        is_in_list = any(other.style for other, _ in neighbours)
        _append_line(sections[-1], line, has_lost_breaks, is_in_list)
    _propagate_cohorts(sections)
    return [section for section in sections if section.lines]


def _annotate_headings(lines: list[Line]) -> list[_Entry]:
    entries = _parse_headings(
        part for line in lines for part in line_breaks.split_at_headings(line)
    )
    titles = _list_titles(entries)
    if titles and entries[-1][1] is titles[-1] and not titles[-1].rest:
        titles.pop()  # no line follows it
    # Cohort titles come in pairs, so a single qualified one may be the end of a criterion.
    qualified = [title for title in titles if title.cohort or title.rest.endswith(":")]
    has_cohorts = any(title.section == INCLUSION for title in qualified)
    reliable = titles if has_cohorts else set(titles).difference(qualified)
    lacks_exclusions = all(title.section != EXCLUSION for title in reliable)
    repaired: list[_Entry] = []
    section = UNKNOWN
    for (line, heading), (following, _) in pairwise(entries):
        parts = []
        if "clusion" in line.text[-22:].lower():
            is_sibling = repaired and repaired[-1][0][:2] == line[:2] and not repaired[-1][1]
            ends_list = bool(line.style and is_sibling) and section == INCLUSION and not has_cohorts
            parts = line_breaks.split_trailing_heading(line, lacks_exclusions or ends_list)
        elif lacks_exclusions and not (heading or line.style) and following.style:
            parts = line_breaks.split_leading_heading(line)
        repaired += _parse_headings(parts) if parts[1:] else [(line, heading)]
        section = last.section if (last := repaired[-1][1]) else section
    return repaired + entries[-1:]


def _list_titles(entries: list[_Entry]) -> list[Heading]:
    return [heading for _, heading in entries if heading and heading.kind is HeadingKind.TITLE]


def _propagate_cohorts(sections: list[Section]) -> None:
    """Make a line such as "Cohort B" directly above a title the cohort of that title.

    If each cohort has a pair of titles, it also applies to the exclusion section.
    """
    has_pairs = sum(s.name == EXCLUSION and s.kind is HeadingKind.TITLE for s in sections) > 1
    cohort = ""
    for previous, section in pairwise(sections):
        last = previous.lines[-1] if previous.lines and section.kind is HeadingKind.TITLE else None
        is_alone = len(previous.lines) == 1 and not previous.kind
        is_expected = is_alone or has_pairs or section.name == INCLUSION
        if last and (is_expected or last.text[-1] == ":") and _is_cohort_name(last, is_alone):
            previous.lines.pop()
            cohort = last.text.rstrip(": ")
        elif not (has_pairs and (previous.name, section.name) == (INCLUSION, EXCLUSION)):
            cohort = ""
        if cohort and cohort.lower() not in section.cohort.lower():
            section.cohort = f"{cohort}: {section.cohort}".rstrip(": ")


def _is_cohort_name(line: Line, is_alone: bool) -> bool:
    if len(line.text) > _MAX_COHORT_LENGTH or line.text.endswith((".", ";", ",")):
        return False
    if line.text.endswith(":") or is_alone:
        return bool(GROUP.fullmatch(line.text) or (COHORT.match(line.text) and not line.style))
    is_numbered = COHORT.match(line.text) and not line.text.lower().startswith(("heal", "stage"))
    return not line.style and bool(is_numbered and GROUP.fullmatch(line.text))


def _is_list_item(heading: Heading, line: Line, following: Line, current: Section) -> bool:
    """Return whether a title is only an item of the current list: "- MRI exclusion criteria"."""
    if heading.is_certain or heading.section != current.name or line.text.isupper():
        return False
    return bool(line.style) and not _has_own_list(line, following)


def _strip_repeated_heading(
    heading: Heading, line: Line, following: Line, sections: list[Section]
) -> Line:
    """Return `line` without a sentence that repeats its section's heading."""
    current = sections[-1]
    if heading.kind is HeadingKind.REQUIREMENT:
        return line
    if heading.cohort and line.style:  # as a list item, its scope is only its own list
        return line._replace(text=f"{heading.cohort}: {heading.rest}".strip())
    if current.lines and _has_own_list(line, following):
        return line._replace(text=heading.rest) if heading.rest else line
    if heading.cohort and heading.rest:
        return line
    if heading.cohort or (current.lines and not current.lines[-1].text.endswith(":")):
        # A new section ends earlier labels.
        is_new = heading.cohort.lower() not in current.cohort.lower()
        cohort = heading.cohort if is_new else current.cohort
        sections.append(replace(current, cohort=cohort, lines=[]))
    return _strip_heading(line, heading)


def _parse_headings(lines: Iterable[Line]) -> list[_Entry]:
    """Pair each line with its heading. A second heading on a line becomes a separate line."""
    entries: list[_Entry] = []
    for line in lines:
        heading = parse_heading(line.text)
        for _ in range(_MAX_HEADINGS_PER_LINE):
            if not heading or not heading.rest or heading.kind is HeadingKind.REQUIREMENT:
                break
            remainder = _strip_heading(line, heading)
            if not (inner := parse_heading(remainder.text)):
                break
            entries.append((line, heading._replace(rest="")))
            line, heading = remainder, inner
        entries.append((line, heading))
    return entries


def _strip_heading(line: Line, heading: Heading) -> Line:
    is_requirement = heading.kind is HeadingKind.REQUIREMENT
    return line if is_requirement else parse_line(line.indent, heading.rest)


def _has_own_list(line: Line, following: Line) -> bool:
    return bool(line.style) and following.indent > line.indent + 1


def _can_start_section(
    heading: Heading, line: Line, following: Line, current: Section, titled_sections: set[str]
) -> bool:
    """Return whether a sentence starts a section, rather than an exception within a criterion."""
    if heading.section in titled_sections and current.name != UNKNOWN:
        return False
    if current.is_nci or (current.lines and _has_own_list(line, following)):
        return False
    if heading.kind is HeadingKind.SENTENCE:
        return not (heading.rest and current.kind is HeadingKind.TITLE and line.style)
    is_exception = heading.section == INCLUSION and current.name != UNKNOWN
    return not line.style and bool(following.style) and not is_exception


def _resolve_section_name(heading: Heading, current: Section) -> str:
    if heading.kind is HeadingKind.TITLE:
        return heading.section
    if not current.lines:
        return current.name
    # A title inside one NCI part ends with that part; a title above them all covers them all.
    is_covered = current.kind is HeadingKind.NCI or not current.is_nci
    return current.name if heading.kind is HeadingKind.NCI and is_covered else UNKNOWN


def _append_line(section: Section, line: Line, has_lost_breaks: bool, is_in_list: bool) -> None:
    if not line.text:
        return
    items = line_breaks.split_at_markers(line, has_lost_breaks and not section.is_nci, is_in_list)
    if section.is_nci:
        items = [statement for item in items for statement in split_statements(item)]
    section.lines += [item for item in items if any(map(str.isalnum, item.text))]

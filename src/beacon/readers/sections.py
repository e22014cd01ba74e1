"""Parse the section that a cell, column header, sheet name or file name states."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import Any, NamedTuple

from beacon.readers.cells import SIDES, parse_text
from beacon.readers.identifiers import COHORT_LABEL

SECTIONS = (*SIDES, "unknown")
# Patterns match lowercase words without accents. Exclusion is first: "non inclusion" is one term.
_TERMS = {
    "exclusion": r"\b(?:(?:non?|not|nao|nicht) ?(?:inclus(?:ions?|ione|ao)|included|einschluss\w*"
    r"|eligib\w+)|ineligib\w+|disqualif\w+|e[xs][ck]lus(?:ion(?:s|es?|ary)?|ao|ive?|ie\w*"
    r"|ions(?:kriter|criteri)\w+|jon\w*)|exclusioncriteri\w+|exclud\w+|excl?|ausschluss\w*"
    r"|wy[lł]aczeni\w|wykluczeni\w|исключени\w|невключени\w)\b|排除|除外|제외",
    "inclusion": r"\b(?:in[ck]lus(?:ion(?:s|es?|ary)?|ao|ive?|ie\w*|ions(?:kriter|criteri)\w+"
    r"|jon\w*)|inclusioncriteri\w+|include[ds]?|incl?|eligible|einschluss\w*|w[lł]aczeni\w"
    r"|включени\w)\b|纳入|納入|入选|入選|入组|選択|適格|선정",
}
_TERM = re.compile("|".join(f"(?P<{side}>{terms})" for side, terms in _TERMS.items()))
_ABBREVIATION = re.compile(r"(?:(?P<inclusion>in?|ic)|(?P<exclusion>ex?|ec|ni))(?: \d+[a-z]?)*")
_FILLER = re.compile(
    r"\b(?:[ck]r[iy]t\w*|key|main|major|principal|additional|other|list|text|nct|de?|di|of|for|"
    r"критери\w+|\d+)\b|标准|標準|基準|기준|\s"
)
_NEGATION = re.compile(r"\b(?:no[nt]?|nicht|nao|without|except\w*|waive\w*)\b|[不非]")
_UNSTATED = re.compile(
    r"unknown|unspecified|unclear|none|null|nan|n ?a|eligibility(?: criteria)?"
    r"|(?:disease|patient) characteristics|prior concurrent therapy"
)
_BOOLEANS = {"true": "inclusion", "false": "exclusion"}  # as in NCI's records
_MAX_NAME_CHARS = 80
_FILE_SHARD = re.compile(r"(?i)(?:part|group).?\d")


class NameHints(NamedTuple):
    """What the name of a sheet or file says about its rows."""

    scope: str  # equal for the sheets or files that hold the sections or cohorts of one trial
    section: str = ""
    is_section_exact: bool = False
    cohort: str = ""


def _normalize_words(name: str) -> str:
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFC", unaccented)))


@lru_cache(maxsize=256)
def split_section_name(name: str) -> tuple[str, str]:
    """Separate the section that a name states from its other words.

    Args:
        name: A cell, header, sheet name or file stem, such as "Exclusion criteria - medical".

    Returns:
        The section and the remaining words, such as ("exclusion", "medical"). The section is
        "unknown" if `name` states both, and "" if it states none or negates one.
    """
    words = _normalize_words(name) if len(name) <= _MAX_NAME_CHARS else ""
    sides = {str(term.lastgroup) for term in _TERM.finditer(words)}
    rest = " ".join(_TERM.sub(" ", words).split())
    if not sides or _NEGATION.search(rest):
        return "", words
    return sides.pop() if len(sides) == 1 else "unknown", rest


def parse_exact_section(name: str) -> str:
    """Return the side that `name` states with nothing but filler words such as "key", or ""."""
    section, rest = split_section_name(name)
    return section if section in SIDES and not _FILLER.sub("", rest) else ""


def parse_section(cell: Any) -> str:
    """Return the member of `SECTIONS` that `cell` states, or else its stripped text."""
    return _parse_section_text(parse_text(cell).strip())


@lru_cache(maxsize=256)
def _parse_section_text(text: str) -> str:
    words = _normalize_words(text)
    if abbreviation := _ABBREVIATION.fullmatch(words):
        return str(abbreviation.lastgroup)
    if _UNSTATED.fullmatch(words):
        return "unknown"
    return _BOOLEANS.get(words) or split_section_name(text)[0] or text


def parse_name_hints(file_name: str, sheet: str) -> NameHints:
    """Return the hints in `sheet`, which may be "", and in the stem of `file_name`."""
    path = PurePath(file_name.removesuffix(".gz"))
    hints = NameHints(str(path.parent) + path.suffix)
    for name in (path.stem.rpartition(":")[2], sheet):
        if (label := COHORT_LABEL.search(name)) and not _FILE_SHARD.match(label[0]):
            hints, name = hints._replace(cohort=label[0]), name.replace(label[0], "")
        section, rest = split_section_name(name)
        if section in SIDES and not _is_decision(name):
            is_exact = bool(parse_exact_section(name))
            hints, name = hints._replace(section=section, is_section_exact=is_exact), rest
        hints = hints._replace(scope=f"{hints.scope}/{name}")
    return hints


def _is_decision(name: str) -> bool:
    """Return whether `name` may be a screening decision, such as "excluded", and not a section."""
    return bool(re.search(r"(?i)lude|eligible", name))


def holds_sections(cells: Sequence[Any]) -> bool:
    """Return whether most of `cells`, the first values of a column, are section names."""
    values = [cell.strip().lower() if isinstance(cell, str) else "?" for cell in cells if cell]
    if not cells[0] or any(_is_decision(value) or value in _BOOLEANS for value in values):
        return False
    sections = [parse_section(value[: _MAX_NAME_CHARS + 1]) for value in values]
    sides = [section for section in sections if section in SIDES]
    if 2 * len(sides) < len(sections) - sections.count("unknown"):
        return False
    if len(set(sides)) == 1 and len(values) == len(cells):
        return any(split_section_name(value)[0] for value in values)
    return len(set(sides)) == 2 or any(map(parse_exact_section, values))

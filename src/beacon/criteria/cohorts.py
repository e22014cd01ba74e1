"""Recognize cohort names, which are prefixed to their criteria."""

import re

from beacon.criteria.words import BOILERPLATE
from beacon.text.words import parse_word_set, split_words

_KIND = r"(?:cohort|arm|group|part|phase|step|stage|stratum|substudy|sub-study|module)s?"
_ID = r"(?:\d\w{0,2}|[a-z]\d{0,2}[a-c]?|[ivx]{2,3}[ab]?|one|two)\b"
# "Cohort A", "Arms 1a, 1b, 2, and 4", "controls"
COHORT = re.compile(
    rf"\b(?:{_KIND}(?: |(?=\d)){_ID}(?:(?:, ?|,? and |,? or | ?[&/-] ?){_ID}){{0,12}}"
    r"|healthy\b(?: (?:volunteer|subject|participant|control)s?\b)?|controls?\b)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(rf"{_KIND} {_ID}", re.IGNORECASE)
# A line such as "Cohort II (gastric cancer)" is a label even without a colon.
BARE_LABEL = re.compile(
    rf"(?i)(?:cohort|arm|part|module) {_ID}(?: ?\(.{{1,120}}\))?"
    rf"|[(\[](?:for [\w -]{{1,40}} only|[\w -]{{1,40}} {_KIND})[)\]]"
)
_PEOPLE = r"(?:patient|subject|participant|volunteer|control|donor|recipient|case|caregiver)s?"
# A whole line that names a cohort.
GROUP = re.compile(
    r"(?:(?:for|in|all|only|both|applicable to|applies to) ){0,3}(?:"
    rf"(?:[\w-]+ )?(?:cohort|arm|group|part|phase|step|stratum|module)s?(?: \w{{1,3}}\b[^:]*)?"
    r"|(?:[\w-]+ ){1,5}(?:cohort|arm|group)s?(?: \w{1,2})?(?: \([^():]*\))?"
    r"|dose[ -](?:escalation|expansion)(?: \([^():]*\))?"
    rf"|(?:[\w-]+ )?{_PEOPLE}"
    r")(?: only)?:?",
    re.IGNORECASE,
)
# Words of a heading that name no cohort.
_GENERIC_WORDS = (BOILERPLATE - {"donor", "donors"}) | parse_word_set(
    """apart basic brief common core detail details detailed essential important initial overall
    primary principal principle relevant s secondary standard summary eligibilty defined checklist
    procedures abbreviated related unique other review assessed applied rule out medical pre"""
)
_MODALS = parse_word_set("must will should shall")
_MAX_NAME_LENGTH = 120
_STRIP_CHARACTERS = " -–—:;,.*_#=\"'/"
_LEADING_FILLER = re.compile(
    r"(?i)\A(?:(?:the|key|main|major|additional|for|of|in|to|be met|specific) )+"
)
_TRAILING_FILLER = re.compile(
    r"(?i)(?:[ -](?:key|main|major|additional|specific|are|were|includes?|as follows)"
    r"| (?:in|ex)clusion criteria|,? \(?(?:a[ln][ly] of )?the following\)?){1,4}\Z"
)


def extract_cohort_name(*qualifiers: str) -> str:
    """Return the cohort that the `qualifiers` around a heading name, or "" if there is none.

    For example, "for Cohort 1" gives "Cohort 1".
    """
    names = []
    for qualifier in qualifiers:
        if not COHORT.search(qualifier) and _GENERIC_WORDS.issuperset(split_words(qualifier)):
            continue
        name = qualifier.strip(_STRIP_CHARACTERS)[: 2 * _MAX_NAME_LENGTH]
        if name[0] in "([" and name[-1] in ")]" and name.count(name[0]) == 1:
            name = name[1:-1]
        name = _TRAILING_FILLER.sub("", _LEADING_FILLER.sub("", name)).strip(_STRIP_CHARACTERS)
        if len(name) > _MAX_NAME_LENGTH or not _MODALS.isdisjoint(name.split()):
            name = extract_cohort_mentions(qualifier) or name
        if re.search(r"[^\W\d_]{2}", name):
            names.append(name)
    return " ".join(names)


def push_label(labels: list[str], label: str, is_unused: bool) -> list[str]:
    """Return the label stack after `label`: "Part A" nests in "Module 1" and replaces "Part B".

    Args:
        labels: The current labels, outermost first.
        label: The new label.
        is_unused: Whether no criterion has followed the last of `labels`.
    """
    *kinds, kind = (text[:3].lower() if _NUMBERED.match(text) else "" for text in [*labels, label])
    if kind and kind in kinds:
        return [*labels[: kinds.index(kind)], label]
    is_inner = is_unused or (kind and kinds[-1:] == ["mod"])
    return [*labels[-2:], label] if is_inner else [label]


def extract_cohort_mentions(sentence: str) -> str:
    """Return the matches of `COHORT` in `sentence`, joined by spaces."""
    return " ".join(match[0] for match in COHORT.finditer(sentence))

"""Parse a line as a heading: its section, its cohort and any text that belongs to criteria."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from beacon.criteria.cohorts import COHORT, extract_cohort_mentions, extract_cohort_name
from beacon.criteria.words import BOILERPLATE
from beacon.text import negation
from beacon.text.words import build_word_pattern, parse_word_set, split_words

INCLUSION = "inclusion"
EXCLUSION = "exclusion"
UNKNOWN = "unknown"


class HeadingKind(Enum):
    """The kinds of heading, each with an example."""

    TITLE = "Key exclusion criteria for cohort A"
    SENTENCE = "Patients will be excluded if:"
    REQUIREMENT = "Patients with a stroke in the past year will be excluded if:"
    NEUTRAL = "Eligibility criteria"
    NCI = "DISEASE CHARACTERISTICS:"


class Heading(NamedTuple):
    """A parsed heading.

    Attributes:
        kind: Its syntactic form.
        section: `INCLUSION`, `EXCLUSION` or `UNKNOWN`.
        rest: The text of the line that belongs to criteria.
        is_certain: False for a title that may be a list item, such as "MRI exclusion criteria".
        cohort: The cohort that it names, if any.
    """

    kind: HeadingKind
    section: str
    rest: str
    is_certain: bool = True
    cohort: str = ""


NCI_TITLE = (
    r"(?:disease|patients?|donor|population) characteristics"
    r"|prior(?:/| | and | or )concurrent therapy|protocol entry criteria"
)
_MAX_HEADING_LENGTH = 220
_MAX_QUALIFIER_WORDS = 10
# A fast prefilter: every heading contains one of these substrings.
_KEYWORDS = (
    *("clus", "clud", "ligib", "criteri", "characteristics", "t therapy"),
    *("participate", "take part", "enrol", "entered"),
)
_NCI = re.compile(rf"(?:{NCI_TITLE})(?: ?:|--|$)", re.IGNORECASE)
_NEUTRAL = re.compile(
    r"(?:(?:general|key|main|patient|study|subject) )?"
    r"(?:eligibility(?: criteria| requirements)?|(?:entry |selection )?criteria)(?: ?:|\.?$)",
    re.IGNORECASE,
)
_SECTION_WORD = r"(?:no[nt][- ]?)?(?:(?:in?)?in|ex)clusions?|ineligibility"
_CRITERIA = r"c ?riter ?i(?:a[sl]?|ons?|um)|critieria|critera|creteria|require?ments"
_TITLE = re.compile(
    rf"\b(?:(?:criteri(?:a|on)|reasons) (?:for|of) (?:(?:study|patient|subject) )?)?"
    rf"(?P<first>{_SECTION_WORD})(?:(?: criteria)?(?: ?[/&] ?| and | or | and/or )"
    rf"(?P<second>{_SECTION_WORD}))?(?: ?(?P<criteria>{_CRITERIA}))?\b",
    re.IGNORECASE,
)
# Before a title's keyword, these make it a mention: "meets none of the exclusion criteria".
_MENTION_WORDS = parse_word_set(
    """absence after an any are as at be before by did does during fail failed failing fails
    failure fit fits from fulfil fulfill fulfilled fulfilling fulfills fulfils had has have
    having if is lack lacking led meet meeting meets met must no none not on per please presence
    previous prior resulted satisfies satisfy satisfying see should since than to until upon
    violation was were who will with within without"""
)
_VERBS = parse_word_set(
    "apply applies are can could have has is may met must not should was were will"
)
_QUALIFIER = re.compile(r"(?i)[(\[]|(?:for|of|in|at|to|specific|common|unique|only|related)\b")
_BARE_QUALIFIER = re.compile(r"(?i)[-–—(]|for\b")
_EXAMPLES = re.compile(r"\b(?:e\.?g|i\.?e|such as|including)\b|,[^,]+,")
_SUBJECT = re.compile(r"(?i)(?:this|we|our|there)\b|the (?:study|trial|project|\w+ors) \w+s\b")
_USAGE_VERB = re.compile(
    r"\b(?:appl(?:y|ies|ying)|us(?:es?|ing)|employs?|follows?|sets?|defines?|adopts?|involves?"
    r"|requires?|checks?)(?: [\w-]+){0,2} \Z"
)
_LISTED_COHORTS = re.compile(r"(?i)[-–—,].{0,90}\b(?:cohort|arm|group|phase|patient)s?(?: only)?")
_PARTICIPLE = re.compile(r"not\b|(?!aged)[a-z]+ed\b")
_LINKING_VERB = re.compile(r"(?:(?:will|shall) (?:be|include)|includes?|included|are|were)\b ?")
_REQUIREMENT = re.compile(
    r"[<>≤≥%]|\b(?:with|without|who|must|within|age[ds]?|over|under|if|unless|except"
    r"|(?:wo)?men|(?:fe)?males?|(?:hour|day|week|month|year)s)\b",
    re.IGNORECASE,
)
_EXCLUSION_CUE = re.compile(
    r"\b(?:exclude[ds]?|exclusion(?:ary|s)?|ineligible|(?:not|cannot) (?:be )?(?:considered )?"
    r"(?:able to )?(?:eligible|included|enrolled|entered|participate|take part))\b"
)
_INCLUSION_CUE = re.compile(
    r"\b(?:eligible|(?:be|are) included|enrolled|inclusion|participate|take part)\b"
)
_OPEN_ENDED = re.compile(r"\b(?:following|follows|below)\b|\b(?:if|who|they|you|when)$")
_NEGATION = re.compile(
    build_word_pattern(negation.PARTICLES, negation.QUANTIFIERS, negation.EXCEPTIONS)
)
_STRIP_CHARACTERS = " -–—:;,.*_#=\"'"


def parse_heading(text: str) -> Heading | None:
    """Parse `text`, a line without its list marker. Return None if it is not a heading."""
    if not any(map(text[:_MAX_HEADING_LENGTH].lower().__contains__, _KEYWORDS)):
        return None
    return _parse_heading_cached(text) if len(text) <= _MAX_HEADING_LENGTH else _parse_heading(text)


def _parse_heading(text: str) -> Heading | None:
    if topic := _NCI.match(text):
        return Heading(HeadingKind.NCI, UNKNOWN, text[topic.end() :].lstrip(": "))
    if neutral := _NEUTRAL.match(text):
        return Heading(HeadingKind.NEUTRAL, UNKNOWN, text[neutral.end() :].lstrip())
    head, colon, rest = text.replace("：", ":", 1).partition(":")
    rest = rest.strip() if rest.strip(_STRIP_CHARACTERS) else ""
    if rest and COHORT.fullmatch(head.strip()):
        inner, colon, rest = rest.partition(":")  # "Cohort A: Inclusion criteria"
        return _parse_title(f"{head} - {inner}", colon, rest.strip())
    return _parse_title(head, colon, rest) or _parse_sentence(head, colon, rest)


# Most trials use the same few headings.
_parse_heading_cached = lru_cache(maxsize=1024)(_parse_heading)


def is_boilerplate(text: str) -> bool:
    """Return whether `text` has only words that introduce a list, and so states no requirement."""
    return len(text) <= _MAX_HEADING_LENGTH and BOILERPLATE.issuperset(split_words(text))


def _is_cohort_boilerplate(text: str) -> bool:
    return is_boilerplate(COHORT.sub("", text))


def _parse_title(head: str, colon: str, rest: str) -> Heading | None:
    title = _TITLE.search(head, 0, _MAX_HEADING_LENGTH)
    if not title:
        return None
    before, after = head[: title.start()], head[title.end() :].strip()
    is_plain = _is_cohort_boilerplate(before + " " + after)
    if not _can_precede_title(before) or not (is_plain or colon or _is_title_like(head, before)):
        return None
    if not title["criteria"] and "crit" not in title[0].lower():
        is_qualified = not split_words(after) or _BARE_QUALIFIER.match(after) or COHORT.match(after)
        is_announced = is_plain or colon or head.isupper() or after.startswith(("- ", "– "))
        if not (is_qualified and is_announced):
            return None  # "Inclusion body myositis", "Exclusion of other causes:"
    suffix = _extract_title_suffix(after, colon)
    if suffix is None:
        return None
    has_requirement = _REQUIREMENT.search(before)
    cohort = extract_cohort_name("" if has_requirement else before, "" if suffix else after)
    if cohort == "" and COHORT.fullmatch(rest.rstrip(":")):
        cohort, rest = rest.rstrip(":"), ""  # "Inclusion criteria: Part 1"
    if has_requirement:
        suffix = f"{before.strip(_STRIP_CHARACTERS)} {suffix}".strip().rstrip(":") + ":"
    named_section = INCLUSION if re.match(r"(?i)(?:in?)?inc", title["first"]) else EXCLUSION
    section = UNKNOWN if title["second"] else named_section
    is_certain = bool(colon) or is_plain
    return Heading(HeadingKind.TITLE, section, f"{suffix} {rest}".strip(), is_certain, cohort)


def _can_precede_title(before: str) -> bool:
    words = split_words(COHORT.sub("cohort", before))
    starts_sentence = _SUBJECT.match(before) or _USAGE_VERB.search(before)
    if (starts_sentence and not _is_cohort_boilerplate(before)) or len(
        words
    ) > _MAX_QUALIFIER_WORDS:
        return False
    if before.rstrip().endswith(("-", "–", "—", ")")):
        return True
    if words[-1:] == ["the"] and len(words) > 1:
        return False
    return _MENTION_WORDS.isdisjoint(words) or (before.isupper() and "with" in words)


def _is_title_like(head: str, before: str) -> bool:
    """Return whether a line without a colon is a title rather than a statement."""
    if before.lower() in ("", "the ", "key ", "main ", "major ", "additional "):
        return True
    has_examples = _EXAMPLES.search(COHORT.sub("", head))
    is_statement = head[0].islower() or head.endswith((".", ";", ",")) or has_examples
    return not is_statement and before.count("(") == before.count(")")


def _extract_title_suffix(after: str, colon: str) -> str | None:
    """Return the text to keep between a title's keyword and its colon; None if not a title."""
    words = split_words(after)
    has_verb = not _VERBS.isdisjoint(words)
    introduces_list = colon or not has_verb or words[-1] == "follows"
    if not words or (introduces_list and _is_cohort_boilerplate(after)):
        return ""
    if verb := _LINKING_VERB.match(after):
        statement = after[verb.end() :]
        is_remark = is_boilerplate(statement) or _PARTICIPLE.match(statement)
        return None if is_remark else statement + colon  # "... are assessed at each visit"
    if _QUALIFIER.match(after.lstrip("-–— ")) or COHORT.search(after[:40]) or colon:
        if has_verb and not colon and after[0].isalpha():
            return None  # "Inclusion criteria of the parent study are met"
        is_requirement = _REQUIREMENT.search(after) or _EXAMPLES.search(COHORT.sub("", after))
        if is_requirement or len(split_words(COHORT.sub("", after))) > _MAX_QUALIFIER_WORDS:
            return after.lstrip(_STRIP_CHARACTERS) + ":"
        return ""
    if _LISTED_COHORTS.fullmatch(after):
        return ""
    if after[0].islower() or after[0] == ",":
        return None
    return after.lstrip(" .;")  # a criterion that follows without a colon


def _parse_sentence(head: str, colon: str, rest: str) -> Heading | None:
    sentence = head.lower().strip(_STRIP_CHARACTERS)
    if len(head) > _MAX_HEADING_LENGTH or not (colon or _OPEN_ENDED.search(sentence)):
        return None
    cue = _EXCLUSION_CUE.search(sentence) or _INCLUSION_CUE.search(sentence)
    if not cue or sentence in ("eligible", "enrolled"):
        return None
    remainder = _EXCLUSION_CUE.sub("", sentence).replace("not limited", "")
    if "following exclusion criteri" in sentence:
        remainder = ""  # the list is of exclusions, whether one must "meet none" or "not meet any"
    section = EXCLUSION if cue.re is _EXCLUSION_CUE else INCLUSION
    if _NEGATION.search(remainder) or (section == EXCLUSION and "inclusion criteri" in remainder):
        return None  # "are not excluded", "to be eligible, must not have"
    if _is_cohort_boilerplate(sentence):
        return Heading(HeadingKind.SENTENCE, section, rest, cohort=extract_cohort_mentions(head))
    if rest or not colon:
        return None
    if sentence.startswith("excluded "):
        return Heading(HeadingKind.SENTENCE, section, head.partition(" ")[2] + colon)
    return Heading(HeadingKind.REQUIREMENT, section, head + colon)

"""Whether a clause speaks of patients who do not have the topic."""

import re

from beacon.stance.clauses import Context
from beacon.stance.cues import PEOPLE, pattern, words

NEGATION = words(
    r"""(?<!or_)without \w+n't not?\b(?!_(?:limit only more less greater longer later earlier
    fewer exceed otherwise)) never cannot none neither absence lack(?:s|ing)? free_(?:of|from)
    (?:sero-?)?negativ(?:e|ity) non-?reactive rul(?:e|ed|ing)_out exclusion_of to_exclude denies
    na[iï]ve_(?:to|of|for) refrain abstain"""
)
_RESULT_AFTER = r"""(?:[-_)]*\b(?:\d status tests? testing serolog\w+ antibod\w+ antigen surface
    results? screen\w* infection virus that which must should has_to is are was were be been has
    have serum urine blood therapy treatment with_an?
    mutations?)\b)*[-_)]*(?:(?:sero-?)?negativ(?:e|ity) free na[iï]ve uninfected absent
    non-?reactive wild.?type ruled_out not_(?:present|detected))\b
    _test\b[^,]{0,80}\b(?:be|is|with_a)_negative"""
# "HER2-", but not "platinum- or taxane-based"
_MINUS = r"-(?=[_,/)]|$)(?!_*(?:or|and|positive|infect|related|associated|based|containing))"
# "HIV, hepatitis B and C negative"
_LIST_IS_NEGATIVE = r"""(?:(?:,?_and|,?_or|,|/)_?[\w§-]+(?:_[a-c])?){1,3}_(?:(?:serolog\w+ tests?
    must_be are)_)*(?:sero)?negative\b(?!_(?!by|at|on|within|prior|and)\w)"""
_NEGATION_AFTER = pattern(f"{_RESULT_AFTER} {_MINUS} {_LIST_IS_NEGATIVE}")
_ENDS_SCOPE = pattern(
    rf"""\b(?:but(?!_not_limit) however if provided although whereas and_(?:a_)?positive
    and_(?:must should ha(?:ve|s|ving) is are with who currently)
    (?:or|and)_{PEOPLE}_(?:with|who|has|have))\b ,_(?:with|who|(?:a_)?positive)\b"""
)
_STRAIGHT_BEFORE = pattern(
    r"""(?:[-_](?:an? any the of for be been have has having had known to currently current prior
    previous\w* history evidence documented confirmed diagnos\w+ with received meet\w* criteria
    test\w* serum urine treat\w+ on taking receiving yet started (?:co-?)?infected suffering
    from)\b)*[-_]?"""
)
_OF_ANOTHER_THING = pattern(r"[\w§]-$ \b(?:triple|node|receptor|er|pr|her2|gram|§)_$")
_DESCRIBES_A_NOUN = pattern(
    r"_(?:\w+_)?(?:amenable suitable eligible candidate respon controlled \w+ed_(?:by|to|on))"
)
_OPENING = 30  # characters
_REACH = 10  # words


def is_denied(context: Context, left: str, strict: bool) -> bool:
    """`strict` counts a negation only straight before the mention, as exclusions need."""
    after = bool(
        context.mention.is_opposite or _NEGATION_AFTER.match(context.right) or context.aside == "-"
    )
    start = max((ending.end() for ending in _ENDS_SCOPE.finditer(left)), default=0)
    negations = [
        negation
        for negation in NEGATION.finditer(left, start)
        if not (_is_result(negation) and _OF_ANOTHER_THING.search(left[: negation.start()]))
    ]
    if not negations:
        return after
    last = negations[-1]
    since = left[last.end() :]
    if _is_result(last) and len(since.split()) <= (6 if strict else 2 * _REACH):
        # "Without a negative test" denies it twice.
        between = left[negations[-2].end() : last.start()] if len(negations) > 1 else ","
        return not _STRAIGHT_BEFORE.fullmatch(between.rstrip())
    if _STRAIGHT_BEFORE.fullmatch(since):
        return not after
    if after or _DESCRIBES_A_NOUN.match(since):
        return after
    opens = negations[0].start() < _OPENING
    if strict:
        return last[0] in ("no", "neither") and last.start() == 0
    return opens or len(since.split()) <= _REACH or last[0] in ("no", "not", "without")


def _is_result(negation: re.Match[str]) -> bool:
    return "negativ" in negation[0] or "reactive" in negation[0]

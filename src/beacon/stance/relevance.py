"""Mentions that say nothing about a patient who has the topic."""

import re

from beacon.stance import cues
from beacon.stance.clauses import TOPIC, Context
from beacon.stance.cues import PEOPLE, any_of, pattern, words

_SOMEONE_ELSE = words(
    r"""(?<!-)donors? partners? spouses? wi(?:fe|ves) caregivers? carers? relatives? siblings?
    parents? household famil(?:y|ial)_(?:history|members?) contacts?_with close_contacts? maternal
    born_to whose_mothers? staff (?:sex|intercourse|sexually_active|relationship)_with"""
)
_ALSO_THE_PATIENT = pattern(
    rf"(?:personal|own|recipients?|{PEOPLE}),?_?(?:history_)?(?:or|and|and/or|/)_?(?:\w+_)?$"
)
_BACK_TO_PATIENT = pattern(
    rf"""\b(?:personal|recipients?|patients?|subjects?|participants?)\b
    (?:,|\bor|\band)_(?:(?:who current currently known is are has have be must not no {PEOPLE})_
    $)"""
)
_LIST_MOVES_ON = pattern(r"\b(?:personal|recipient|patient) .{20},_(?:or_)?(?:known|history)")
_SOMEONE_ELSE_AFTER = pattern(
    r"""[-_]*(?:positive_|negative_|infected_)?(?:sexual_|female_)?(?:donor partner spouse household
    contact) _in_(?:an?_|the_|their_)?(?:[\w-]+_){0,2}(?:donor partner relative family parent
    sibling)"""
)
_NOT_A_FACT = pattern(
    r"""\b(?:plan\w* inten[dt]\w* wish\w* desir\w+ try(?:ing)? attempt\w* seeking want\w*
    contemplat\w+ considering anticipat\w+ becom\w+ get(?:ting)? avoid\w* prevent\w* prophylaxis
    risks?(?:_factors?)? capable potential_(?:for|to) (?:in)?eligib\w+_for candidates?
    (?:un)?suitable amenable (?:un)?fit indication allerg\w+ hypersensitiv\w+ contraindicat\w+
    intoleran\w+ vaccinat\w+ vaccines? immuni[sz]\w+ equivalent causing_a future able_to considered
    counts?_as)(?:_(?:of to for on against an? the be becom\w+ get(?:ting)? fall receive undergo
    start developing acquiring contracting
    any treatment_with use take tolerate \w+ly (?<!ed_)or
    (?!actual|previous|active|\w+itive)\w+(?:al|ic|ous|ive))){0,5}_$
    \bwhile_(?:\w+_){0,2}(?:on|receiving|taking)_$"""
)
_ALSO_A_FACT = pattern(
    r"""\b(?:current(?:ly)? present known actual existing ongoing prior previous history is are
    be),?_?(?:or|and/or|/)_?$"""
)
_HYPOTHESIS = pattern(r"^should_(?:a|the|s?he|they)\b ^in_the_event \bsuspects?_(?:that_)?s?he\b")
_EXPLANATION = pattern(
    r"""\b(?:because(?!_of) (?:because_of|due_to)_(?:the_)?(?:pot|poss|risk|incr|unk|fact)
    since_(?:the|there|it|this|these) this_is_(?:due|to) appropriate_studies
    (?:effects?|safety)_(?:of|on|in)\b as_(?:it|these|this|they)_(?:may|can|is|are))"""
)
_NAMES_SOMETHING_ELSE = pattern(
    r"""[-_]*(?:vaccin\w+ immuni[sz]ation society association foundation federation clinics?
    cent(?:er|re)s? clinical_trials? education prevention prophylaxis risk questionnaire scale
    specialist equivalents? like plan(?:s|ned|ning) wish desire intention potential allerg\w+
    hypersensitivity sparing \w+ase_inhibitors? (?:is|are|will_be)_(?:defined unknown
    not_known))\b"""
)
_ACTS_AGAINST_IT = pattern(r"_(?:drug|agent|therap|treatment|medic|activity|regimen|nucleo)")
_ALLERGY_LIST = pattern(
    r"""\b(?:allerg hypersensitiv intoleran)\w+_(?:[\w-]+_){0,5}(?:to with
    following)_(?:(?:[\w-]+_){0,3}[\w§-]+(?:,_|,?_or_|,?_and_)){0,5}$"""
)
_DEFINES = words(r"non-?measurable not_(?:\w+_){0,2}(?:measurable|evaluable) stratif\w+")
_NOT_PAST = words(
    r"""concurrent\w* concomitant\w* simultaneous\w* planned during while_on scheduled will
    undergoing to_(?:receive|undergo|start)"""
)
_RESULT = pattern(
    r"""positiv negativ reactive abnormal \+ \b(?:known confirmed documented proven detect infect
    diagnos evidence)"""
)
_TEST_NOUN = any_of(r"tests? testing screening serolog\w+ (?:sero)?status imaging scans?")
_TEST_AFTER = pattern(
    rf"""[-_)]*(?:(?!(?:at on during by before prior per via or and as
    from)_)[\w§]+_)?{_TEST_NOUN}\b
    (?:_?(?:,|and|or)_?[\w§_]{{1,14}}_?){{1,3}}(?<!,)_(?:testing|serology)\b"""
)
_TEST_BEFORE = re.compile(rf"{cues.TEST.pattern} (?:for|of|to \w+(?: out)?) (?:[\w§]+,? ){{0,5}}$")


def is_beside_the_point(context: Context) -> bool:
    left, right = context.left, context.right
    if _NAMES_SOMETHING_ELSE.match(right) or _HYPOTHESIS.search(left):
        return True
    if left.endswith("anti-") and (_ACTS_AGAINST_IT.match(right) or context.name[-3:] == "ics"):
        return True
    host, bracket, _ = left.rpartition("(")
    if bracket and TOPIC in host:  # brackets that only restate or illustrate an earlier mention
        return True
    near = left[-70:]
    if (plan := _NOT_A_FACT.search(near)) and not _ALSO_A_FACT.search(near[: plan.start()]):
        return True
    if (reason := _EXPLANATION.search(left)) and not (
        cues.RULING.search(right) or cues.DEMAND.search(left + right[:12], reason.end())
    ):
        return True
    if any(map(_DEFINES.search, context.leads[:1])) and not cues.RULING.search(right):
        return True
    return _is_someone_else(context) or _is_about_testing(context)


def is_an_allergen(context: Context) -> bool:
    """As the second drug in "allergy to heparin or warfarin"."""
    return bool(_ALLERGY_LIST.search(context.left[-90:]))


def is_not_past(context: Context) -> bool:
    """For a topic such as "prior chemotherapy": whether this is about later treatment instead."""
    if re.search(
        r"(?<!or )(?<!and )\b(?:conc(?:urrent|omitant)|undergoing) (?:\w+ )?$", context.left
    ):
        return not context.right.startswith((" or pr", " within"))
    near = " ".join([context.left[-80:], context.name, context.right[:80], *context.leads])
    return bool(_NOT_PAST.search(near)) and not cues.PAST.search(near)


def names_a_test(context: Context) -> bool:
    if _TEST_AFTER.match(context.right):
        return True
    return bool(_TEST_BEFORE.search(context.left[-80:]))


def _is_about_testing(context: Context) -> bool:
    """A result is about the patient. That a test is, or is not, to be done is not."""
    if not names_a_test(context):
        return False
    left, right = context.left, context.right
    if cues.NOT_NEEDED.search(right[:80]) and not _RESULT.search(left[-40:]):
        return True
    if re.search(r"\bto (?:rule|exclude)|unknown|\bno $", left[-40:]):
        return True
    if "status" in right[:12] and (cues.RULING.search(right) or cues.EITHER_WAY.search(left)):
        return False
    return not _RESULT.search(
        left[-120:] + context.name + right[:120].partition(" unless ")[0] + context.aside
    )


def _is_someone_else(context: Context) -> bool:
    for lead in context.leads:
        other = _SOMEONE_ELSE.search(lead[-120:])
        if other and other[0] != "maternal" and not _BACK_TO_PATIENT.search(lead[-40:]):
            return True
    if _SOMEONE_ELSE_AFTER.match(context.right):
        return True
    others = list(_SOMEONE_ELSE.finditer(context.left))
    if not others or _ALSO_THE_PATIENT.search(context.left[: others[-1].start()]):
        return False
    since = context.left[others[-1].end() :]
    if others[-1][0] == "maternal":
        return not since.strip()
    if others[-1].start() < 12 or "history" in others[-1][0]:  # they are the subject of it all
        return since.count(",") <= 3 and not _LIST_MOVES_ON.search(since)
    return len(since.split()) <= 6 and not _BACK_TO_PATIENT.search(since)

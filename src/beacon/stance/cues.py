"""Words that carry a stance and that several modules read. None belongs to one topic.

Patterns here are lists: white space parts the alternatives, _ is a space, and § is the topic.
"""

import re


def any_of(alternatives: str) -> str:
    return f"(?:{'|'.join(alternatives.split()).replace('_', ' ')})"


def pattern(alternatives: str) -> re.Pattern[str]:
    return re.compile(any_of(alternatives))


def words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(alternatives)}\b")


PEOPLE = any_of(
    """patients? subjects? participants? individuals? persons? people those anyone wom[ae]n m[ae]n
    females? males? volunteers? child(?:ren)? adults? pts? candidates? cases mothers?"""
).replace(" ", "_")

_FOR_SOMETHING_ELSE = r"""(?!_(?:for|to)_(?!(?:\w+_)?(?:study trial protocol enrol particip inclu
    entry enter regist random cohort phase part arm th[ei] be_)))"""
# "Is acceptable" is a ruling. "An acceptable method" and "eligible for surgery" are not.
_NOT_BEFORE_A_NOUN = r"""(?!_(?!(?:if provided providing as so only when but and or for to in into
    on at after with within unless except regardless irrespective once even however because due
    since during prior before up per under whether while no patients)\b)[a-z§])"""
_ADMITTED = rf"""(?:eligible{_FOR_SOMETHING_ELSE} allowed allowable permitted permissible welcome
    (?<!an_)(?<!ly_)accept(?:able|ed)
    (?:(?<=are_)|(?<=be_)|(?<=not_))(?:included enrolled recruited registered entered
    admitted(?!_to)))\b{_NOT_BEFORE_A_NOUN}"""
_BARRED = rf"""excluded ineligible{_FOR_SOMETHING_ELSE} prohibited forbidden disallowed barred
    exclusionary disqualif\w+ (?:an|for)_exclusion (?:(?<=not_)|(?<=ly_))(?:exclusion exclude
    preclude)
    (?:ex|pre)cludes?_(?:the_|a_)?(?:from|patient|subject|participant)s?"""
_NOT = r"""(?:not|cannot|never|no_longer|\w+n't)(?:_(?:be been considered \w+ly as an? reason
    grounds constitute to)){0,3}_ non-?"""
_TAKE_PART = r"""(?:participate enroll? enter join take_part register go_on(?:to)?_(?:the_)?study
    be_(?:\w+ly_)?(?:enrolled included entered admitted registered recruited accepted
    randomi[sz]ed) be_considered(?=_for|_on|_if|$) (?<=may_)be_(?:used|given|continued))"""
RULING = re.compile(
    r"\b"
    + any_of(
        rf"""(?P<not>{_NOT})?\b(?:(?P<barred>{_BARRED})\b|{_ADMITTED})
        (?:may|can|could|will|must|should)(?P<maynot>_?not)?(?:_still|_also|_only)?_{_TAKE_PART}\b"""
    )
)
DEMAND = words(
    r"""must should shall cannot can_not may_not needs?_to ha(?:ve|s)_to will_(?:need|have|undergo)
    (?:is|are|be)_(?:required|mandatory) required(?=_*$|_(?:to|for|within|prior|at)\b) agrees?"""
)
STATEMENT = re.compile(rf"{RULING.pattern}|{DEMAND.pattern}|\b(?:is|are|need) not\b|\bnot required")
NOT_NEEDED = words(
    r"""(?:not|\w+n't)(?:_be)?_(?:required? needed necessary mandat\w+ need have_to
    a_requirement)\b(?!_(?:\w+_)?(?:treat|therap|steroid|cortico|medica|anti))
    need_not no_need optional"""
)
EITHER_WAY = pattern(
    r"""\b(?:with_(?:or|and|and/or)_without with/without regardless_of irrespective_of
    whether_or_not may_or_may_not presence_or_absence_of no_(?:limit|restriction)s?_(?:on|to|for)
    any_number_of)\b[^,;]{0,50}$"""
)
EXCEPTION = words(
    r"""except(?:ing|ions?)? excluding other_than apart_from aside_from besides unless save_for
    but_not(?!_limit|_\w+ing\b|_on\b) not_including with_the_exclusion_of
    does_not_(?:apply|include)"""
)
TEST = words(
    r"""test(?:s|ed|ing)? screen(?:ed|ing) serolog\w+ (?:sero)?status imaging scans? mri
    evaluat\w+ assess\w+"""
)

_UNIT = "(?:h|hours?|hrs?|days?|weeks?|wks?|months?|mos?|years?|yrs?|half.?lives)"
WINDOW = pattern(
    rf"""\b(?:within (?:in|during|over|for)_(?:the_)?(?:last past previous preceding
    prior))\b.{{0,30}}?\b{_UNIT}\b
    (?:\d|\b(?:one|two|three|four|five|six|twelve))[-_]?{_UNIT}(?:_or_(?:less|more))?_(?:prior
    before ago preceding of since from after)\b"""
)
WAITING = words(
    rf"""{_UNIT}\b.{{0,30}}\b(?:since|from|after|post|beyond|off|elapsed|between) recover(?:ed|y)
    wash.?out not?_(?:more|greater)_than up_to at_most maximum_of off(?=_(?:\w+_)?$)
    stable_(?:\w+_)?dos\w+"""
)
PAST = words(
    r"""prior previous\w* earlier past history received given had fail\w* progress\w+ refractory
    resistant relaps\w+ recurr\w+ after following since (?:pre)?treated completed? undergone
    underwent na[iï]ve within exposure lines? last recover\w+"""
)

"""The stance that one clause takes on the patients who have the topic."""

import re
from enum import Enum, auto

from beacon.stance import cues
from beacon.stance.clauses import TOPIC, Context
from beacon.stance.cues import PEOPLE, pattern, words
from beacon.stance.negation import NEGATION, is_denied
from beacon.stance.qualifiers import Limits, after_name, is_oblique, is_plain, own_item
from beacon.stance.relevance import (
    is_an_allergen,
    is_beside_the_point,
    is_not_past,
    names_a_test,
)
from beacon.stance.rulings import (
    Ruling,
    has_exception,
    inherited_ruling,
    last_exception,
    own_ruling,
    rule_bars,
)


class Stance(Enum):
    BARS_ALL = auto()
    BARS_SOME = auto()  # "untreated brain metastases"
    BARS_A_GROUP = auto()  # from one cohort or part of the trial
    ADMITS_SOME = auto()  # "eligible if treated", which is an exception to any bar
    ADMITS_ALL = auto()
    REQUIRES = auto()
    # The rest are read from less plain words, and yield to those above.
    PRESUMES_BARRED = auto()
    PRESUMES_REQUIRED = auto()
    PRESUMES_SOME = auto()  # "four weeks since chemotherapy"
    PRESUMES_ADMITTED = auto()  # "diabetes or hypertension" among the inclusion criteria
    IN_PASSING = auto()  # demanded, but far from the heart of its criterion
    UNKNOWN = auto()


_IN_ONE_GROUP = {
    Stance.BARS_ALL: Stance.BARS_A_GROUP,
    Stance.PRESUMES_BARRED: Stance.BARS_A_GROUP,
    Stance.ADMITS_ALL: Stance.ADMITS_SOME,
    Stance.REQUIRES: Stance.ADMITS_ALL,
    Stance.PRESUMES_REQUIRED: Stance.PRESUMES_ADMITTED,
    Stance.IN_PASSING: Stance.PRESUMES_ADMITTED,
}
_GROUP = pattern(
    r"""\b(?:cohort arm part phase group stratum module)s?[\x20\x5f](?:[a-h]\d? \d+[a-c]?
    i{1,3}[ab]?)\b(?!_(?:study|trial|clinical)) \b(?:expansion escalation control
    healthy)_(?:cohort group phase part only subjects volunteers controls) \bcontrols\b substudy"""
)
_EITHER_WAY_AFTER = pattern(
    r"""(?:[-_]*positive|\+)_(?:or|and)_(?:§[-_])?negative
    [-_]*negative_(?:or|and)_(?:§[-_])?positive
    _or_not(?:$|[,)]) [-_]*naive_or\b(?!_§)"""
)
_PROVISO = words(
    r"""if provided providing [as][so]_long_as only when once after unless except but following
    on_(?:the_)?condition discretion with_(?:\w+_){0,3}approval"""
)
_EMPTY_PROVISO = pattern(
    r"""\b(?:if|provided|as_long_as)_(?:that_)?(?:they_|all_|the_)*(?:otherwise
    meet_(?:all_|the_)*other other_(?:\w+_)?criteria)
    \bbut_(?:is_|are_)?not_(?:required|mandatory|limited)"""
)
_SETS_A_CASE = pattern(
    rf"""\b(?:if when in_(?:the_)?(?:case|presence|event|setting)_of
    (?:for|in)_(?:\w+_)?{PEOPLE}_(?:with|who|on|receiving))\b[^,]{{0,50}}$"""
)
_WITHOUT = pattern(rf"\b(?:in_the_absence_of {PEOPLE}_(?:without|with_no))\b[^,]{{0,30}}$")
_ELIGIBLE_IF = pattern(r"\b(?:eligible|participate|enrol\w*|included)\b.{0,25}\bif\b")
_SUBJECT = words(f"{PEOPLE}_(?:with|who|on|receiving|taking|known)")
_IS_CONFIRMED = pattern(
    r"""(?:is_|are_)?(?:required|mandatory)
    must_(?:be|have_been)_(?:\w+ly_)?(?:confirmed|documented|present|positive|proven)"""
)
_STATES_A_FACT = words(
    "(?<!who_)(?<!that_)(?<!which_)(?:(?:is|are|do|does)_not will can may (?:is|are)_considered)"
)
_UNDER_CONTROL = words("treated(?!_with) (?<!ly_)controlled asymptomatic resolved inactive")
_ALTERNATIVES = words(
    r"""(?:one|1|any|two|2|three|3)\b(?:_or_more)?(?:_[\w-]+){0,3}_(?:followings?|below|these)
    either"""
)
# "A or X" offers a choice. "Recurrent or metastatic X" and "during or after X" do not.
_OR_BEFORE = pattern(
    r"""(?<!§)(?<!§,)_(?:and/)?or_$ \b(?:such_as|e\.?g\b|for_example)
    (?<!ed|ic|nt|ve|al|ry|te|ld|le)(?<![§,i\d])_or_(?!(?:after following to during more
    less)_)[\w-]+_$"""
)
_OR_AFTER = pattern(
    r"""(?:,_[\w\x20-]{1,30}){0,5},?_?(?:and/)?\bor_(?!(?:[\w-]+_){0,3}§ more greater higher less
    older)"""
)
_IS_SHOWN = pattern(r"\b(?:confirm document diagnos proven must requir at_least measurable stage)")
_AT_MOST_A_GRADE = pattern(
    r"""(?:≤|<=?|=<|less_than(?:_or_equal_to)?|no_\w+_than)_?(?:\w+_)?grade
    grade_?(?:≤|<|=<|0|\w+_or_(?:less|lower))"""
)
_IS_OVER = pattern(r"\b(?:complet|discontinu|stop|last_dose|finish)")
_OPENS_WITH_NO = pattern(r"(?:[^,]{0,20},_|ha(?:s|ve)_)?(?:no|neither)\b")
_LACKS_IT = pattern(
    rf"""(?:\w+_)?(?:{PEOPLE}_)?(?:(?:who that are is do does did have has with
    women)_)*(?:(?:no|not|never|without|absence|lack|negative)_(?:[\w-]+_){{0,4}})?"""
)
_LIMIT = r"\b(?:i?uln|unl|upper_(?:normal|limit)|times_normal|mg/dl)\b"
_MOVES_A_LIMIT = pattern(
    rf"{_LIMIT}[^;]{{0,24}}\b(?:if|unless|for|in|when)\b(?:(?!_or_(?:known|history))[^,;]){{0,45}}$"
)
_DENIES_AGAIN = pattern(r"(?:,|and)_no(?:t?_|n)")
_CENTRAL = 14  # words before a mention that is still what its clause is about


class Reader:
    def __init__(self, implied: frozenset[str], is_past: bool) -> None:
        self._limits = Limits(implied)
        self._is_past = is_past
        self._is_passing = "within" not in implied

    def read(self, context: Context, section: str, denies_freely: bool) -> Stance | None:
        """`denies_freely` says that the section has several criteria that open with "No"."""
        if is_beside_the_point(context) or (self._is_past and is_not_past(context)):
            return None
        if self._is_passing and is_an_allergen(context):
            return None
        stance = self._read_clause(context, section, denies_freely)
        if stance in (Stance.BARS_ALL, Stance.PRESUMES_BARRED) and has_exception(context):
            return Stance.ADMITS_SOME
        around = " ".join([context.left, context.right[:80], context.aside, *context.leads])
        is_one_group = len(set(_GROUP.findall(around))) == 1
        return _IN_ONE_GROUP.get(stance, stance) if stance and is_one_group else stance

    def _read_clause(self, context: Context, section: str, denies_freely: bool) -> Stance | None:
        left, right = context.left, context.right
        if cues.EITHER_WAY.search(left[-80:]) or _EITHER_WAY_AFTER.match(right):
            return None if section == "exclusion" else Stance.ADMITS_ALL
        is_optional = cues.NOT_NEEDED.search(right[:40]) and not cues.RULING.search(right)
        if is_optional and section != "exclusion":
            return Stance.PRESUMES_ADMITTED

        if _MOVES_A_LIMIT.search(left[-120:]):  # "ALT over 3 x ULN, or 5 x ULN if liver metastases"
            return None if is_denied(context, left[-45:], strict=True) else Stance.PRESUMES_SOME

        exception = last_exception(left)
        rule, left = (
            (left[: exception.start()], left[exception.end() :]) if exception else ("", left)
        )
        ruling = own = own_ruling(left, right)
        if ruling is None and exception:
            ruling = Ruling.ADMITTED if rule_bars(rule, context, section) else Ruling.BARRED
        ruling = ruling or inherited_ruling(context, section)
        denied = is_denied(context, left, strict=ruling is not Ruling.DEMANDED)

        if ruling is Ruling.DEMANDED:
            if not denied:
                return self._demand(context, section, denies_freely)
            return None if _is_about_the_others(context) else self._bar(context)
        if ruling is Ruling.BARRED:
            if exception and not own and (exception[0] == "unless" or cues.WAITING.search(rule)):
                return None
            # Authors write "No X" under either heading, and nearly always mean to turn X away.
            misplaced = not own and (
                _OPENS_WITH_NO.match(left)
                or (left[:4] == "not " and (denies_freely or _DENIES_AGAIN.search(right)))
                or (context.mention.is_opposite and _DENIES_AGAIN.search(right))
            )
            if not denied or misplaced:
                return _less_sure(self._bar(context)) if denied or exception else self._bar(context)
            # "Patients without X" demands it. "Heart block without a pacemaker" does not.
            is_about_all = _LACKS_IT.fullmatch(context.left) and not (own and names_a_test(context))
            return Stance.PRESUMES_REQUIRED if is_about_all else None
        if denied:  # "No X allowed" bars, as does "excluded unless negative for X".
            if left.startswith("no ") or (exception and names_a_test(context)):
                return self._bar(context)
            # "Patients without X are eligible", unless that is an exception to another bar.
            stands_alone = own and section != "exclusion" and not (exception or context.earlier)
            return _less_sure(self._bar(context)) if stands_alone else None
        if exception and not own:
            return None if exception[0] == "unless" else self._exempt(context)
        return self._admission(context)

    def _bar(self, context: Context) -> Stance | None:
        if names_a_test(context) and not context.mention.is_narrower:
            return Stance.BARS_ALL  # what follows says when to test, or whom
        if context.mention.is_opposite:
            others = f"{context.left[-60:]} {context.right[:60]}"
            if TOPIC in others and " or " in f" {others}" and not NEGATION.search(others):
                return Stance.PRESUMES_SOME  # "non-smokers or light smokers"
            is_a_choice = context.leads and _ALTERNATIVES.search(context.leads[0])
            return Stance.BARS_SOME if is_a_choice else Stance.BARS_ALL
        if is_oblique(context.left):
            return Stance.PRESUMES_SOME if self._shows_past(context) else None
        if self._limits.narrows(context):
            return Stance.BARS_SOME
        if is_plain(context):
            return Stance.BARS_ALL
        is_remote = len(context.left.split()) > 4 and not self._shows_past(context)
        return None if is_remote else Stance.PRESUMES_BARRED

    def _shows_past(self, context: Context) -> bool:
        """True also for a topic that is not about the past."""
        around = [context.left, context.name, context.right, *context.leads]
        return not self._is_past or any(map(cues.PAST.search, around))

    def _exempt(self, context: Context) -> Stance | None:
        """The mention is an exception to a bar on something wider."""
        if is_oblique(context.left):
            return None
        return Stance.ADMITS_SOME if self._limits.narrows(context) else Stance.PRESUMES_ADMITTED

    def _admission(self, context: Context) -> Stance:
        if is_oblique(context.left) or _SETS_A_CASE.search(context.left):
            return Stance.PRESUMES_SOME
        rest = _EMPTY_PROVISO.sub("", f"{context.right} {context.aside}")
        has_proviso = _PROVISO.search(rest) or cues.DEMAND.search(rest + context.later[:120])
        return (
            Stance.ADMITS_SOME
            if has_proviso or self._limits.narrows(context)
            else Stance.ADMITS_ALL
        )

    def _demand(self, context: Context, section: str, denies_freely: bool) -> Stance | None:
        """A clause that says what a patient must have, and names the topic without denying it."""
        left, right, rest = context.left, context.right, after_name(context.right)
        if any(map(cues.WAITING.search, (left[-120:], *context.leads[:1]))):
            return Stance.PRESUMES_SOME
        if _AT_MOST_A_GRADE.search(f"{left[-25:]}{TOPIC}{right[:35]}"):
            return Stance.PRESUMES_SOME
        if _IS_OVER.search(left) and cues.WINDOW.search(right):
            return Stance.PRESUMES_SOME
        if _IS_CONFIRMED.match(rest):
            return Stance.PRESUMES_REQUIRED
        if cues.DEMAND.search(right) and not cues.DEMAND.search(left):
            is_subject = _SUBJECT.search(left) or re.match(rf"[\w -]{{0,12}}\b{PEOPLE}", right)
            return Stance.ADMITS_SOME if is_subject else Stance.PRESUMES_SOME
        if _SETS_A_CASE.search(left) and not _ELIGIBLE_IF.search(left):
            return Stance.PRESUMES_SOME
        if context.leads and TOPIC in context.leads[0]:
            return None  # the parent has said it
        if _STATES_A_FACT.search(right[:100]):
            return None
        if not self._shows_past(context):
            return None
        if section == "exclusion" or (_UNDER_CONTROL.search(own_item(left)) and not self._is_past):
            return Stance.PRESUMES_SOME
        is_short = (
            len((left + right).split()) <= 4
            and not context.leads
            and not context.mention.is_narrower
        )
        if (
            section == "unknown"
            and is_short
            and not (denies_freely or _IS_SHOWN.search(left + right))
        ):
            return Stance.UNKNOWN  # without a heading, "Pregnant women" may mean either
        if _is_one_of_several(context, rest):
            return Stance.PRESUMES_ADMITTED
        is_afterthought = context.earlier and not context.leads and len((left + right).split()) > 4
        if "(" in left or len(left.split()) > _CENTRAL or is_afterthought:
            return Stance.IN_PASSING
        is_sure = not context.earlier and is_plain(context)
        return Stance.REQUIRES if is_sure else Stance.PRESUMES_REQUIRED


def _less_sure(stance: Stance | None) -> Stance | None:
    return Stance.PRESUMES_BARRED if stance is Stance.BARS_ALL else stance


def _is_about_the_others(context: Context) -> bool:
    """A demand on those who lack the topic bars nobody: "ALT below 100 if no liver metastases"."""
    left = context.left
    case = _SETS_A_CASE.search(left) or _WITHOUT.search(left)
    if (
        case
        and case.start() > 0
        and re.search(r"\d", left[: case.start()])
        and not _ELIGIBLE_IF.search(left)
    ):
        return not cues.DEMAND.search(left, case.start()) and not names_a_test(context)
    is_subject = _WITHOUT.search(left) and not cues.DEMAND.search(left)
    return bool(is_subject and cues.DEMAND.search(context.right[:40]))


def _is_one_of_several(context: Context, rest: str) -> bool:
    if any(map(_ALTERNATIVES.search, (*context.leads[:1], context.left))):
        return True
    is_alternative = _OR_BEFORE.search(context.left[-60:]) or _OR_AFTER.match(rest)
    return bool(is_alternative or re.match(r"or\b", context.later))

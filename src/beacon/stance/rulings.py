"""What a clause, its parents and its exceptions say of the patients that it names."""

import re
from enum import Enum, auto

from beacon.stance import cues
from beacon.stance.clauses import TOPIC, Context
from beacon.stance.cues import PEOPLE, pattern, words
from beacon.stance.negation import NEGATION
from beacon.stance.qualifiers import shares_ending


class Ruling(Enum):
    BARRED = auto()
    ADMITTED = auto()
    DEMANDED = auto()


_NEW_STATEMENT = pattern(
    rf"\b(?:but(?!_not_limit) although and_{PEOPLE}_(?:with|who))\b \bto_be_$ \("
)
_INTRODUCES_A_DEMAND = pattern(rf"_(?:{PEOPLE}|only|when|as_long) .*\b(?:if|provided|must)\b")
_MAY = words(
    r"""(?<!who_)(?<!or_)(?<!that_)(?<!which_)(?<!they_)(?<!she_)(?:may can
    (?:allowed|permitted)_to)(?:_also|_still)?_(?:have be_on be_(?:receiv|tak)ing receive take use
    continue)"""
)
_ENDS_EXCEPTION = pattern(
    rf"""\) (?:,|,_or|,_and|_or_who)_(?:known any history active uncontrolled no are is
    {PEOPLE})\b"""
)
_REFERS_BACK = pattern(
    r"""^(?:however|but)\b ^(?:\w+_)?(?:are|is|may|allowed|eligible|permitted)\b
    \b(?:such these those treated stable controlled asymptomatic resolved cured undetectable)\b"""
)
_EXAMPLES = pattern(r"\( \w,?_(?:such_as|e\.?g|including)")
_LONG_WORD = re.compile(r"[a-z]{3,}")
_FAR = 12  # words


def own_ruling(left: str, right: str) -> Ruling | None:
    """From the clause's own verb, if it has one: "are eligible", "is excluded", "must"."""
    if after := cues.RULING.search(right):
        between = right[: after.start()]
        of_an_exception = cues.EXCEPTION.search(between) and not re.search(
            r", (?:are|is) $", between
        )
        is_far = len(between.split()) > _FAR and cues.DEMAND.search(left + between)
        if not (of_an_exception or is_far or _NEW_STATEMENT.search(between)):
            return _said_by(after)
    for before in reversed(list(cues.RULING.finditer(left))):
        if left.endswith("to be ", 0, before.start()):
            return Ruling.DEMANDED
        if _said_by(before) is Ruling.BARRED:
            return Ruling.BARRED
        is_demand = _INTRODUCES_A_DEMAND.match(left, before.end())
        return Ruling.DEMANDED if is_demand else Ruling.ADMITTED
    if cues.DEMAND.search(left):
        return Ruling.DEMANDED
    if _MAY.search(left[-80:]):
        return Ruling.ADMITTED
    demand = cues.DEMAND.search(right[:160])
    is_ours = demand and (
        not re.search(",| or if ", right[: demand.start() - 2]) or re.match(f"{PEOPLE} with", left)
    )
    return Ruling.DEMANDED if is_ours else None


def _said_by(ruling: re.Match[str]) -> Ruling:
    is_reversed = bool(ruling["not"] or ruling["maynot"])
    return Ruling.ADMITTED if bool(ruling["barred"]) == is_reversed else Ruling.BARRED


def inherited_ruling(context: Context, section: str) -> Ruling:
    """For an item without a verb: that of its nearest parent with one, or else of its section."""
    if section != "exclusion" and re.match(r"no[t ]", context.left):
        return Ruling.DEMANDED
    for position, lead in enumerate(context.leads):
        outer = context._replace(leads=context.leads[position + 1 :])
        if (exception := last_exception(lead)) and len(lead) - exception.end() < 40:
            bars = rule_bars(lead[: exception.start()], outer, section)
            return Ruling.ADMITTED if bars else Ruling.BARRED
        if ruling := cues.RULING.search(lead):
            if _said_by(ruling) is Ruling.BARRED:
                return Ruling.BARRED
            is_demand = re.search(rf"\b(?:if|provided|must|to be)\b|eligible {PEOPLE}", lead)
            return Ruling.DEMANDED if is_demand else Ruling.ADMITTED
        if lead.startswith("exclu") or NEGATION.search(lead):
            return Ruling.BARRED
        if cues.DEMAND.search(lead):
            return Ruling.DEMANDED
    return Ruling.BARRED if section == "exclusion" else Ruling.DEMANDED


def rule_bars(rule: str, context: Context, section: str) -> bool:
    """Whether the words before "except" turn patients away."""
    if ruling := cues.RULING.search(rule):
        return _said_by(ruling) is Ruling.BARRED
    return bool(NEGATION.search(rule)) or inherited_ruling(context, section) is Ruling.BARRED


def last_exception(left: str) -> re.Match[str] | None:
    """The "except" that is still open at the end of the text."""
    found = list(cues.EXCEPTION.finditer(left))
    if not found or _ENDS_EXCEPTION.search(left, found[-1].end()):
        return None
    # In "causes other than A, such as B", B is one of the causes.
    since = left[found[-1].end() :]
    if found[-1][0] == "other than" and (
        _EXAMPLES.search(since) or len(since.split(",")[0].split()) > _FAR
    ):
        return None
    # Within a list, an exception ends with its item.
    is_in_list = left.count(",", 0, found[-1].start()) > 1 and found[-1][0] == "other than"
    return None if is_in_list and "," in since else found[-1]


def has_exception(context: Context) -> bool:
    """Whether the rest of the criterion lets some of the barred patients in after all."""
    right = context.right
    if cues.EXCEPTION.search(context.name):
        return True
    exception = cues.EXCEPTION.search(right)
    if exception and _is_ours(right[: exception.start()], right[exception.end() :]):
        return True
    if cues.EXCEPTION.match(context.aside) or _lets_in(context.aside):
        return _is_ours(right, context.aside)
    if "but " in right and _lets_in(right.partition("but ")[2]):
        return True
    later = context.later.partition(";")[0]
    if TOPIC in later or (context.left + right).count(",") > 1:
        return False
    if cues.EXCEPTION.match(later.removeprefix("the ").removeprefix("with the ")):
        return _is_ours(right, later)
    return _lets_in(later) and bool(_REFERS_BACK.search(later)) and _is_ours(right, later)


def _is_ours(between: str, exception: str) -> bool:
    """In "A or B, unless B is treated", the exception is B's alone."""
    if TOPIC in exception[:60]:
        return True
    neighbour = re.search(r"(?:,|\bor|\band|/) ?(.*)", between)
    if not neighbour or not neighbour[1].strip(" ,"):
        return True
    named = {word[:6] for word in _LONG_WORD.findall(neighbour[1])} - _COMMON
    repeated = named & {word[:6] for word in _LONG_WORD.findall(exception[:80])}
    return not repeated and shares_ending(between) and len(between.split()) <= 8


_COMMON = {
    "the",
    "and",
    "with",
    "for",
    "are",
    "patien",
    "subjec",
    "diseas",
    "treatm",
    "therap",
    "study",
}


def _lets_in(text: str) -> bool:
    ruling = cues.RULING.search(text)
    return bool(ruling and _said_by(ruling) is Ruling.ADMITTED) and not cues.TEST.search(text[:40])

"""Whether a clause speaks of all patients who have the topic, or only of some."""

import re

from beacon.stance import cues
from beacon.stance import qualifier_cues as lists
from beacon.stance.clauses import TOPIC, Context

_SHORT_ITEMS = re.compile(
    r"(?:, [\w§-]+){0,3}(?:,? ?(?:and/or|or|and|/) ?[\w§-]+(?: [a-c]\b)?(?: therapy)?){1,2} "
)
_LONGEST_ITEM = 5  # words


class Limits:
    """Reads the qualifiers of a mention. The topic's own words and implied ones do not count."""

    def __init__(self, implied: frozenset[str]) -> None:
        self._implied = implied

    def narrows(self, context: Context) -> bool:
        if context.mention.is_narrower or self._has_window(context):
            return True
        if lists.WIDENS_AFTER.search(f"{context.right[:60]} {context.aside}"):
            return False
        return (
            bool(qualifiers_before(context.left) - self._implied)
            or self._has_adjective(context.left)
            or self._narrows_after(context)
        )

    def _has_adjective(self, left: str) -> bool:
        """Any other word that picks out a kind, as in "myeloablative chemotherapy"."""
        adjective = lists.ADJECTIVE.search(left[-40:])
        if (
            not adjective
            or lists.QUALIFIER.match(adjective[1])
            or lists.IDLE_ADJECTIVE.fullmatch(adjective[1])
        ):
            return False
        # In "known or clinical X", the adjective is one of several ways to have it.
        other, *rest = lists.SEPARATOR.split(left[-60 : -len(adjective[0])])[-3:]
        is_one_way = rest and not rest[-1].strip() and lists.ONLY_MODIFIERS.fullmatch(other)
        return adjective[1] not in self._implied and not is_one_way

    def _narrows_after(self, context: Context) -> bool:
        if ruling := cues.RULING.search(context.right):
            if lists.ONLY_IF.match(context.right, ruling.end()):
                return True
            context = context._replace(right=context.right[: ruling.start()])
        rest = after_name(context.right)
        if lists.RESTRICTS_ASIDE.search(context.aside) and not cues.STATEMENT.search(context.aside):
            return True
        if lists.RESTRICTS_AFTER.match(rest):
            return True
        # "Diabetic retinopathy", but not "diabetic patients"
        if (
            context.name.endswith("ic")
            and rest == context.right.lstrip()
            and not lists.PLAIN_AFTER.match(rest)
        ):
            return True
        # "Chemotherapy or radiotherapy for metastatic disease"
        shared = _SHORT_ITEMS.match(rest)
        return bool(
            shared
            and not lists.OPENS_AN_ITEM.search(shared[0])
            and "within" not in self._implied
            and lists.RESTRICTS_AFTER.match(rest, shared.end())
        )

    def _has_window(self, context: Context) -> bool:
        if "within" in self._implied:
            return False
        if any(cues.WINDOW.search(lead) for lead in (*context.leads[:1], context.aside)):
            return True
        window = cues.WINDOW.search(context.left)
        if window and (
            window.start() < 12 or not lists.SEPARATOR.search(context.left, window.end())
        ):
            return True
        window = cues.WINDOW.search(context.right)
        return bool(window and shares_ending(context.right[: window.start()]))


def after_name(right: str) -> str:
    """What follows the whole noun phrase, as in "HIV-positive patients | on therapy"."""
    match = lists.SAME_THING.match(right)
    return right[match.end() :] if match else right


def shares_ending(between: str) -> bool:
    """Whether words at the end of a list also hold for the item that `between` follows."""
    items = lists.SEPARATOR.split(between)[2::2]
    return not any(
        len(item.split()) > _LONGEST_ITEM + 1 or lists.OPENS_AN_ITEM.search(item)
        for item in items
        if not item.startswith(("any ", "other"))
    )


def own_item(left: str) -> str:
    """The words before a mention, back to the start of its item in a list."""
    return lists.SEPARATOR.split(lists.STARTS_EXAMPLES.split(left[-160:])[-1])[-1]


def qualifiers_before(left: str) -> set[str]:
    near = lists.WIDENS.sub("any", left[-160:])
    *earlier, item = lists.SEPARATOR.split(lists.STARTS_EXAMPLES.split(near)[-1])
    words = item if len(item.split()) <= _LONGEST_ITEM else " ".join(item.split()[-_LONGEST_ITEM:])
    is_bare = not item.strip()
    while earlier:
        separator, before = earlier.pop(), earlier.pop()
        # "Untreated or symptomatic X" is one item, and "uncontrolled Y or X" shares its qualifier.
        is_shared = (
            is_bare
            and "," not in separator
            and not earlier
            and lists.SHARED_QUALIFIER.search(before)
        )
        if is_shared or lists.ONLY_MODIFIERS.fullmatch(before):
            words = f"{before}{separator}{words}"
        else:
            break
    return set(lists.QUALIFIER.findall(words.rpartition(TOPIC)[2] or words))


def is_plain(context: Context) -> bool:
    """Whether the mention stands among known words only, unlike "low pregnancy weight"."""
    return bool(
        lists.PLAIN_BEFORE.fullmatch(own_item(context.left))
        and lists.PLAIN_AFTER.match(after_name(context.right))
    )


def is_oblique(left: str) -> bool:
    """Whether the mention only describes another thing, as in "neuropathy due to diabetes"."""
    item = own_item(left)
    if item.endswith(("to exclude ", "to rule out ")):
        return False
    prepositions = list(lists.PREPOSITION.finditer(item))
    if not prepositions:
        return False
    end = prepositions[-1].end()
    return len(item[end:].split()) <= 3 and not lists.OWN_STATE.search(item[:end].lstrip())

"""A criterion as clauses, and the words around each mention of the topic."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from beacon.criteria import Criterion
from beacon.criteria.nci import SUB_LABEL
from beacon.stance import cues
from beacon.stance.cues import pattern
from beacon.stance.mentions import Mention
from beacon.stance.qualifier_cues import ADJECTIVE, PLAIN_BEFORE
from beacon.vocabulary.grammar import FUNCTION_WORDS

TOPIC = "§"  # stands for a mention in the text that the cues read
REACH = 500  # characters on each side, which keeps the time linear in a criterion's length
_MOST_LEADS = 3
_LONGEST_LABEL = 12
_TIDY = str.maketrans("[]（）；：，’–‐", "()();:,'--", TOPIC)
_BOUNDARY = re.compile(
    r"[();]|:(?!\d)"
    r"|\.(?= |$|[a-z]{4})(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\beg\.)(?<!\bie\.)(?<!\bvs\.)(?<!\bincl\.)"
    r"| (?:(?=however\b|note\b|but (?:patients|subjects|participants|those)\b)|[•o] (?=[a-z§]))"
)
_BRACKETED = re.compile(r" ?\([^()]*\)")
_ASIDE = re.compile(r"\(([^()]*(?:\([^()]*\)[^()]*)*)\)")
_BARS_A_LIST = pattern(
    r"""\b(?:No|None|[Mm]ust_not)\b(?:(?!except|unless)[^:;])*(?:following including
    limited_to)[\w\x20,]{0,20}(?=:)"""
)
_STANDS_ALONE = pattern(
    r""": \b(?i:not? must may negative positive allowed eligible required confirmed at_least
    since)\b"""
)
_LONGEST_LOST_LIST = 8
_LAST_WORD = re.compile(r" ([a-z]{4,}) $")
_LEADS_ON = re.compile(r"\b(?:following|follows|below|includ\w+|except\w*|unless|if|provided)\b")


class Clause(NamedTuple):
    text: str
    is_lead: bool  # it ends in a colon


class Context(NamedTuple):
    """All in lower case, with other mentions as TOPIC, and without asides in brackets."""

    mention: Mention
    name: str  # the mention's own words
    left: str
    right: str
    aside: str  # the brackets straight after the mention
    leads: Sequence[str]  # the parents of a nested item, nearest first
    earlier: str  # the clause before
    later: str  # the clauses after, up to the next that names the topic


def contexts(
    text: str, mentions: Sequence[Mention], leads: Sequence[str] = ()
) -> Iterator[Context]:
    edges = [0, *(edge for mention in mentions for edge in mention[:2]), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    for position, mention in enumerate(mentions):
        if _opens_an_item(pieces[position], text[mention.start : mention.start + 2]):
            pieces[position] = f"{pieces[position][:-1]}, "
    masked = TOPIC.join(piece.translate(_TIDY).lower() for piece in pieces)
    unread = iter(mentions)
    clauses = _clauses(masked)
    for position, clause in enumerate(clauses):
        is_label = clause.is_lead and len(clause.text) <= _LONGEST_LABEL
        for match in re.finditer(TOPIC, clause.text):
            mention = next(unread)
            name = text[mention.start : mention.end].lower()
            following = [later.text[:REACH] for later in clauses[position + 1 : position + 5]]
            left = _without_brackets(clause.text[max(match.start() - REACH, 0) : match.start()])
            right = clause.text[match.end() : match.end() + REACH]
            if clause.is_lead and following:
                if is_label and (TOPIC in following[0] or SUB_LABEL.fullmatch(left + name + right)):
                    continue
                is_value = TOPIC not in following[0] and not _LEADS_ON.search(right)
                if is_label or is_value:  # "HIV status: negative"
                    right = f"{right} {following.pop(0)}"
            earlier = clauses[position - 1].text[-REACH:] if position else ""
            context = Context(mention, name, left, right, "", leads, earlier, "; ".join(following))
            yield _with_brackets_read(context)
        if clause.is_lead and not (is_label and TOPIC in clause.text):
            leads = [_without_brackets(clause.text[-REACH:]), *leads][:_MOST_LEADS]


def _opens_an_item(before: str, opening: str) -> bool:
    """In a list that has lost its commas, only a capital shows: "severe gout Pregnancy"."""
    if not (opening.istitle() and opening[1:].islower()):
        return False
    last = _LAST_WORD.search(before[-30:])
    if not last or last[1] in FUNCTION_WORDS:
        return False
    return not (PLAIN_BEFORE.fullmatch(last[1]) or ADJECTIVE.search(f"{last[1]} "))


def lost_parent(criteria: Sequence[Criterion], position: int) -> list[str]:
    """For a bare item without a heading: the "No ... following:" whose list it continues."""
    section, text = criteria[position]
    if section != "unknown" or _STANDS_ALONE.search(text):
        return []
    for _, earlier in reversed(criteria[max(position - _LONGEST_LOST_LIST, 0) : position]):
        if parent := _BARS_A_LIST.search(earlier[:REACH]):
            return [parent[0].lower()]
        if _STANDS_ALONE.search(earlier):
            break
    return []


def _with_brackets_read(context: Context) -> Context:
    left, right = context.left, _without_brackets(context.right)
    if "(" in left:  # a whole statement in brackets stands by itself
        inner_left, inner_right = left.rpartition("(")[2], right.partition(")")[0]
        if cues.STATEMENT.search(inner_left + TOPIC + inner_right):
            return context._replace(
                left=inner_left, right=inner_right, leads=(), earlier=left, later=""
            )
    if aside := _ASIDE.search(context.right):
        between = context.right[: aside.start()]
        if len(between.split()) <= 4 and "," not in between:
            return context._replace(right=right, aside=aside[1])
    return context._replace(right=right)


def _without_brackets(text: str) -> str:
    return _BRACKETED.sub("", _BRACKETED.sub("", text)) if ")" in text else text


def _clauses(masked: str) -> list[Clause]:
    clauses = []
    start = depth = 0
    counts_depth = masked.count("(") == masked.count(")")
    for boundary in _BOUNDARY.finditer(masked):
        if boundary[0] in ("(", ")"):
            depth = max(0, depth + (1 if boundary[0] == "(" else -1)) if counts_depth else 0
        elif not depth:
            clauses.append(Clause(masked[start : boundary.start()].strip(" ,"), boundary[0] == ":"))
            start = boundary.end()
    clauses.append(Clause(masked[start:].strip(), False))
    return [clause for clause in clauses if clause.text]

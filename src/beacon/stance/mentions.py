"""Where a trial's criteria name a topic, also by an abbreviation that the trial defines."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from beacon.stance.cues import PEOPLE
from beacon.text.tokens import Tokens, get_index_keys
from beacon.vocabulary import Matcher
from beacon.vocabulary.entries import TopicTerm

_ABBREVIATION = re.compile(r" ?[(\[]([a-z]?[A-Z][\w-]{0,6}[A-Z\d])s?[)\]]")
_JOINS_TWO_NAMES = re.compile(r"[ /-]*|\)? ?[(\[]")
_DESCRIBES_PEOPLE = re.compile(rf"$|[,.;)]| (?:and|or|(?:\w+ )?{PEOPLE})\b", re.IGNORECASE)
_LABEL = re.compile(r"(?: \w+)?(?:[ ,]+[Tt]ype |\s*\()|[ ,]+[A-Z\d]\b")
_LEAVES_BRACKETS = re.compile(r"[\w-]+\)[ -]\w+")  # "(HIV) infection"
_DENIAL_INSIDE = re.compile(r"\b(?:negative|wild.?type)\b", re.IGNORECASE)


class Mention(NamedTuple):
    start: int
    end: int
    is_narrower: bool = False
    is_opposite: bool = False
    is_wider: bool = False


@lru_cache(1)  # every topic asks about the same trial in turn
def _keys(texts: tuple[str, ...]) -> tuple[set[str], list[set[str]]]:
    each = list(map(get_index_keys, texts))
    return set().union(*each), each


_tokens = lru_cache(64)(Tokens)


class MentionFinder:
    def __init__(self, topic: TopicTerm) -> None:
        self._topic = topic
        self._matcher = Matcher(topic.term)

    def find(self, texts: tuple[str, ...]) -> dict[int, list[Mention]]:
        """The mentions in each text that has any, by the text's position."""
        whole_trial, each = _keys(texts)
        found = {
            position: mentions
            for position in self._matcher.find_candidates(whole_trial, each)
            if (mentions := self._in_text(texts[position]))
        }
        if found:
            self._drop_other_meanings(texts, found)
            self._add_abbreviations(texts, found)
        return {at: _joined(texts[at], found[at]) for at in sorted(found) if found[at]}

    def _in_text(self, text: str) -> list[Mention]:
        tokens = _tokens(text)
        mentions = []
        for places, wording in self._matcher.find_matches(tokens):
            start, end = tokens.get_span(places)
            if wording in self._topic.negations:
                if _DESCRIBES_PEOPLE.match(text, end):
                    mentions.append(Mention(start, end, is_opposite=True))
                continue
            if wording in self._topic.wider:
                if not _LABEL.match(text, end):  # "viral hepatitis C" is not all viral hepatitis
                    mentions.append(Mention(start, end, is_wider=True))
                continue
            denies = bool(_DENIAL_INSIDE.search(text, start, end))
            is_opposite = wording in self._topic.opposites or (
                denies and not _DENIAL_INSIDE.search(self._topic.term.name)
            )
            mentions.append(Mention(start, end, wording in self._topic.narrower, is_opposite))
        # In "diabetes, type 1 or gestational diabetes", the first word names the whole.
        wholes = {mention.start for mention in mentions if not mention.is_narrower}
        return [
            mention
            for mention in mentions
            if not (mention.is_narrower and mention.start in wholes)
            or " or " not in text[mention.start : mention.end]
        ]

    def _add_abbreviations(self, texts: Sequence[str], found: dict[int, list[Mention]]) -> None:
        defined: dict[str, Mention] = {}
        for position, mentions in found.items():
            text = texts[position]
            for mention in mentions:
                match = _ABBREVIATION.match(text, mention.end)
                if match and _abbreviates(match[1], text[mention.start : mention.end]):
                    defined[match[1]] = mention
        # The matcher has found every use of an abbreviation that the vocabulary lists.
        defined = {
            short: mention
            for short, mention in defined.items()
            if not self._matcher.find_spans(short)
        }
        if defined:
            uses = re.compile(rf"\b({'|'.join(map(re.escape, defined))})s?\b")
            for position, text in enumerate(texts):
                for use in uses.finditer(text):
                    mention = defined[use[1]]._replace(start=use.start(), end=use.end())
                    found.setdefault(position, []).append(mention)

    def _drop_other_meanings(self, texts: Sequence[str], found: dict[int, list[Mention]]) -> None:
        """After "mitral stenosis (MS)", MS is not multiple sclerosis."""
        others = set()
        for position, mentions in found.items():
            text, ends = texts[position], {mention.end for mention in mentions}
            for start, end, *_ in mentions:
                short = text[start:end]
                if text[start - 2 : start] == " (" and start - 2 not in ends and len(short) < 5:
                    words = re.findall(r"\w+", text[max(start - 80, 0) : start])[-len(short) :]
                    if "".join(word[0] for word in words).upper() == short:
                        others.add(short)
        others.discard(self._topic.term.name.upper())
        for position, mentions in found.items() if others else ():
            mentions[:] = [m for m in mentions if texts[position][m.start : m.end] not in others]


def _abbreviates(short: str, name: str) -> bool:
    letters = iter(name.lower())
    starts_alike = short[0].lower() == name[0].lower()
    return starts_alike and all(letter in letters for letter in short.lower() if letter.isalpha())


def _joined(text: str, mentions: list[Mention]) -> list[Mention]:
    """One mention for "human immunodeficiency virus (HIV)". The longest name says what it is."""
    joined: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end, m.is_narrower, -m.is_opposite)):
        last = joined[-1] if joined else None
        if last and mention.end <= last.end:
            continue
        if last and _JOINS_TWO_NAMES.fullmatch(text[last.end : mention.start]):
            in_brackets = text[mention.start - 1] in "(["
            is_closed = in_brackets and text[mention.end : mention.end + 1] in (")", "]")
            if is_closed or not in_brackets or _LEAVES_BRACKETS.fullmatch(text, *mention[:2]):
                narrower = (last.is_narrower, mention.is_narrower)
                joined[-1] = Mention(
                    last.start,
                    mention.end + is_closed,
                    all(narrower) if text[mention.start - 1] == "/" else any(narrower),
                    last.is_opposite or mention.is_opposite,
                    last.is_wider and mention.is_wider,
                )
                continue
        joined.append(mention)
    return joined

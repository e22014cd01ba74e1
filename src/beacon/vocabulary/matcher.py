"""Match the synonyms of a term in any word form and order, and in coordinations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import islice
from operator import or_
from typing import NamedTuple

from beacon.text.tokens import WORD_CACHE_SIZE, Tokens, get_index_keys, stem_word
from beacon.vocabulary import grammar
from beacon.vocabulary.grammar import OTHER_HEADS, SEPARATORS, GapRules, is_descriptive, is_label
from beacon.vocabulary.synonyms import Phrase, Slot, parse_synonym


@dataclass(frozen=True)
class Term:
    """A self-contained definition of a disease or topic. Models store its fields by name.

    Attributes:
        name: The name as the user gave it.
        wordings: Its synonyms, in the syntax of `beacon.vocabulary.synonyms`.
        exceptions: Longer names that contain a synonym but mean something else.
        modifiers: Space-separated words that may appear inside a name.
    """

    name: str
    wordings: tuple[str, ...]
    exceptions: tuple[str, ...] = ()
    modifiers: str = ""


class Span(NamedTuple):
    """A half-open range of character offsets."""

    start: int
    end: int


class Match(NamedTuple):
    """The token indices of one match, and the synonym that matched."""

    indices: tuple[int, ...]
    synonym: str


class _IndexedPhrase(NamedTuple):
    bits: int
    phrase: Phrase
    synonym: str


class Matcher:
    """Finds the synonyms of `term` in text."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.gap_rules = GapRules(term.modifiers.split())
        # Each distinct slot has a bit, so one integer tells which phrases a text can match.
        self._bits: dict[Slot, int] = {}
        self._phrases = self._index_phrases(term.wordings)
        self._exceptions = self._index_phrases(term.exceptions)
        self._by_key: dict[str, int] = defaultdict(int)
        self._by_ending: dict[str, int] = defaultdict(int)
        for slot, bit in self._bits.items():
            for key in slot.stems | slot.capitals:
                self._by_key[key] |= bit
            for ending in slot.endings:
                self._by_ending[ending] |= bit
                self._by_ending[f"{ending}s"] |= bit
        self._keys = frozenset(self._by_key)
        self._get_candidate_phrases = lru_cache(4096)(self._filter_phrases)
        self._get_slot_mask = lru_cache(WORD_CACHE_SIZE)(self._compute_slot_mask)

    def __reduce__(self) -> tuple[type[Matcher], tuple[Term]]:
        return Matcher, (self.term,)  # its caches cannot be pickled

    def _index_phrases(self, synonyms: Sequence[str]) -> list[_IndexedPhrase]:
        indexed: dict[Phrase, _IndexedPhrase] = {}
        for synonym in synonyms:
            for phrase in parse_synonym(synonym):
                bits = {self._bits.setdefault(slot, 1 << len(self._bits)) for slot in phrase.slots}
                indexed.setdefault(phrase, _IndexedPhrase(sum(bits), phrase, synonym))
        return list(indexed.values())

    def _filter_phrases(self, mask: int) -> list[_IndexedPhrase]:
        return [phrase for phrase in self._phrases if phrase.bits & mask == phrase.bits]

    def _compute_slot_mask(self, word: str) -> int:
        bits = self._by_key.get(stem_word(word), 0) | self._by_key.get(word, 0)
        for ending, ending_bits in self._by_ending.items():
            if word.endswith(ending):
                bits |= ending_bits
        return bits

    def _select_keys(self, keys: set[str]) -> Set[str]:
        """Return the `keys` that may fill a slot. Only an ending requires testing each key."""
        return set(filter(self._get_slot_mask, keys)) if self._by_ending else self._keys & keys

    def may_match(self, keys: set[str]) -> bool:
        """Test the `get_index_keys` of a text, `keys`. False means that it cannot match."""
        get_mask = self._get_slot_mask if self._by_ending else self._by_key.__getitem__
        mask = reduce(or_, map(get_mask, self._select_keys(keys)), 0)
        return bool(self._get_candidate_phrases(mask))

    def find_candidates(self, all_keys: set[str], part_keys: Sequence[set[str]]) -> list[int]:
        """Return the indices of the texts that may match.

        Args:
            all_keys: The union of `part_keys`.
            part_keys: The index keys of each text.
        """
        if not self.may_match(all_keys):
            return []
        keys = self._select_keys(all_keys)
        return [
            i
            for i, part in enumerate(part_keys)
            if not keys.isdisjoint(part) and self.may_match(part)
        ]

    def find_spans(self, text: str) -> list[Span]:
        """Return the spans of `text` that name the term, in order, with overlaps merged."""
        if not self.may_match(get_index_keys(text)):
            return []
        tokens = Tokens(text)
        spans: list[Span] = []
        for start, end in sorted(tokens.get_span(m.indices) for m in self.find_matches(tokens)):
            if spans and start < spans[-1].end:
                spans[-1] = Span(spans[-1].start, max(end, spans[-1].end))
            else:
                spans.append(Span(start, end))
        return spans

    def find_matches(self, tokens: Tokens) -> list[Match]:
        """Return the matches in `tokens` that share no token with a match of an exception."""
        hits = [(i, bits) for i, bits in enumerate(map(self._get_slot_mask, tokens.words)) if bits]
        mask = reduce(or_, (bits for _, bits in hits), 0)
        phrases = self._get_candidate_phrases(mask)
        matches = [m for phrase in phrases for m in self._match_phrase(phrase, hits, tokens)]
        excluded = {
            index
            for phrase in (self._exceptions if matches else ())
            if phrase.bits & mask == phrase.bits
            for match in self._match_phrase(phrase, hits, tokens)
            for index in match.indices
        }
        return [m for m in matches if excluded.isdisjoint(m.indices)] if excluded else matches

    def _match_phrase(
        self, indexed: _IndexedPhrase, hits: list[tuple[int, int]], tokens: Tokens
    ) -> list[Match]:
        slot_hits = []
        for slot in indexed.phrase.slots:
            bit = self._bits[slot]
            indices = {index for index, bits in hits if bits & bit}
            if slot.capitals:
                indices = {index for index in indices if _matches_case(slot, tokens, index)}
            slot_hits.append(indices)
        if len(slot_hits) == 1:
            return [Match((index,), indexed.synonym) for index in slot_hits[0]]
        search = _PhraseSearch(indexed.phrase, slot_hits, tokens.words, self.gap_rules)
        return [Match(indices, indexed.synonym) for indices in search.iter_matches()]


def _matches_case(slot: Slot, tokens: Tokens, index: int) -> bool:
    word, text = tokens.words[index], tokens.text
    if slot.matches_any_case(word):
        return True
    if word not in slot.capitals:
        return False
    if len(tokens.words) == 1 or (word == "a" and text.islower()):
        return True
    is_upper_case_text = word == "all" and text.isupper() and text.count(" ") > 1
    return tokens.get_original(index).isupper() and not is_upper_case_text


class _PhraseSearch(NamedTuple):
    """A backtracking search. `slot_hits` has the token indices that match each slot."""

    phrase: Phrase
    slot_hits: list[set[int]]
    words: list[str]
    gap_rules: GapRules

    def iter_matches(self) -> Iterator[tuple[int, ...]]:
        for slot, indices in enumerate(self.slot_hits):
            for index in indices:
                if slot == 0 or not is_label(self.words[index]):
                    yield from islice(self._extend_match((index,), (slot,), ""), 1)

    def _extend_match(
        self, indices: tuple[int, ...], slots: tuple[int, ...], reordering: str
    ) -> Iterator[tuple[int, ...]]:
        """Yield the completions of a match whose tokens at `indices` fill `slots`.

        `reordering` is the last non-empty result of `_classify_step`, if any.
        """
        if len(slots) == len(self.slot_hits):
            if slots[-1] == len(slots) - 1 or self._has_valid_end(indices, reordering):
                yield indices
            return
        last = indices[-1]
        for index in range(last + 1, min(last + grammar.MAX_GAP + 2, len(self.words))):
            if self.words[index] in grammar.TERMINATORS:
                break
            for slot, hits in enumerate(self.slot_hits):
                if index in hits and slot not in slots:
                    step = self._classify_step(slots[-1], last, slot, index)
                    if step is not None:
                        yield from self._extend_match(
                            (*indices, index), (*slots, slot), step or reordering
                        )

    def _classify_step(self, last_slot: int, last: int, slot: int, index: int) -> str | None:
        """Return "" if in order, "linked" or "inverted" if reordered, or None if invalid."""
        gap = self.words[last + 1 : index]
        precedes_label = is_label(self.words[index])
        if slot == last_slot + 1:
            if slot in self.phrase.wildcard_indices and len(gap) <= grammar.MAX_WILDCARD_GAP:
                return ""
            if self.gap_rules.allows_in_order(gap, precedes_label):
                return ""
            # A long name is itself evidence: "acute minimally differentiated myeloid leukemia".
            if slot == 1 and len(self.slot_hits) > 2 and not precedes_label and is_descriptive(gap):
                return ""
        if self.phrase.wildcard_indices:
            return None  # a synonym with `...` matches only in order
        if (precedes_label and slot > 0) or (last_slot == 0 and is_label(self.words[last])):
            return None  # a label must be adjacent to the word that it labels
        if self.gap_rules.is_linking(gap):
            return "inverted" if any(word in SEPARATORS for word in gap) else "linked"
        if self.gap_rules.has_only_modifiers(gap):
            return "inverted" if slot < last_slot else ""
        return None

    def _has_valid_end(self, indices: tuple[int, ...], reordering: str) -> bool:
        if not reordering or is_label(self.words[indices[-1]]):
            return True
        following = "".join(self.words[indices[-1] + 1 : indices[-1] + 2]) or "."
        if following in OTHER_HEADS:
            return False
        if reordering == "linked":
            return True
        # An inverted name matches "failure, renal" but not "failure, renal cyst".
        is_in_list = following in SEPARATORS and self.words[indices[0] + 1] == ","
        before = self.words[indices[0] - 1] if is_in_list and indices[0] else "."
        return not (self.gap_rules.is_noun(following) or self.gap_rules.is_noun(before))

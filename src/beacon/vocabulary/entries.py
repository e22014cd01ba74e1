"""The vocabulary: the entries of the built-in and user files, and their look-up by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from beacon.errors import BeaconError
from beacon.text.tokens import Tokens, get_index_keys, list_words, stem_word
from beacon.vocabulary.files import ENTRY_KEYS, VocabularyFile
from beacon.vocabulary.grammar import is_content
from beacon.vocabulary.matcher import Matcher, Term
from beacon.vocabulary.synonyms import parse_synonym

BUILTIN_PATHS = sorted((Path(__file__).parent / "data").glob("*.yml"))
MAX_NAME_WORDS = 12


@dataclass
class Entry:
    """A disease or topic, merged from all files. `lists` is keyed by `ENTRY_KEYS`."""

    name: str
    is_topic: bool = False
    lists: dict[str, list[str]] = field(default_factory=lambda: {key: [] for key in ENTRY_KEYS})

    @property
    def names(self) -> list[str]:
        """The entry's name, followed by its exact synonyms."""
        return [self.name, *self.lists["names"]]


class TopicTerm(NamedTuple):
    """A topic's term, and how its synonyms relate to the topic.

    Attributes:
        term: All synonyms, including those in the sets below.
        narrower: Synonyms that describe only some patients with the topic.
        wider: Synonyms that describe a superset of them.
        opposites: Synonyms that describe patients without the topic.
        negations: Forms such as "non-diabetic", which are opposites where they describe people.
        implied: Qualifiers that do not narrow the topic.
    """

    term: Term
    narrower: frozenset[str]
    wider: frozenset[str]
    opposites: frozenset[str]
    negations: frozenset[str]
    implied: frozenset[str]


class Vocabulary:
    """Diseases and topics by name. Use `load_vocabulary` to create one.

    Every method that takes a name or a phrase raises `BeaconError` if it has more than
    `MAX_NAME_WORDS` words, or no searchable word.

    Attributes:
        entries: The entries by lower-case name.
        word_groups: For each stem, the words that may replace it.
    """

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.word_groups: dict[str, list[str]] = {}
        self._modifiers: list[str] = []

    def get_disease(self, name: str, synonyms: Sequence[str] = ()) -> Term:
        """Return the self-contained definition of a disease, which a model stores.

        Args:
            name: Any phrase. Its longest part that names an entry is expanded with the entry's
                synonyms.
            synonyms: Further phrases, expanded likewise.
        """
        patterns: list[str] = []
        exceptions: list[str] = []
        names = (name, *synonyms)
        for phrase in map(_validate_name, names):
            patterns.append(phrase)
            entry, before, after = self._find_longest_entry(phrase)
            if entry:
                patterns += _wrap_patterns(before, self._collect_patterns(entry, set()), after)
                exceptions += entry.lists["except"]
        # An exception that is requested by name, such as "portal hypertension", must match.
        kept = [e for e in exceptions if not any(map(self._build_matcher([e]).find_spans, names))]
        return self._build_term(name, patterns, kept)

    def get_topic(self, name: str) -> TopicTerm:
        """Return the term for `name`, extended by its entry's signs, opposites and wider terms."""
        term = self.get_disease(name)
        entry, before, after = self._find_longest_entry(_validate_name(name))
        entry = entry or Entry(name)

        def expand_in_context(patterns: list[str]) -> tuple[str, ...]:
            return self._expand_substitutes(_wrap_patterns(before, patterns, after))

        equivalent = (term.wordings[0], *expand_in_context(entry.names + entry.lists["signs"]))
        opposites = expand_in_context(entry.lists["opposites"])
        wider = expand_in_context(entry.lists["wider"])
        words = (word for text in equivalent if " " not in text for word in text.split("|"))
        negated = tuple(f"non{word}" for word in words if word.isalpha() and len(word) > 4)
        patterns = tuple(dict.fromkeys(equivalent + opposites + negated + wider + term.wordings))
        return TopicTerm(
            replace(term, wordings=patterns),
            frozenset(patterns).difference(equivalent, opposites, negated, wider),
            frozenset(wider),
            frozenset(opposites),
            frozenset(negated).difference(opposites),
            frozenset(entry.lists["implied"]),
        )

    def get_matcher(self, phrase: str) -> Matcher:
        """Return a matcher for the topic `phrase`, without its wider terms."""
        topic = self.get_topic(phrase)
        kept = (text for text in topic.term.wordings if text not in topic.wider)
        return Matcher(replace(topic.term, wordings=tuple(kept)))

    def list_synonyms(self, phrase: str) -> list[str]:
        """Return `phrase` and its synonyms as plain text, using each alternative at least once."""
        entry = self.find_entry(phrase)
        synonyms = [phrase]
        for pattern in self._collect_patterns(entry, set()) + entry.lists["signs"] if entry else []:
            parts = [part.split("|") for part in pattern.split() if part != "..."]
            for choice in range(max(map(len, parts))):
                synonyms.append(" ".join(part[choice % len(part)].lstrip("=") for part in parts))
        return [text for text in dict.fromkeys(synonyms) if "*" not in text]

    def find_entry(self, name: str) -> Entry | None:
        """Return the entry called `name`, in any word form or order, or None."""
        entry, before, after = self._find_longest_entry(_validate_name(name))
        return None if before or after else entry

    def _find_longest_entry(self, phrase: str) -> tuple[Entry | None, str, str]:
        """Return the entry with the longest name in `phrase`, and the text around that name."""
        if phrase.lower() in self.entries:
            return self.entries[phrase.lower()], "", ""
        tokens, keys = Tokens(phrase), get_index_keys(phrase)
        content = {index for index, word in enumerate(tokens.words) if is_content(word)}
        candidates = []
        for key, matcher in self._name_matchers.items():
            for indices, _ in matcher.find_matches(tokens) if matcher.may_match(keys) else ():
                skipped = content.intersection(range(indices[0], indices[-1])).difference(indices)
                # "Eye cancer" must not be expanded with the synonyms of every cancer.
                if not skipped and (key != "cancer" or len(indices) >= len(content)):
                    candidates.append((key, indices))
        if not candidates:
            return None, "", ""
        key, indices = max(candidates, key=lambda candidate: len(candidate[1]))
        start, end = tokens.get_span(indices)
        return self.entries[key], phrase[:start].strip(" -,("), phrase[end:].strip(" -,)")

    def _collect_patterns(self, entry: Entry, seen: set[str]) -> list[str]:
        seen.add(entry.name.lower())
        patterns = [*entry.names, *entry.lists["kinds"]]
        for name in map(str.lower, entry.lists["includes"]):
            if name not in seen:
                patterns += self._collect_patterns(self.entries[name], seen)
        return patterns

    def _build_matcher(self, patterns: Sequence[str]) -> Matcher:
        return Matcher(self._build_term("", patterns, []))

    def _build_term(self, name: str, patterns: Sequence[str], exceptions: Sequence[str]) -> Term:
        expand = self._expand_substitutes
        return Term(name, expand(patterns), expand(exceptions), " ".join(self._modifiers))

    def _expand_substitutes(self, patterns: Sequence[str]) -> tuple[str, ...]:
        """Add the substitutes of each word as alternatives, as in `kidney|renal`."""

        def expand_part(part: str) -> str:
            words = part.split("|")
            groups = (self.word_groups.get(stem_word(word.lower()), ()) for word in words)
            return "|".join(dict.fromkeys(chain(words, *groups)))

        return tuple(dict.fromkeys(" ".join(map(expand_part, text.split())) for text in patterns))

    @cached_property
    def _name_matchers(self) -> dict[str, Matcher]:
        return {key: self._build_matcher(entry.names) for key, entry in self.entries.items()}

    def add_file(self, file: VocabularyFile) -> None:
        """Add the words and entries of `file` to those of the same name."""
        for words, substitutes in file.word_groups:
            group = [*words, *(text.replace(" ", "-") for text in substitutes)]
            for word in words:
                self.word_groups.setdefault(stem_word(word.lower()), []).extend(group)
        self._modifiers += list_words(" ".join(file.modifiers))
        for name, is_topic, lists in file.entries:
            entry = self.entries.setdefault(name.lower(), Entry(name))
            entry.is_topic |= is_topic
            for key, patterns in lists:
                entry.lists[key] += patterns

    def check_includes(self, path: Path) -> None:
        """Raise `BeaconError`, naming the file `path`, if an entry includes an unknown entry."""
        for entry in self.entries.values():
            for name in entry.lists["includes"]:
                if name.lower() not in self.entries:
                    raise BeaconError(
                        f"{path}: {entry.name!r} includes {name!r}, which is not an entry. "
                        "List it under `kinds`, or add an entry of that name."
                    )


def load_vocabulary(extra_files: Sequence[Path] = ()) -> Vocabulary:
    """Return the built-in diseases and topics, merged with those of `extra_files`.

    Args:
        extra_files: YAML files. An entry extends an earlier one of the same name.

    Raises:
        BeaconError: If a file cannot be read or is invalid.
    """
    vocabulary = Vocabulary()
    for path in BUILTIN_PATHS:
        vocabulary.add_file(_read_builtin_file(path))
    for path in map(Path, extra_files):
        vocabulary.add_file(VocabularyFile(path))
        vocabulary.check_includes(path)
    return vocabulary


_read_builtin_file = cache(VocabularyFile)


def _wrap_patterns(before: str, patterns: list[str], after: str) -> list[str]:
    return [f"{before} {pattern} {after}" for pattern in patterns]


def _validate_name(name: str) -> str:
    """Return `name` without pattern operators, which have no meaning in user input."""
    name = " ".join(re.sub(r"[|*=]|\.{2,}", " ", name).split())
    if len(name.split()) > MAX_NAME_WORDS or len(list_words(name)) > 2 * MAX_NAME_WORDS:
        raise BeaconError(
            f"{name[:40]!r}... is too long. Give a name of at most {MAX_NAME_WORDS} words."
        )
    if not parse_synonym(name):
        raise BeaconError(f"{name!r} has no searchable word. Give a name such as 'asthma'.")
    return name

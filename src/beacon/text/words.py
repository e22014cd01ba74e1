"""Word lists, and the regular expressions built from them."""

import re
from collections.abc import Iterable

_WORD = re.compile(r"[^\W_]+")


def parse_word_set(words: str) -> frozenset[str]:
    """Return the set of the whitespace-separated `words`."""
    return frozenset(words.split())


def split_words(text: str) -> list[str]:
    """Return the alphanumeric runs of `text` in lower case."""
    return _WORD.findall(text.lower())


def build_alternation(*word_lists: Iterable[str]) -> str:
    """Return a non-capturing group that matches the longest literal of `word_lists`."""
    literals = sorted(set().union(*word_lists), key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, literals))})"


def build_word_pattern(*word_lists: Iterable[str]) -> str:
    """Return a pattern that matches any literal of `word_lists` between word boundaries."""
    return rf"\b{build_alternation(*word_lists)}\b"

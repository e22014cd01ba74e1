"""Tokenization and stemming, so that "asthmatics" matches "asthma"."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

WORD_CACHE_SIZE = 100_000
_LETTER = r"[^\W\d_\u3400-\u9fff]"
# "non" and "pre" join the next word, so "non-Hodgkin" never matches "Hodgkin". Letters and digits
# split, so "HER2" equals "HER-2". A Chinese character is a token. Hyphens and "'s" are skipped.
_TOKEN = re.compile(
    rf"((?:(?i:non|pre)[-‐‑– ]+)?{_LETTER}+|\d+|[\u3400-\u9fff]|[,;:/&|()\[\]<>=≤≥]|\.(?!\w))"
    r"(?:['’`´][sS]\b)?"
)
_PREFIX_SEPARATOR = re.compile(r"[-‐‑– ]+")
_PUNCTUATION_TO_SPACE = bytes(c if c > 127 or chr(c).isalnum() else 32 for c in range(256))
_NUMBERS = {
    word: str(number)
    for words in ("one two three four five six seven eight nine", "i ii iii iv")
    for number, word in enumerate(words.split(), 1)
}
_BRITISH_VOWEL = re.compile(
    r"(?<=[a-z])[ao](?=e[a-z]{2})|^o(?=e)|o(?=ea)|(?<=[a-z]{2}o)u(?=rs?$|ral$)"
)
_PLURAL = re.compile(r"(?<=...)(?<![siu])s$")
_SUFFIX = re.compile(
    r"(?<=...it)(?:is|ic)$"
    r"|(?<=...[aeoyp])(?:sis|se|sy|sie|tic|te|ted|ting|tion|tory)$"
    r"|(?<=oid)ism$"
    r"|(?<=....)(?:ation|ion|ive|ivity|ity|itie|ical|ic|ial|al|ian|ia|ous|us|um"
    r"|ment|ing|ed|ie|y)$"
)
_RESIDUAL_SUFFIX = re.compile(r"(?<=...[ae]n)(?:ce?|t)$|(?<=....)[aei]$")


class Tokens:
    """The words and punctuation of `text`, with their character offsets.

    Attributes:
        text: The original text.
        words: The tokens in lower case, without accents, and with small numbers as digits.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._matches = list(_TOKEN.finditer(text))
        self.words = [_normalize_word(match[1]) for match in self._matches]

    def get_span(self, indices: Sequence[int]) -> tuple[int, int]:
        """Return the start and end offsets that cover the tokens at the ascending `indices`."""
        return self._matches[indices[0]].start(), self._matches[indices[-1]].end()

    def get_original(self, index: int) -> str:
        """Return the token at `index` before normalization."""
        return self._matches[index][1]


def list_tokens(text: str) -> list[tuple[str, int, int]]:
    """Return each normalized token of `text` with its start and end offsets."""
    return [(_normalize_word(match[1]), *match.span()) for match in _TOKEN.finditer(text)]


def list_words(text: str) -> list[str]:
    """Return the normalized tokens of `text`."""
    return [_normalize_word(word) for word in _TOKEN.findall(text)]


def get_index_keys(text: str) -> set[str]:
    """Return a superset of the words of `text` and their stems, faster than `list_words`."""
    cleaned = text if text.isascii() else " ".join(re.findall(r"[^\W_]+", text))
    chunks = cleaned.lower().encode().translate(_PUNCTUATION_TO_SPACE).split()
    keys = set(chain.from_iterable(map(_get_chunk_keys, chunks)))
    if "non" in keys or "pre" in keys:
        keys.update(map(stem_word, list_words(text)))
    return keys


@lru_cache(WORD_CACHE_SIZE)
def _get_chunk_keys(chunk: bytes) -> tuple[str, ...]:
    words = list_words(chunk.decode())
    return tuple({*words, *map(stem_word, words)})


@lru_cache(WORD_CACHE_SIZE)
def _normalize_word(word: str) -> str:
    word = _PREFIX_SEPARATOR.sub("", word.lower())
    if not word.isascii() and word.isalpha():
        word = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word)))
    return _NUMBERS.get(word, word)


@lru_cache(WORD_CACHE_SIZE)
def stem_word(word: str) -> str:
    """Return the stem of the normalized `word`.

    General-purpose stemmers do not conflate "cirrhosis" with "cirrhotic", or "anaemia" with
    "anemic".
    """
    word = _PLURAL.sub("", _BRITISH_VOWEL.sub("", word).replace("iz", "is"))
    return _RESIDUAL_SUFFIX.sub("", _SUFFIX.sub("", word, count=1))

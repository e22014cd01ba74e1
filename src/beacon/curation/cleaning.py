"""Text cleaning and script detection for the category models."""

import re

from beacon.config.parameters import Cleaning
from beacon.criteria.chinese import HAN
from beacon.criteria.marks import split_marker
from beacon.text.normalization import normalize_text

# Numbers, units and abbreviations ("BMI > 30") belong to no script: every member accepts them.
LATIN_WORD = re.compile(r"[A-Za-z][a-z]{2}(?<!mmo)(?<!mol)(?<!min)|[A-Z]{6}")
OTHER_WORD = re.compile(r"[^\W\d_\x00-\u024f]{3}")
LEADING_NOISE = " \t\u3000?？,，"  # an export writes a bullet that it cannot encode as "?"
BARE_NUMBER = re.compile(
    r"^\d{1,2}(?:\.\d{1,2}){0,2}\.?(?: ?[.:,])? ?(?=[\u3400-\u9fff])"
    r"(?![岁周月天日个例次级期型小分度至到或及和以种项支枚颗倍点秒毫公厘千万条号]|年(?![龄纪满]))"
)
PUNCTUATION = re.compile(r"[^\w\s<>=+%./-]|(?<!\d)\.|\.(?!\d)")


def clean_text(text: str, settings: Cleaning) -> str:
    """Return `text` normalized, without its list marker and trailing punctuation.

    `settings` optionally removes all punctuation and stop words, and limits the length. If cleaning
    would leave nothing, the normalized text is returned.
    """
    normalized = normalize_text(split_marker(text.lstrip(LEADING_NOISE))[1]) or normalize_text(text)
    cleaned = BARE_NUMBER.sub("", split_marker(normalized)[1]).rstrip(" ;.,。、")
    if settings.drop_punctuation:
        cleaned = PUNCTUATION.sub(" ", cleaned)
    for word in settings.stop_words:
        boundary = "" if HAN.search(word) else r"\b"
        cleaned = re.sub(f"{boundary}{re.escape(word)}{boundary}", "", cleaned, flags=re.IGNORECASE)
    return (" ".join(cleaned.split()) or normalized)[: settings.max_characters]


def detect_script(text: str) -> str | None:
    """Return the script of `text`: "han", "other", "latin", or None if it has no word."""
    if HAN.search(text):
        return "han"
    if OTHER_WORD.search(text):
        return "other"
    return "latin" if LATIN_WORD.search(text) else None

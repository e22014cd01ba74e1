"""The disease rule of format 1 models.

They were trained with it, so its behaviour must never change. It therefore shares no word list or
tokenizer with `beacon.text`.
"""

import re
from collections.abc import Sequence

CANCER = r"(?:cancer|(?:adeno)?carcinoma|neoplasm|neoplasia|tumou?r|malignanc(?:y|ie))s?"
QUALIFIER = (
    r"(?:ductal|lobular|invasive|inflammatory|infiltrating|metastatic|malignant|primary"
    r"|female|male|left|right|squamous|(?:non )?small|cell)"
)
OTHER_SITE = (
    r"(?:and|or|ovarian|prostate|lung|colon|colorectal|cervical|gastric|endometrial|pancreatic"
    r"|gyna?ecologic(?:al)?|breast|bladder|renal)"
)
# Words after which a site is not that of a cancer: "cancer, breast feeding".
OTHER_USE = r"(?! (?:feed|fed|milk|reconstruct|implant|augment|pump|prosthes))"
NEGATION = re.compile(r"\b(?:non|not|benign|except|excluding|other than) $")
BREAST_SYNONYMS = (
    "dcis",
    "tnbc",
    "ductal carcinoma in situ",
    "lobular carcinoma",
    "carcinoma intraductal noninfiltrating",
)


def _normalize_words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class Format1Rule:
    """Tests whether a text names the disease `name` or one of its `synonyms`."""

    def __init__(self, name: str, synonyms: Sequence[str] = ()) -> None:
        phrases = [_normalize_words(phrase) for phrase in (name, *synonyms)]
        if re.fullmatch(f"breast {CANCER}", phrases[0]):
            phrases += ["mammary cancer", *BREAST_SYNONYMS]
        phrases = [phrase for phrase in phrases if phrase]
        self._keywords = {max(_extract_site(phrase).split(), key=len) for phrase in phrases}
        self._pattern = re.compile(rf"\b(?:{'|'.join(map(_build_phrase_pattern, phrases))})\b")

    def matches(self, text: str) -> bool:
        """Return whether `text`, a statement or conditions joined by `|`, names the disease."""
        return any(map(self._matches_condition, text.split("|")))

    def _matches_condition(self, text: str) -> bool:
        lowered = text.lower()
        if not any(keyword in lowered for keyword in self._keywords):  # a fast prefilter
            return False
        words = _normalize_words(lowered)
        return any(
            not NEGATION.search(words, max(0, match.start() - 12), match.start())
            for match in self._pattern.finditer(words)
        )


def _extract_site(phrase: str) -> str:
    return re.sub(f" {CANCER}$", "", phrase)


def _build_phrase_pattern(phrase: str) -> str:
    site = _extract_site(phrase)
    if site == phrase or site.split()[-1] in ("lobular", "ductal"):
        # The registry inverts names: "Diabetes Mellitus, Type 2" is "type 2 diabetes".
        words = phrase.split()
        inverted = [
            rf"{' '.join(words[cut:])}(?: \w+)? {' '.join(words[:cut])}"
            for cut in range(1, len(words))
        ]
        return "|".join([f"{phrase}s?", *inverted])
    return (
        rf"{site}(?: {QUALIFIER}| {OTHER_SITE}){{0,6}} ?{CANCER}"
        rf"|{CANCER}(?: in situ)?(?: of| in)?(?: the)?(?: {QUALIFIER}){{0,2}} {site}s?{OTHER_USE}"
    )

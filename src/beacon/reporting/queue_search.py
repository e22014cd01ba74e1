"""The vocabulary as data for the offline queue, whose search runs in the browser."""

import re
from collections.abc import Iterable
from typing import Any

from beacon.text.tokens import list_tokens, stem_word
from beacon.vocabulary import load_vocabulary
from beacon.vocabulary.grammar import FUNCTION_WORDS
from beacon.vocabulary.synonyms import Slot, parse_synonym

NEGATIONS = {"no", "not", "without"}


def build_search_data(chunks: Iterable[str]) -> dict[str, Any]:
    """Build the data that `queue_search.js` searches with.

    Args:
        chunks: The page's texts, split at whitespace.

    Returns:
        `entries` (the names and synonyms of each vocabulary entry, as phrases), `slots`, `groups`
        (equivalent stems), `stems` (by word) and `stop_words`. A phrase is a list of indices into
        `slots`. A slot lists the alternatives for one word: a stem, `^` and an uppercase word, or
        `*` and a suffix.
    """
    vocabulary = load_vocabulary()
    slots: dict[Slot, int] = {}
    spellings = set(chunks)

    def encode_phrases(synonyms: Iterable[str]) -> list[list[int]]:
        spellings.update(synonyms := list(synonyms))
        distinct = dict.fromkeys(p.slots for synonym in synonyms for p in parse_synonym(synonym))
        return [[slots.setdefault(slot, len(slots)) for slot in phrase] for phrase in distinct]

    entries = [
        {
            "name": entry.name,
            "names": encode_phrases(entry.names),
            "synonyms": encode_phrases(vocabulary.get_matcher(entry.name).term.wordings),
        }
        for entry in vocabulary.entries.values()
    ]
    groups = {
        key: [w for w in words if w.isalnum()] for key, words in vocabulary.word_groups.items()
    }
    spellings.update(*groups.values())
    stems = {
        re.sub(r"['’`´]s$|[\W_]", "", chunk[start:end].lower()): stem_word(word)
        for chunk in spellings
        for word, start, end in list_tokens(chunk)
        if word.isalnum()
    }
    return {
        "entries": entries,
        "slots": [
            sorted([*s.stems, *(f"^{w}" for w in s.capitals), *(f"*{w}" for w in s.endings)])
            for s in slots
        ],
        "groups": [
            (key, sorted({stem_word(w.lower()) for w in words})) for key, words in groups.items()
        ],
        "stems": sorted((word, stem) for word, stem in stems.items() if word != stem),
        "stop_words": sorted(FUNCTION_WORDS - NEGATIONS),
    }

"""English negation cues by word class, in lower case.

No single list suits every rule: "nor" signals a negated sentence, but does not negate the next
word. Each rule combines the classes that it needs, with set operators or with
`beacon.text.words.build_word_pattern`. A word added to a class changes every rule that uses it.
"""

from beacon.text.words import parse_word_set

PARTICLES = parse_word_set("no not")
ADVERBS = parse_word_set("never")
QUANTIFIERS = parse_word_set("none neither")
CONJUNCTIONS = parse_word_set("nor")
MODALS = parse_word_set("cannot")
PREFIXES = parse_word_set("non")
CONTRACTION_PATTERN = r"\w+n't"

ABSENCE = parse_word_set("without absence")
INABILITY = parse_word_set("unable inability")
# These precede a term with a preposition ("free of HIV"), or follow it ("HIV negative").
NEGATIVE_RESULTS = parse_word_set("negative free")
POSTPOSED = NEGATIVE_RESULTS | parse_word_set("seronegative seronegativity uninfected excluded")

# Words that indicate negation wherever they appear in a statement.
GENERAL = PARTICLES | ADVERBS | QUANTIFIERS | CONJUNCTIONS | PREFIXES | ABSENCE

# These introduce an exception to a statement.
EXCEPTIONS = parse_word_set("except unless")
# These remove the following terms from a set: "solid tumors excluding lung cancer".
EXCLUSIONS = parse_word_set("except excluding exclude excludes excl")

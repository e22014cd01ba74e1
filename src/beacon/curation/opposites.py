"""Invert a criterion into its opposite, which is equivalent in the other section.

The inclusion "Age >= 18" and the exclusion "Age < 18" select the same patients. That holds only if
the whole statement is negated, so a compound statement, or one that states its own polarity, has no
opposite. Only the direction is inverted: the boundary value may fall on either side.
"""

import re
from functools import partial
from random import Random

import pandas as pd

from beacon.curation.corpus import hash_criteria
from beacon.curation.labels import ELIGIBLE, normalize_label
from beacon.curation.preparation import Preparation
from beacon.text import negation
from beacon.text.comparators import HIGHER, LEADING, LOWER, TRAILING, Direction
from beacon.text.words import build_alternation, build_word_pattern

MAX_LENGTH = 140  # characters; longer statements are nearly always compound


_compile = partial(re.compile, flags=re.IGNORECASE)


HEADING = re.compile(r"[A-Z][A-Za-z ]{2,24}: ")  # as in "Renal: Creatinine < 2"
EXPLICIT_POLARITY = _compile(
    r"\b(?:must|shall|should|may|can|will|need|requir\w*|(?:in)?eligib\w*|exclu\w*|inclu[ds]\w*"
    r"|allow\w*|permit\w*|accept\w*|enrol\w*|recruit\w*|restriction\w*|limits? on|criteri\w*)\b"
)
COMPOUND = _compile(
    r"[;:]|\. |\b(?:and|but|if|unless|except|otherwise|however|other than|provided|whichever)\b"
)
ALTERNATIVES = _compile(r"\bor\b|,(?!\d)")
NEGATION = _compile(build_word_pattern(negation.GENERAL, negation.MODALS, ["free", "lack"]))
# With these words, a threshold only defines a finding or dates an event.
THRESHOLD_CONTEXT = _compile(
    r"\b(?:\w*adequate|abnormal|severe|significant|impair\w*|\w*sufficien\w*|\w*controlled|poor"
    r"|good|defin\w*|i\.?e|e\.?g|such as|failure|dysfunction|elevated|history|prior|previous\w*"
    r"|before|after|since|within|ago|from|for|during|\w+emia|\w+penia|hyper\w+|obes\w+|adults?"
    r"|children|minors?|infants?|elderly|between|known|active|unresolved|taking|disease"
    r"|wom[ae]n|m[ae]n|(?:fe)?males?)\b"
)


# An opposite samples its comparator from this many of the most common spellings.
LEADING_SPELLING_COUNT, TRAILING_SPELLING_COUNT = 8, 3


LEADING_COMPARATOR = _compile(
    rf"(?<![a-z_])({build_alternation(LEADING)})(?:(?<=_than)|(?= ?(?:grade |the age of |age )?\d))"
)
TRAILING_COMPARATOR = _compile(
    rf"(?<![\w.,-])((?:grade )?\d[\d.,]*(?:[ %][^\d<>]{{0,18}}?)?)"
    rf" ({build_alternation(TRAILING)})\b(?! ?\d)"
)
ANY_COMPARATOR = _compile(r"[<>=]|than\b|\b(?:least|most|up to|older|younger|minimum|maximum)\b")
RANGE = re.compile(r"(?<![\w.])(\d+)%? ?(?:-|to|or|, ?\d,? or) ?(\d+)(?![\w.]\d)")
SCALES = (  # name, minimum, maximum, step
    (_compile(r"\b(?:ECOG|Zubrod|(?-i:WHO)|Eastern Cooperative)\b"), 0, 4, 1),
    (_compile(r"\b(?:Karnofsky|KPS|Lansky)\b"), 0, 100, 10),
)
LEADING_AGE = _compile(r"^aged?\b")
AGE_WORD = _compile(r"\b(?:aged?|old|older|younger)\b")
QUANTITY = _compile(r"\d[\d.,]*(?: ?[^\s()]+)?")  # a number with its unit, if any

SUBJECT = r"^(?:(?:the )?(?:patient|subject|participant)s? (?:who )?)?(?:(?:is|are|has|have) )?"
ANTONYMS = {
    "able": "unable",
    "ability": "inability",
    "willing": "unwilling",
    "willingness": "unwillingness",
    "capable": "incapable",
    "adequate": "inadequate",
    "normal": "abnormal",
    "presence": "absence",
}
ANTONYMS |= {second: first for first, second in ANTONYMS.items()}
LEADING_ANTONYM = _compile(rf"{SUBJECT}({build_alternation(ANTONYMS)})\b")
TEST_RESULT = _compile(r"^(?:a )?(negative|positive)\b.*\b(?:test|serology)\b")
LEADING_NO = _compile(
    r"^(?:no|not(?! (?!pregnant).* or )) "  # "not A or B" may mean either "neither" or "B"
    r"(?!(?:more|less|greater|longer|older|younger|specified|app))"
)
REQUIREMENT = _compile(r"^(?=(?:signed|written|measurable|histologically|documented|confirmed)\b)")
FINDING = _compile(
    r"^(?:any )?(?=(?:history|prior|previous|known|active|uncontrolled|evidence|concurrent|other"
    r"|symptomatic|contraindications?|hypersensitivity|allergy|diagnosis)\b)"
)
# Findings are the most common criteria, and a model needs few examples of their negation.
FINDING_NEGATION_RATE = 0.25
STATE = _compile(r"^(?=(?:currently )?(?:pregnant|breast.?feeding|lactating)\b(?!.*\bwom[ae]n))")
PATIENTS_WITH = _compile(r"^(?:patient|subject|participant)s? with\b")
FINDING_QUALIFIER = _compile(r"[<>=\d]|\b(?:with|who)\b")


def invert_criterion(text: str, random: Random) -> str | None:
    """Sample an opposite of a criterion.

    Args:
        text: A normalized criterion.
        random: The generator that chooses among spellings, and whether to negate a finding.

    Returns:
        The opposite, or None if no rule can invert the criterion safely.
    """
    if len(text) > MAX_LENGTH or EXPLICIT_POLARITY.search(text):
        return None
    heading = match[0] if (match := HEADING.match(text)) else ""
    rest = text.removeprefix(heading).rstrip(" .;,")
    for rule in (_invert_comparator, _invert_range, _replace_antonym, _toggle_negation):
        if opposite := rule(rest, random):
            return heading + (opposite[0].upper() + opposite[1:] if rest[0].isupper() else opposite)
    return None


def _is_simple_threshold(text: str, match: re.Match[str]) -> bool:
    rest = f"{text[: match.start()]} {text[match.end() :]}"
    in_brackets = text.count("(", 0, match.start()) > text.count(")", 0, match.start())
    blockers = (ANY_COMPARATOR, ALTERNATIVES, COMPOUND, NEGATION, THRESHOLD_CONTEXT, RANGE)
    return not in_brackets and not any(pattern.search(rest) for pattern in blockers)


def _replace_match(text: str, match: re.Match[str], replacement: str, group: int = 0) -> str:
    parts = text[: match.start(group)].rstrip(), replacement, text[match.end(group) :].lstrip()
    return " ".join(filter(None, parts))


def _sample_opposite_bound(original: Direction, amount: str, text: str, random: Random) -> str:
    """Sample a comparison with `amount` whose direction is opposite to `original`."""
    direction = HIGHER if original is LOWER else LOWER
    leading = direction.leading[:LEADING_SPELLING_COUNT] + direction.leading[:2]
    bounds = [f"{comparator} {amount}" for comparator in leading]
    if AGE_WORD.search(text):
        bounds += [f"{direction.age_leading[0]} {amount}"] * 3
    if QUANTITY.fullmatch(amount):
        bounds += [f"{amount} {suffix}" for suffix in direction.trailing[:TRAILING_SPELLING_COUNT]]
    return random.choice(bounds)


def _invert_comparator(text: str, random: Random) -> str | None:
    if (match := LEADING_COMPARATOR.search(text)) and _is_simple_threshold(text, match):
        direction = LEADING[match[1].lower()]
        if "_" in match[1]:
            opposite = HIGHER if direction is LOWER else LOWER
            return _replace_match(text, match, random.choice(opposite.kaggle))
        bound = _sample_opposite_bound(direction, text[match.end() :].strip(), text, random)
        return f"{text[: match.start()].rstrip()} {bound}".strip()
    if (match := TRAILING_COMPARATOR.search(text)) and _is_simple_threshold(text, match):
        bound = _sample_opposite_bound(TRAILING[match[2].lower()], match[1], text, random)
        return _replace_match(text, match, bound)
    return None


def _invert_range(text: str, random: Random) -> str | None:
    """Replace an age range or a range of a performance scale by part of its complement."""
    if not (match := RANGE.search(text)) or not _is_simple_threshold(text, match):
        return None
    low, high = int(match[1]), int(match[2])
    if LEADING_AGE.match(text) and 0 < low < high and " or " not in match[0]:
        below = f"{random.choice(['<', 'under', 'less than'])} {low}"
        above = f"{random.choice(['>', 'over', 'above'])} {high}"
        return _replace_match(text, match, random.choice([below, above, f"{below} or {above}"]))
    for name, lowest, highest, step in SCALES:
        if name.search(text) and low < high <= highest and (low == lowest) != (high == highest):
            rest = [value for value in range(lowest, highest + 1, step) if not low <= value <= high]
            first, last = sorted(random.sample(rest, 2)) if len(rest) > 1 else rest * 2
            if (low == lowest) != (step == 1):  # the healthy end, all of which a trial allows
                first, last = (first, highest) if low == lowest else (lowest, last)
            if first == last:
                spellings = [str(first)]
            else:
                separators = ["-", " to ", " or " if last - first == step else "-"]
                spellings = [f"{first}{separator}{last}" for separator in separators]
            if low == lowest:
                spellings.append(random.choice([f">= {first}", f"{first} or higher", f"> {high}"]))
            return text[: match.start()] + random.choice(spellings) + text[match.end() :]
    return None


def _replace_antonym(text: str, random: Random) -> str | None:
    blockers = (COMPOUND, NEGATION, ANY_COMPARATOR, ALTERNATIVES)
    if "(" in text or any(pattern.search(text) for pattern in blockers):
        return None
    if match := LEADING_ANTONYM.match(text):
        return _replace_match(text, match, ANTONYMS[match[1].lower()], 1)
    if match := TEST_RESULT.match(text):
        result = "positive" if match[1].lower() == "negative" else "negative"
        return _replace_match(text, match, result, 1)
    return None


def _toggle_negation(text: str, random: Random) -> str | None:
    """Add or remove a leading negation. Its scope is all of "A or B", so alternatives are safe."""
    leading = LEADING_NO.match(text)
    rest = text[leading.end() :] if leading else text
    if COMPOUND.search(rest) or NEGATION.search(rest):
        return None
    if leading:
        return rest
    prefixes = [(REQUIREMENT, "no"), (STATE, "not")]
    if random.random() < FINDING_NEGATION_RATE:
        prefixes.append((FINDING, "no"))
        match = PATIENTS_WITH.match(text)
        if match and not FINDING_QUALIFIER.search(text, match.end()):
            return f"{match[0]}out{text[match.end() :]}"
    for pattern, word in prefixes:
        if match := pattern.match(text):
            rest = text[match.end() :]
            return f"{word} {rest[0].lower()}{rest[1:]}"
    return None


def is_about_eligibility(preparation: Preparation) -> bool:
    """Return whether the positive label of `preparation` means "eligible".

    Custom labels, such as `relevant` or `yes`, need not flip when a statement is inverted.
    """
    return normalize_label(preparation.labels[1]) in ELIGIBLE - {"yes", "y", "true", "1"}


def compose_opposite_inputs(
    rows: pd.DataFrame, preparation: Preparation, corpus: pd.DataFrame | None = None
) -> pd.Series:
    """Compose the model inputs of the opposites of `rows`.

    Args:
        rows: Labelled rows with the column `input`, which also seeds the sampling.
        preparation: The settings that composed the inputs.
        corpus: If given, an opposite that equals one of its held-out criteria is dropped.

    Returns:
        The inputs, indexed like `rows`, without the rows that have no opposite.
    """
    opposites, criteria = {}, {}
    for row, text in rows["input"].items() if is_about_eligibility(preparation) else ():
        criterion = preparation.extract_criterion(text)
        if opposite := invert_criterion(criterion, Random(text)):
            opposites[row], criteria[row] = text.removesuffix(criterion) + opposite, opposite
    inputs = pd.Series(opposites, dtype="str")
    held_out = [] if corpus is None else corpus.loc[corpus["part"] != "train", "wording"]
    return inputs[~pd.Series(hash_criteria(pd.Series(criteria, dtype="str"))).isin(held_out).array]

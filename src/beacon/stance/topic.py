"""A topic answers for a trial: it finds its mentions, reads each, and combines the readings."""

import re
from collections import Counter
from collections.abc import Sequence

from beacon.criteria import Criterion
from beacon.stance.answers import Evidence, Verdict
from beacon.stance.clauses import Context, contexts, lost_parent
from beacon.stance.combining import combine
from beacon.stance.mentions import MentionFinder
from beacon.stance.qualifier_cues import PLAIN_BEFORE
from beacon.stance.qualifiers import own_item, qualifiers_before
from beacon.stance.reading import Reader, Stance
from beacon.vocabulary import Vocabulary, load_vocabulary

_PAST = re.compile(
    r"(?:prior|previous|earlier|past) (?:(?:treatment|therapy) with |use of )?", re.IGNORECASE
)
_SAYS_NOTHING = re.compile(
    r"^(?:(?:patients? with|known|any|an?|current|on|history of|use of|treatment with) )+| use$",
    re.IGNORECASE,
)
_STATES = {"active", "untreated", "uncontrolled", "symptomatic", "unstable", "severe"}
# To bar all systemic therapy is to bar chemotherapy. To allow or require some says nothing of it.
_THROUGH_A_WIDER_NAME: dict[Stance | None, Stance] = {
    Stance.BARS_ALL: Stance.PRESUMES_BARRED,
    Stance.BARS_SOME: Stance.PRESUMES_SOME,
    Stance.ADMITS_SOME: Stance.PRESUMES_SOME,
}
_NOT_MENTIONED = Verdict("not_mentioned")


class Topic:
    """A shipped topic or any other phrase, such as "brain metastases" or "prior docetaxel"."""

    def __init__(self, name: str, vocabulary: Vocabulary | None = None) -> None:
        vocabulary = vocabulary or load_vocabulary()
        self.name = name
        phrase = " ".join(name.split())
        # "Prior" and "untreated" are read from the clause, wherever they stand in it.
        self._qualifier = ""
        is_past = bool(_PAST.match(phrase)) and "cancer" not in phrase and "malignan" not in phrase
        if not vocabulary.find_entry(phrase):
            phrase = _SAYS_NOTHING.sub("", phrase)
            if not vocabulary.find_entry(phrase) and (past := _PAST.match(phrase)):
                phrase = phrase[past.end() :]
            first, _, rest = phrase.partition(" ")
            if rest and not vocabulary.find_entry(phrase) and first.lower() in _STATES:
                self._qualifier, phrase = first.lower(), rest
        term = vocabulary.get_topic(phrase)
        self._finder = MentionFinder(term)
        self._reader = Reader(term.implied | set(name.lower().split()), is_past)

    def answer(self, criteria: Sequence[Criterion]) -> Verdict:
        found = self._finder.find(tuple([criterion[1] for criterion in criteria]))
        if not found:
            return _NOT_MENTIONED
        denials = Counter(
            section for section, text in criteria if text.startswith(("No ", "Not ", "Other: No"))
        )
        stances: Counter[Stance] = Counter()
        evidence = []
        for position, mentions in found.items():
            section, text = criteria[position]
            own = {
                stance
                for context in contexts(text, mentions, lost_parent(criteria, position))
                if (stance := self._read(context, section, denials[section] > 1))
            }
            if {Stance.BARS_ALL, Stance.ADMITS_ALL} <= own:  # a rule and its exception
                own = {Stance.ADMITS_SOME}
            if Stance.PRESUMES_SOME in own and any(mention.is_opposite for mention in mentions):
                own = {Stance.PRESUMES_SOME}  # "non-smokers or light smokers" demands neither
            stances.update(own)
            spans = [(mention.start, mention.end) for mention in mentions]
            evidence.append(Evidence(section, text, spans, bool(own)))
        return Verdict(combine(stances), evidence)

    def _read(self, context: Context, section: str, denies_freely: bool) -> Stance | None:
        stance = self._reader.read(context, section, denies_freely)
        if context.mention.is_wider:
            is_another_kind = not PLAIN_BEFORE.fullmatch(own_item(context.left))
            return None if is_another_kind else _THROUGH_A_WIDER_NAME.get(stance)
        if not self._qualifier:
            return stance
        qualifiers = qualifiers_before(context.left)
        if self._qualifier in qualifiers:
            return Stance.BARS_ALL if stance is Stance.BARS_SOME and len(qualifiers) > 1 else stance
        # To bar all brain metastases is to bar untreated ones. To require them is not.
        return (
            None if qualifiers or stance in (Stance.REQUIRES, Stance.PRESUMES_REQUIRED) else stance
        )

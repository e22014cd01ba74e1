import re

from beacon.text import negation
from beacon.text.comparators import HIGHER, LOWER
from beacon.text.words import build_alternation, build_word_pattern


def test_build_alternation_prefers_longest_literal():
    assert re.match(build_alternation(["<", "<="], ["< or ="]), "< or = 5")[0] == "< or ="


def test_build_alternation_escapes_metacharacters():
    assert re.findall(build_alternation(["e.g."]), "eggs, e.g. raw") == ["e.g."]


def test_build_word_pattern_matches_whole_words_of_given_classes():
    pattern = build_word_pattern(negation.PARTICLES, negation.ABSENCE)
    assert re.findall(pattern, "note: never without food, not nodal") == ["without", "not"]


def test_comparator_directions_share_no_spelling():
    assert set().union(*LOWER).isdisjoint(set().union(*HIGHER))

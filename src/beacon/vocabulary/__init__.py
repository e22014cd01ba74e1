"""Diseases and topics as data, and the matcher that finds them in text."""

from beacon.vocabulary.diseases import DiseaseDefinition, DiseaseRule, mentions_cancer
from beacon.vocabulary.entries import Vocabulary, load_vocabulary
from beacon.vocabulary.matcher import Matcher, Span, Term

__all__ = [
    "DiseaseDefinition",
    "DiseaseRule",
    "Matcher",
    "Span",
    "Term",
    "Vocabulary",
    "load_vocabulary",
    "mentions_cancer",
]

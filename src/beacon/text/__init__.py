"""Normalization, tokens, dates, negation and comparators."""

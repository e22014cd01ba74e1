"""Benchmarks of BEACoN against the equivalent code on stock libraries."""

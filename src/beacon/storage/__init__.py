"""Atomic file writes and content hashes."""

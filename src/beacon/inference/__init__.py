"""Model directories, and the scoring of raw text with them."""

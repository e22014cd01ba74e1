"""Parameter schemas, built-in variants, summary records and thread settings."""

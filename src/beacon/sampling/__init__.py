"""SMOTE in embedding space, its plausibility filters, and the mapping to existing rows."""

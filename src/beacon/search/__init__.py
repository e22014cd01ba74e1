"""The particle swarm search over augmentation settings."""

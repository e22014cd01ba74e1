"""Embed the statements for SMOTE and the search."""

from beacon.pipelines.embedding.pipeline import create_pipeline

__all__ = ["create_pipeline"]

"""Train and evaluate the ensemble that assigns categories."""

from beacon.pipelines.categories.pipeline import create_pipeline

__all__ = ["create_pipeline"]

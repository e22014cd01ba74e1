"""Build the training set of each variant that needs no search."""

from beacon.pipelines.augmentation.pipeline import create_pipeline

__all__ = ["create_pipeline"]

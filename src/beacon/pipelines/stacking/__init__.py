"""Train the stack, an ensemble for the eligibility task."""

from beacon.pipelines.stacking.pipeline import create_pipeline

__all__ = ["create_pipeline"]

"""Search for the augmentation parameters of M3."""

from beacon.pipelines.optimization.pipeline import create_pipeline

__all__ = ["create_pipeline"]

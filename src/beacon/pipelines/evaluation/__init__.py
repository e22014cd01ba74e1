"""Compare the finished runs, and write the report."""

from beacon.pipelines.evaluation.pipeline import create_pipeline

__all__ = ["create_pipeline"]

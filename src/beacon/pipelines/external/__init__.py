"""Score M3 on another corpus."""

from beacon.pipelines.external.pipeline import create_pipeline

__all__ = ["create_pipeline"]

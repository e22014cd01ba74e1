"""Train, score and package the network of each variant."""

from beacon.pipelines.modelling.pipeline import create_pipeline

__all__ = ["create_pipeline"]

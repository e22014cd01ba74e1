"""The documented import path of `beacon.criteria.split_criteria`."""

from beacon.criteria import Criterion, split_criteria

__all__ = ["Criterion", "split_criteria"]

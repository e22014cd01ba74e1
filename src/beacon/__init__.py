"""Classify clinical-trial eligibility criteria. Importing this package loads nothing heavy."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from beacon.errors import BeaconError

if TYPE_CHECKING:
    from beacon.inference.categorizer import Categorizer
    from beacon.inference.screener import Screener
    from beacon.questions import ask
    from beacon.readers import read_criteria
    from beacon.review import Review
    from beacon.sampling.semantic_smote import SemanticSMOTE

# ONNX Runtime queues an event as it is imported, before it can be told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# Idle OpenMP threads spin for milliseconds by default, which starves the working ones on a busy
# machine. A short spin still bridges the gap between two parallel regions.
if "OMP_WAIT_POLICY" not in os.environ:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # GNU's runtime
    os.environ.setdefault("KMP_BLOCKTIME", "0")  # Intel's and LLVM's

__all__ = [
    "BeaconError",
    "Categorizer",
    "Review",
    "Screener",
    "SemanticSMOTE",
    "ask",
    "read_criteria",
]

_MODULES = {
    "Categorizer": "beacon.inference.categorizer",
    "Review": "beacon.review",
    "Screener": "beacon.inference.screener",
    "SemanticSMOTE": "beacon.sampling.semantic_smote",
    "ask": "beacon.questions",
    "read_criteria": "beacon.readers",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'beacon' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)

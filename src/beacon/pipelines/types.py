"""Aliases for node signatures.

Kedro evaluates every node's annotations on each run. A `type` statement defers its value, so a
run that finds its results in the cache never imports PyTorch. For the same reason, nodes import
the modules that need PyTorch or scikit-learn in their bodies.
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from beacon.training import checkpoints, encoder

type Arrays = dict[str, np.ndarray]
type Encoder = encoder.Encoder
type CheckpointStore = checkpoints.CheckpointStore

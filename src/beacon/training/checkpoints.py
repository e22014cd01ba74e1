"""Training checkpoints, which are kept until the training's result is stored."""

import json
import logging
import time
import zlib
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from beacon.storage.files import replace_atomically

logger = logging.getLogger(__name__)
type Tensors = dict[str, torch.Tensor]


class CheckpointStore:
    """One file of named tensor groups and JSON progress, replaced atomically.

    Args:
        path: The checkpoint file.
        every_seconds: The interval between checkpoints.
    """

    def __init__(self, path: Path, every_seconds: float) -> None:
        self.path = path
        self._every_seconds = every_seconds
        self._last_saved = time.monotonic()

    def is_due(self) -> bool:
        """Return whether the interval has elapsed since construction or the last save."""
        return time.monotonic() - self._last_saved >= self._every_seconds

    def save(self, groups: dict[str, Tensors], progress: dict[str, Any]) -> None:
        """Write the tensor `groups`, the JSON-serializable `progress` and a checksum."""
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous()
            for group, group_tensors in groups.items()
            for name, tensor in group_tensors.items()
        }
        metadata = {"progress": json.dumps(progress), "crc": _compute_checksum(tensors)}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(self.path) as temporary_path:
            save_file(tensors, temporary_path, metadata)
        self._last_saved = time.monotonic()

    def load(self) -> tuple[dict[str, Tensors], dict[str, Any]] | None:
        """Return the saved groups and progress, or None if the file is absent or damaged."""
        if not self.path.exists():
            return None
        try:
            with safe_open(self.path, framework="pt") as file:
                tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
                metadata = file.metadata()
            if metadata["crc"] != _compute_checksum(tensors):
                raise ValueError("its checksum differs")
            progress = json.loads(metadata["progress"])
        except (SafetensorError, ValueError, KeyError) as error:
            logger.warning("%s is damaged (%s); training starts again.", self.path, error)
            return None
        groups: dict[str, Tensors] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        return groups, progress


def _compute_checksum(tensors: Tensors) -> str:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].numpy().tobytes(), checksum)
    return str(checksum)

"""A network exported to ONNX. It needs no PyTorch, whose import takes seconds."""

import shutil
import tempfile
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

from beacon.config.threads import get_thread_count
from beacon.members.interface import Member, NetworkRecord, expand_binary_logits
from beacon.training import GRAPH, GRAPH_INPUT, TOKENIZER


class OnnxMember(Member):
    """An 8-bit network. It scores statements singly: a batch would share quantization scales.

    Args:
        record: The network's metadata.
        directory: Holds the files that `export_network` writes.
    """

    record: NetworkRecord

    def __init__(self, record: NetworkRecord, directory: Path) -> None:
        self.record, self.directory = record, directory.absolute()

    @classmethod
    def load(cls, record: NetworkRecord, directory: Path) -> Self:
        return cls(record, directory)

    @classmethod
    def create_temporary(cls, record: NetworkRecord) -> Self:
        """Return a member for `record` whose empty directory is deleted on garbage collection."""
        member = cls(record, Path(tempfile.mkdtemp()))
        weakref.finalize(member, _delete_export, vars(member))
        return member

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.directory / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.record.max_length)
        return tokenizer

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        """Created on first use: a short input may never reach the cascade's last stage."""
        options = onnxruntime.SessionOptions()
        # With one thread it starts no pool, whose threads would spin. `logits` uses the cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(
            self.directory / GRAPH,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers={"SkipLayerNormFusion"},  # slower than what it replaces
        )

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True)
        for file in self.directory.iterdir():  # copytree would copy the temporary directory's mode
            shutil.copyfile(file, directory / file.name)

    def logits(self, texts: list[str], progress_title: str | None = None) -> np.ndarray:
        session = self._session

        def score_encoding(encoding: Encoding) -> np.ndarray:
            return session.run(None, {GRAPH_INPUT: np.array(encoding.ids)})[0][0]

        encodings = self._tokenizer.encode_batch_fast(texts)
        with ThreadPoolExecutor(get_thread_count()) as pool:
            return expand_binary_logits(np.array(list(pool.map(score_encoding, encodings))))

    def count_truncated(self, texts: list[str]) -> int:
        return sum(bool(each.overflowing) for each in self._tokenizer.encode_batch_fast(texts))


def _delete_export(attributes: dict[str, Any]) -> None:
    attributes.pop("_session", None)  # Windows cannot delete the weights while they are mapped
    shutil.rmtree(attributes["directory"])

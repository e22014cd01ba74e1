"""Run a bare encoder over a table, sorted by length: `stock_scoring.py ENGINE MODEL TABLE`.

Like `beacon screen`, it encodes only the distinct statements that pass the disease rule.
"""

import csv
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from beacon.vocabulary import DiseaseRule, load_vocabulary

BATCH = 32


def _load_pytorch(directory: Path) -> Callable[..., Any]:
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained(directory)
    torch.set_grad_enabled(False)
    return lambda *batch: model(*map(torch.from_numpy, batch)).last_hidden_state.numpy()


def _load_onnx(directory: Path) -> Callable[..., Any]:
    import onnxruntime

    session = onnxruntime.InferenceSession(directory / "int8.onnx")
    return lambda ids, mask: session.run(None, {"ids": ids, "mask": mask})[0]


def main(engine: str, directory: Path, table: Path) -> None:
    encode = {"pytorch": _load_pytorch, "onnx": _load_onnx}[engine](directory)
    tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
    tokenizer.enable_truncation(128)
    tokenizer.no_padding()
    is_target = cache(DiseaseRule(load_vocabulary().get_disease("breast cancer")).matches)
    with table.open(encoding="utf-8", newline="") as file:
        kept = (row for row in csv.DictReader(file) if is_target(row["condition"]))
        texts = list({f"breast cancer: {row['text']}" for row in kept})
    rows = sorted((each.ids for each in tokenizer.encode_batch_fast(texts)), key=len)
    vectors = []
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        ids = np.array([row + [0] * (len(batch[-1]) - len(row)) for row in batch])
        vectors.append(encode(ids, (ids > 0).astype(np.int64))[:, 0].copy())
    print(len(np.concatenate(vectors)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))

"""Time until training reaches the best validation F1 of Hugging Face's Trainer.

The training procedures differ: only BEACoN freezes layers and turns the encoder's dropout off.
"""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from beacon.config.parameters import Transformer
from beacon.curation.splits import select_split
from beacon.stats.calibration import compute_f1_at_threshold
from beacon.training.devices import choose_device, choose_dtype
from beacon.training.encoder import Encoder
from beacon.training.fitting import fit_network
from benchmarks.harness import ENCODER, Inputs, Result
from benchmarks.stock_network import Classifier
from benchmarks.workloads import build_capped_corpus, settings

SEED, EPOCHS, CHECKS_PER_EPOCH = 42, 3, 2


class Curve:
    """Records validation F1 against the seconds since its creation."""

    def __init__(self, labels: np.ndarray) -> None:
        self.labels, self._start = labels, time.perf_counter()
        self.points: list[tuple[float, float]] = []

    def __call__(self, logits: np.ndarray) -> float:
        f1 = compute_f1_at_threshold(None, self.labels, logits)
        self.points.append((f1, time.perf_counter() - self._start))
        return f1

    @property
    def best(self) -> tuple[float, float]:
        """The first (F1, seconds) point with the highest F1."""
        return max(self.points, key=lambda point: point[0])


def _train_baseline(train: pd.DataFrame, validation: pd.DataFrame, directory: str) -> Curve:
    transformers.set_seed(SEED)
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENCODER)
    model = Classifier(transformers.AutoModel.from_pretrained(ENCODER))
    curve = Curve(validation["label"].to_numpy())

    def build_examples(rows: pd.DataFrame) -> list[dict[str, Any]]:
        ids = tokenizer(rows["input"].tolist(), truncation=True, max_length=128)["input_ids"]
        return [{"input_ids": i, "labels": y} for i, y in zip(ids, rows["label"], strict=True)]

    head = [*model.lstm.parameters(), *model.output.parameters()]
    groups = [{"params": model.transformer.parameters(), "lr": 2e-4}, {"params": head, "lr": 1e-3}]
    arguments = transformers.TrainingArguments(
        directory,
        num_train_epochs=EPOCHS,
        per_device_train_batch_size=32,
        per_device_eval_batch_size=32,
        train_sampling_strategy="group_by_length",
        warmup_steps=0.1,
        use_cpu=choose_device().type == "cpu",
        bf16=choose_dtype(choose_device(), "mixed") == torch.bfloat16,
        eval_strategy="steps",
        eval_steps=-(-len(train) // 32) // CHECKS_PER_EPOCH,
        save_strategy="no",
        disable_tqdm=True,
        seed=SEED,
    )
    trainer = transformers.Trainer(
        model,
        arguments,
        transformers.DataCollatorWithPadding(tokenizer),
        build_examples(train),
        build_examples(validation),
        compute_metrics=lambda output: {"f1": _score_predictions(curve, output)},
        optimizers=(torch.optim.AdamW(groups, fused=True), None),
    )
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return curve


def _score_predictions(curve: Curve, output: Any) -> float:
    curve.labels = output.label_ids.astype(bool)  # Trainer sorts the validation rows too
    return curve(output.predictions)


def _train_beacon(train: pd.DataFrame, validation: pd.DataFrame) -> Curve:
    checks = EPOCHS * CHECKS_PER_EPOCH
    budget = {"epochs": checks, "patience": checks, "draws_per_epoch": len(train) // 2}
    defaults = settings("registry", training=budget)
    encoder = Encoder.load(ENCODER, 128)
    curve = Curve(validation["label"].to_numpy())
    rows, scoring = train.assign(count=1, weight=1.0), (validation["input"].tolist(), curve)
    network = Transformer(training=defaults.training, **defaults.model.model_dump())
    fit_network(encoder, rows, 2, scoring, network, SEED)
    return curve


def run_benchmark(inputs: Inputs) -> list[Result]:
    with tempfile.TemporaryDirectory() as directory:
        corpus, _ = build_capped_corpus(inputs, Path(directory), 1200)
        train, validation = select_split(corpus, "train"), select_split(corpus, "validation")
        baseline = _train_baseline(train, validation, directory)
        ours = _train_beacon(train, validation)
    goal, baseline_seconds = baseline.best
    reached = [seconds for f1, seconds in ours.points if f1 >= goal]
    notes = (
        f"{len(train):,} training rows. Best F1: baseline {goal:.3f}, BEACoN {ours.best[0]:.3f}. "
        f"Whole trainings: {baseline.points[-1][1]:.0f} s and {ours.points[-1][1]:.0f} s."
    )
    seconds = reached[0] if reached else float("inf")
    work = "Time to the baseline's best validation F1 (recipes differ)"
    return [Result(work, baseline_seconds, seconds, 2, notes, bool(reached))]

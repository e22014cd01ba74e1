"""A BERT-base training step against that of transformers' Trainer: `python -m benchmarks.gpu`.

Weights and statements are random, so nothing is downloaded. Both sides train every layer with
dropout, gradient clipping, fused AdamW and the same precision.
"""

import tempfile
import time
from typing import Any

import numpy as np
import pandas as pd
import torch
import transformers

from beacon.config.parameters import Pooling, Training, Transformer
from beacon.training.devices import choose_device, choose_dtype, describe_device
from beacon.training.encoder import Encoder
from beacon.training.fitting import fit_network
from benchmarks.harness import Result
from benchmarks.stock_network import Classifier

BATCH_SIZE, STEPS_PER_EPOCH, EPOCHS, MAX_LENGTH, LEARNING_RATE = 32, 100, 3, 128, 2e-5
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{n}" for n in range(2000))]


class EpochTimer(transformers.TrainerCallback):
    """Records when each epoch's work on the device has finished."""

    def __init__(self) -> None:
        self._timestamps = [time.perf_counter()]

    def on_epoch_end(self, *_: Any, **__: Any) -> None:
        """Wait for the device and record the time."""
        if torch.accelerator.is_available():
            torch.accelerator.synchronize()
        self._timestamps.append(time.perf_counter())

    def get_durations(self) -> np.ndarray:
        """Return the seconds of each epoch. The first includes set-up and warm-up."""
        return np.diff(self._timestamps)


def _measure_trainer(
    config: Any, tokenizer: Any, rows: pd.DataFrame, pooling: Pooling, sampling: str
) -> np.ndarray:
    if pooling == "bilstm":
        model = Classifier(transformers.BertModel(config, add_pooling_layer=False))
    else:
        model = transformers.BertForSequenceClassification(config)
    timer, dtype = EpochTimer(), choose_dtype(choose_device(), "mixed")
    ids = tokenizer(rows["input"].tolist(), truncation=True, max_length=MAX_LENGTH)["input_ids"]
    examples = [{"input_ids": i, "labels": y} for i, y in zip(ids, rows["label"], strict=True)]
    with tempfile.TemporaryDirectory() as output_directory:
        arguments = transformers.TrainingArguments(
            output_directory,
            num_train_epochs=EPOCHS,
            per_device_train_batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            optim="adamw_torch_fused",
            train_sampling_strategy=sampling,
            use_cpu=choose_device().type == "cpu",
            bf16=dtype == torch.bfloat16,
            fp16=dtype == torch.float16,
            logging_nan_inf_filter=False,  # it would wait for the device at every step
            logging_strategy="no",
            save_strategy="no",
            disable_tqdm=True,
        )
        collator = transformers.DataCollatorWithPadding(tokenizer, pad_to_multiple_of=8)
        trainer = transformers.Trainer(model, arguments, collator, examples, callbacks=[timer])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return timer.get_durations()


def _measure_beacon(
    config: Any, tokenizer: Any, rows: pd.DataFrame, pooling: Pooling
) -> np.ndarray:
    training = Training(
        encoder_rate=LEARNING_RATE,
        head_rate=LEARNING_RATE,
        weight_decay=0,
        schedule="linear",
        clip_norm=1,
        batch_size=BATCH_SIZE,
        epochs=EPOCHS,
        draws_per_epoch=None,
        patience=EPOCHS,
        f1_threshold=None,
        precision="mixed",
    )
    settings = Transformer(
        pooling=pooling, dropout=0.1, encoder_dropout=True, frozen_layers=None, training=training
    )
    encoder, timer = Encoder(transformers.BertModel(config), tokenizer, MAX_LENGTH), EpochTimer()
    # The validation of one statement marks the end of each epoch.
    validation = (rows["input"][:1].tolist(), lambda _: timer.on_epoch_end() or 0.0)
    fit_network(encoder, rows, 2, validation, settings, seed=0)
    return timer.get_durations()


def compare_steps(pooling: Pooling, **sizes: int) -> Result:
    """Time both sides, and give Trainer the faster of random and length-grouped batches.

    Args:
        pooling: `bilstm` for the BEACoN paper's head, `cls` for a linear one.
        **sizes: Overrides of BERT-base's configuration.

    Returns:
        The mean seconds of a step in each side's fastest epoch after the first.
    """
    rng = np.random.default_rng(0)
    lengths = np.ceil(rng.lognormal(3.3, 0.7, STEPS_PER_EPOCH * BATCH_SIZE)).astype(int)
    texts = [" ".join(rng.choice(VOCABULARY[5:], length)) for length in lengths]
    rows = pd.DataFrame({"input": texts, "label": lengths % 2, "count": 1, "weight": 1.0})
    tokenizer = transformers.BertTokenizer({word: index for index, word in enumerate(VOCABULARY)})
    baselines = [
        _measure_trainer(transformers.BertConfig(**sizes), tokenizer, rows, pooling, sampling)
        for sampling in ("random", "group_by_length")
    ]
    baseline = min(baselines, key=lambda durations: durations[1:].min())
    durations = _measure_beacon(transformers.BertConfig(**sizes), tokenizer, rows, pooling)
    notes = (
        f"With set-up, {EPOCHS * STEPS_PER_EPOCH} steps take {baseline.sum():.1f} s and "
        f"{durations.sum():.1f} s ({describe_device(choose_device(), 'mixed')})."
    )
    step_seconds = (each[1:].min() / STEPS_PER_EPOCH for each in (baseline, durations))
    return Result(f"A training step, {pooling} head", *step_seconds, 2, notes)


if __name__ == "__main__":
    for head in ("cls", "bilstm"):
        print(compare_steps(head).to_markdown(), flush=True)

"""All four variants for one seed: the paper's method on stock libraries, against `beacon run`.

The training procedures differ: the paper trains every layer for five epochs, on padded input.
"""

import tempfile
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import f1_score
from transformers import AutoModel, AutoTokenizer

from beacon.curation.splits import select_split
from beacon.search.swarm import run_swarm
from beacon.training.devices import choose_device
from benchmarks import stock_sampling
from benchmarks.harness import ENCODER, Inputs, Result, time_beacon, time_call
from benchmarks.stock_network import Classifier, create_mixed_autocast, tokenize_padded
from benchmarks.workloads import build_capped_corpus, get_stored_path, settings

SEED, POSITIVES = 42, (120, 240)
SplitData = tuple[torch.Tensor, torch.Tensor, np.ndarray]  # ids, mask, labels


@torch.no_grad()
def _map_batches(function: Any, split: SplitData) -> np.ndarray:
    with create_mixed_autocast():
        batches = zip(split[0].split(32), split[1].split(32), strict=True)
        return torch.cat([function(*batch).float() for batch in batches]).cpu().numpy()


def _compute_f1(model: Classifier, split: SplitData) -> float:
    model.eval()
    logits = _map_batches(lambda *batch: model(*batch)["logits"], split)
    return float(f1_score(split[2], logits >= 0))


def _train_baseline(splits: dict[str, SplitData], rows: np.ndarray) -> float:
    """Train five epochs at 2e-5 with an early-stopping patience of two; return the test F1."""
    torch.manual_seed(SEED)
    model = Classifier(AutoModel.from_pretrained(ENCODER)).to(choose_device())
    optimizer = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    ids, mask, labels = splits["train"]
    scores: list[float] = []
    for _ in range(5):
        model.train()
        for batch in torch.from_numpy(rows)[torch.randperm(len(rows))].split(32):
            with create_mixed_autocast():
                loss = model(ids[batch], mask[batch], torch.tensor(labels)[batch].to(ids.device))
            loss["loss"].backward()
            optimizer.step()
            optimizer.zero_grad()
        scores.append(_compute_f1(model, splits["validation"]))
        since_best = len(scores) - 1 - np.argmax(scores)
        if since_best == 0:
            best = deepcopy(model)
        if since_best == 2:
            break
    return _compute_f1(best, splits["test"])


def _run_baseline(corpus: pd.DataFrame) -> list[float]:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    encoder.to(choose_device())
    splits = {
        str(name): (*tokenize_padded(tokenizer, rows["input"].tolist()), rows["label"].to_numpy())
        for name, rows in corpus.groupby("part")
    }
    train, validation = (
        (_map_batches(lambda *batch: encoder(*batch).last_hidden_state[:, 0], split), split[2])
        for split in (splits["train"], splits["validation"])
    )

    def evaluate_candidate(k: int, ratio: float, threshold: float) -> dict[str, float]:
        rows = stock_sampling.resample_rows(train, k, ratio, threshold, SEED)
        return {"fitness": stock_sampling.compute_fitness(train, validation, rows)}

    evaluations = run_swarm(evaluate_candidate, settings("paper").search, 15, SEED)
    best = max(evaluations.to_dict("records"), key=lambda candidate: candidate["fitness"])
    points = [(5, 1.0, -1), (5, 1.0, 0.85), (best["k_neighbors"], best["ratio"], best["threshold"])]
    sets = [stock_sampling.resample_rows(train, *point, SEED) for point in points]
    return [_train_baseline(splits, rows) for rows in (np.arange(len(train[1])), *sets)]


def run_benchmark(inputs: Inputs) -> list[Result]:
    return [_compare_studies(inputs, positives) for positives in POSITIVES]


def _compare_studies(inputs: Inputs, positives: int) -> Result:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        corpus, options = build_capped_corpus(inputs, directory, positives)
        ours, scores = time_beacon(directory, "run", *options), []
        for variant in ("m1", "m2", "m2_5", "m3"):
            path = get_stored_path(
                directory, f"07_model_output/registry/{variant}/seed_42/predictions.parquet"
            )
            test = select_split(pd.read_parquet(path), "test")
            scores.append(f1_score(test["label"], test["flagged"]))
    baseline = time_call(_run_baseline, corpus)
    score_lists = [", ".join(f"{f1:.3f}" for f1 in side) for side in (baseline.value, scores)]
    notes = f"Test F1 of M1 to M3: baseline {score_lists[0]}; BEACoN {score_lists[1]}."
    no_worse = bool(np.mean(scores) >= np.mean(baseline.value))
    work = f"Four variants, {len(corpus):,} rows (recipes differ)"
    return Result(work, baseline.seconds, ours.seconds, 10, notes, no_worse)

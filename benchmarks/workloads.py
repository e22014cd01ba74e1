"""The inputs of the benchmarks: real rows if `--data` is given, else the demo corpus."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from beacon.cache.versions import list_versions
from beacon.config.parameters import Parameters
from beacon.config.shipped import SHIPPED_CONF
from beacon.config.validation import check_parameters
from beacon.curation.demo import generate_demo_studies
from beacon.framework.start import start_kedro
from benchmarks.harness import Inputs, time_beacon


def settings(env: str, **overrides: Any) -> Parameters:
    """Return the shipped parameters of the environment `env`, with `overrides`."""
    start_kedro()
    from beacon.config_loader import ConfigLoader

    loader = ConfigLoader(str(SHIPPED_CONF), env, overrides)
    return check_parameters(loader["parameters"])


def get_trials_path(inputs: Inputs, directory: Path) -> Path:
    """Return the registry file of `inputs`, or write the demo studies to `directory`."""
    if inputs.data:
        return inputs.data / "registry" / "studies.jsonl.gz"
    (directory / "demo.json").write_text(json.dumps(generate_demo_studies()), encoding="utf-8")
    return directory / "demo.json"


def build_capped_corpus(
    inputs: Inputs, directory: Path, positives: int
) -> tuple[pd.DataFrame, list[str]]:
    """Curate `positives` positives in about 4.5 times as many rows; return the run options too."""
    caps = dict.fromkeys(["eligible_target", "not_eligible_target"], positives)
    for kind in ("other_cancer", "non_cancer"):
        caps |= dict.fromkeys([f"eligible_{kind}", f"not_eligible_{kind}"], positives * 5 // 8)
    values = ",".join(f"curation.caps.{name}={cap}" for name, cap in caps.items())
    source = get_trials_path(inputs, directory)
    options = ["--env=registry", f"--params=source.path={source},{values}"]
    time_beacon(directory, "run", "--pipeline=data_curation", *options)
    path = get_stored_path(directory, "03_primary/registry/corpus.parquet")
    return pd.read_parquet(path), options


def get_stored_path(directory: Path, dataset: str) -> Path:
    """Return the path of the most recently used version of `dataset` under `directory`."""
    return list_versions(directory / "data" / dataset)[0].data


def get_stack_model(inputs: Inputs, directory: Path) -> Path:
    """Return the model of `inputs`, or train a stack in `directory`."""
    if inputs.model:
        return inputs.model
    source = f"--params=source.path={get_trials_path(inputs, directory)}"
    time_beacon(directory, "run", "--pipeline=beacon_stack", "--env=registry", source)
    return get_stored_path(directory, "06_models/registry/stack/seed_42/model")


def generate_embeddings(rows: int, positives: int, width: int, seed: int) -> tuple[np.ndarray, ...]:
    """Return vectors and labels like CLS embeddings: a shared offset, clusters and low rank."""
    structure_rng, rng = np.random.default_rng(0), np.random.default_rng(seed)
    decay = np.arange(1, 65, dtype=np.float32) ** -0.5
    basis = structure_rng.standard_normal((64, width), dtype=np.float32) * decay[:, None] / 4
    topics = structure_rng.standard_normal((4000, 64), dtype=np.float32)
    offset = structure_rng.standard_normal(width, dtype=np.float32) * 0.8
    labels = rng.permutation(rows) < positives
    vectors = rng.standard_normal((rows, width), dtype=np.float32)
    vectors *= 0.2
    for block in np.array_split(np.arange(rows), 32):
        latent = topics[rng.integers(len(topics), size=len(block))]
        latent += 0.6 * rng.standard_normal(latent.shape, dtype=np.float32)
        latent[labels[block], :8] += 0.9
        vectors[block] += latent @ basis + offset
    return vectors, labels

"""The commands that train, start-up included, on a corpus and on one ten times its size."""

import tempfile
from pathlib import Path

from benchmarks.harness import Inputs, Result, list_without_baseline, time_beacon
from benchmarks.workloads import build_capped_corpus


def run_benchmark(inputs: Inputs) -> list[Result]:
    runs = {}
    for positives in (60, 600):
        with tempfile.TemporaryDirectory() as name:
            directory = Path(name)
            corpus, options = build_capped_corpus(inputs, directory, positives)
            size = f"{len(corpus):,} rows"
            runs[f"`run`, {size}"] = time_beacon(directory, "run", *options)
            runs[f"`run` with nothing left to do, {size}"] = time_beacon(directory, "run", *options)
            study = ("study", "--seeds=42,100", *options)
            runs[f"`study` that adds a second seed, {size}"] = time_beacon(directory, *study)
    return list_without_baseline(runs)

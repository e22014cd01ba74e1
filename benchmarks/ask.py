"""`beacon ask` with ten topics, against `beacon criteria`, which only reads and splits."""

import tempfile
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import pandas as pd

from beacon.readers import read_rows
from benchmarks.harness import Inputs, Result, time_beacon
from benchmarks.workloads import get_trials_path

TOPICS = (
    *("HIV", "brain metastases", "pregnancy", "hepatitis B", "autoimmune disease"),
    *("prior immunotherapy", "other cancers", "organ transplant", "renal impairment"),
    "EGFR mutation",
)
ASK = ("ask", *(f"--topic={topic}" for topic in TOPICS), "-o", "answers.csv")
MAX_SLOWDOWN = 1.5  # relative to `beacon criteria`


def run_benchmark(inputs: Inputs) -> list[Result]:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        source = get_trials_path(inputs, directory)
        splitting = time_beacon(directory, "criteria", source, "-o", "criteria.csv")
        asking = time_beacon(directory, *ASK, source)
        work = "`ask`, ten topics, against `criteria`"
        notes = f"{asking.gigabytes:.2f} GB in its largest process"
        results = [
            Result(work, splitting.seconds, asking.seconds, round(1 / MAX_SLOWDOWN, 2), notes)
        ]
        for count in (10, 2_000):
            _write_first_studies(count, source, directory / "first.csv")
            run = time_beacon(directory, *ASK, "first.csv")
            work = f"`ask`, ten topics, the first {count:,} studies"
            results.append(Result(work, None, run.seconds, None, f"{run.gigabytes:.2f} GB"))
    return results


def _write_first_studies(count: int, source: Path, destination: Path) -> None:
    studies = islice(groupby(read_rows(source), itemgetter("trial_id")), count)
    pd.DataFrame(row for _, rows in studies for row in rows).to_csv(destination, index=False)

"""From a Kaggle file of a million rows to a split corpus."""

import csv
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit

from beacon import read_criteria
from beacon.curation.sources import read_source
from beacon.pipelines.data_curation.nodes import build_corpus
from beacon.text.normalization import normalize_text
from beacon.vocabulary import DiseaseRule, load_vocabulary, mentions_cancer
from benchmarks.harness import Inputs, Result, time_in_subprocess
from benchmarks.workloads import get_trials_path, settings

ROWS = 1_000_000


def write_kaggle_file(inputs: Inputs, path: Path, count: int) -> None:
    """Write `count` rows to `path`, in which each criterion occurs under about three drugs."""
    if inputs.data:
        files = (inputs.data / "kaggle").glob("*.csv")
        table = pd.concat(read_criteria(file, encoding="latin-1") for file in sorted(files))
        parts, labels = table["text"].str.partition(" . "), table["label"].to_numpy()
        drugs, rests = parts[0].to_numpy(), parts[2].to_numpy()
    else:
        table = read_criteria(get_trials_path(inputs, path.parent))
        drugs = np.array([f"study interventions are drug {n}" for n in range(len(table))])
        rests = (table["condition"] + " diagnosis and " + table["text"]).to_numpy()
        labels = np.where(table["section"] == "inclusion", "__label__0", "__label__1")
    rng = np.random.default_rng(0)
    drawn = zip(rng.integers(count // 3, size=count), rng.choice(drugs, count), strict=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(
            (labels[n % len(rests)], f"{drug} . {rests[n % len(rests)]} {n // len(rests)}")
            for n, drug in drawn
        )


def _time_beacon(path: Path) -> tuple[float, dict[str, int]]:
    options = settings("base", source={"path": str(path)}, disease={"name": "breast cancer"})
    start = time.perf_counter()
    source = read_source(options.source)
    corpus, _ = build_corpus(
        source.rows,
        source.summary,
        load_vocabulary(),
        options.disease,
        options.curation,
        options.split,
    )
    return time.perf_counter() - start, corpus["subtype"].value_counts().to_dict()


def _time_baseline(path: Path) -> tuple[float, dict[str, int]]:
    start = time.perf_counter()
    rows = pd.read_csv(path, sep="\t", names=["label", "text"])
    rows["text"] = rows["text"].map(normalize_text)
    rows["eligible"] = rows["label"] == "__label__0"
    rows["key"] = rows["text"].str.lower().str.rstrip(".;, ")
    rows = rows.drop_duplicates(["key", "eligible"])
    rows["conflict"] = rows.duplicated("key", keep=False)
    parts = rows["text"].str.extract(r" \. (?:(.*?) diagnosis and)?(.*)").fillna("")
    evidence = parts[0].where(parts[0].str.strip() != "", rows["text"])
    codes, distinct = pd.factorize(evidence)  # like ours, it matches each distinct condition once
    rule = DiseaseRule(load_vocabulary().get_disease("breast cancer"))
    target, cancer = (
        np.array(list(map(f, distinct)))[codes] for f in (rule.matches, mentions_cancer)
    )
    kind = np.select([target, cancer], ["target", "other_cancer"], "non_cancer")
    rows["subtype"] = rows["eligible"].map({True: "eligible_", False: "not_eligible_"}) + kind
    criterion = parts[1].str.lower().str.replace(r"[^\w<>=+]+", " ", regex=True).str.strip()
    rows["group"], rows["part"] = pd.factorize(criterion)[0], "train"
    for split_name, fraction in (("calibration", 0.1), ("test", 0.15), ("validation", 0.15 / 0.85)):
        groups = rows.loc[rows["part"] == "train", "group"]
        held = next(
            GroupShuffleSplit(1, test_size=fraction, random_state=0).split(groups, None, groups)
        )
        rows.loc[groups.index[held[1]], "part"] = split_name
    rows["unseen"] = ~rows["group"].isin(rows.loc[rows["part"] == "train", "group"])
    assert (rows.groupby("group")["part"].nunique() == 1).all()
    return time.perf_counter() - start, rows["subtype"].value_counts().to_dict()


def run_benchmark(inputs: Inputs) -> list[Result]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "kaggle.csv")
        write_kaggle_file(inputs, path, ROWS // 10)
        tenth = time_in_subprocess(_time_beacon, path).value[0]
        write_kaggle_file(inputs, path, ROWS)
        ours = time_in_subprocess(_time_beacon, path)
        baseline = time_in_subprocess(_time_baseline, path)
    agrees = ours.value[1] == baseline.value[1]
    notes = (
        f"{ours.gigabytes:.1f} GB against {baseline.gigabytes:.1f}. A tenth of the rows takes "
        f"{tenth:.2f} s.{' Same rows in each subtype.' * agrees}"
    )
    return [Result("Curation, 1,000,000 rows", baseline.value[0], ours.value[0], 2, notes, agrees)]

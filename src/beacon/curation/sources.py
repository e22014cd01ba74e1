"""Read the labelled statements of a training source."""

import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from beacon.config.parameters import Source, SourceFile
from beacon.config.records import SourceSummary
from beacon.curation.demo import generate_demo_studies
from beacon.curation.labels import interpret_labels, normalize_label
from beacon.curation.preparation import detect_style
from beacon.errors import BeaconError
from beacon.readers import EncodedPath, Row, expand_paths, read_rows
from beacon.storage.hashing import hash_file, hash_json
from beacon.text.normalization import normalize_text

type Files = list[tuple[Path, str | None]]  # each with its encoding
DEMO = "demo"
ROWS_PER_CHUNK = 2048
HEADINGS = {"inclusion": True, "exclusion": False}
DATA_SOURCES_HINT = (
    "Point source.path at your data. For the Kaggle corpus, download "
    "labeledEligibilitySample1000000.csv from "
    "https://www.kaggle.com/datasets/auriml/eligibilityforcancerclinicaltrials. For registry "
    "records, run: beacon fetch --condition cancer -o data/01_raw/studies.jsonl.gz. For CHIP "
    "2019, take train.txt and test.txt from https://github.com/zonghui0228/SemCat-CECCT"
)


@dataclass(frozen=True)
class Statements:
    """The `rows` of a source (trial_id, condition, date, text, eligible), and its summary."""

    rows: pd.DataFrame
    summary: SourceSummary


def _list_entries(source: Source) -> list[EncodedPath]:
    if not source.path:
        raise BeaconError("No source is given. Set source.path, or for `external` external.path.")
    paths = source.path if isinstance(source.path, list) else [source.path]
    files = [path if isinstance(path, SourceFile) else SourceFile(path=path) for path in paths]
    return [EncodedPath(file.path, file.encoding or source.encoding) for file in files]


def list_source_files(source: Source) -> Files:
    """Return the path and encoding of every file of `source`.

    Raises:
        BeaconError: If `source.path` is empty or matches no file.
    """
    entries = _list_entries(source)
    try:
        return [(path, entry.encoding) for entry in entries for path in expand_paths(entry.path)]
    except BeaconError as error:
        raise BeaconError(f"{error}\n{DATA_SOURCES_HINT}") from None


def hash_files(files: Files, source: Source) -> str:
    """Hash the names and contents of `files` and the options of `source`, but no directory."""
    contents = [(path.name, hash_file(path), encoding) for path, encoding in files]
    return hash_json([contents, source.columns, source.eligible_label, source.not_eligible_label])


def hash_source_files(source: Source) -> str:
    """Return a hash of the contents and reader options of `source`."""
    if source.path == DEMO:
        return hash_json(generate_demo_studies())
    return hash_files(list_source_files(source), source)


def read_source(source: Source) -> Statements:
    """Read the statements of `source`, labelled by its label column or else by their headings.

    Returns:
        The labelled statements, and a summary that counts the dropped ones.

    Raises:
        BeaconError: If a file is missing or cannot be parsed, the text styles are mixed, or the
            labels are missing or ambiguous.
    """
    if source.path != DEMO:
        return _read_statements(source, demo=False)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "demo_studies.json")
        path.write_text(json.dumps(generate_demo_studies()), encoding="utf-8")
        demo_source = source.model_copy(update={"path": str(path), "encoding": None})
        return _read_statements(demo_source, demo=True)


def _read_statements(source: Source, demo: bool) -> Statements:
    names = [path.name for path, _ in list_source_files(source)]
    dropped: Counter[str] = Counter()
    columns = {str(role): name for role, name in source.columns.items()}
    tables, styles = [], set[str]()
    inputs = _list_entries(source)
    stream = read_rows(*inputs, columns=columns, dropped=dropped, keep_dates=True)
    location = " or ".join(str(entry.path) for entry in inputs)
    for chunk in batched(stream, ROWS_PER_CHUNK, strict=False):
        texts = [normalize_text(row["text"]) for row in chunk]
        styles.update(map(detect_style, texts))
        tables.append(_convert_to_arrow(chunk, texts, location))
    rows = pa.concat_tables(tables).combine_chunks().to_pandas()
    row_count = len(rows) + dropped.total()
    if len(styles) > 1:
        raise BeaconError(
            "The source mixes Kaggle rows ('study interventions are ...') with plain criteria. "
            "One model cannot serve both styles: train on each separately."
        )
    codes, labels = pd.factorize(rows.pop("label"))
    keys, by_heading = pd.Series(map(normalize_label, labels)), rows.pop("by_heading").to_numpy()
    label_keys = set(keys[np.unique(codes[~by_heading])])
    named = source.eligible_label, source.not_eligible_label
    classes = interpret_labels(label_keys, *named, kaggle_style="kaggle" in styles)
    # 1 for eligible, 0 for not eligible and NaN for neither.
    from_heading = keys.map(HEADINGS).to_numpy(float, na_value=np.nan)
    from_label = keys.map(classes).to_numpy(float, na_value=np.nan)
    eligible = np.where(by_heading, from_heading[codes], from_label[codes])
    spellings = pd.Series(labels.str.strip().take(codes))
    is_undecided = np.isnan(eligible) & ~by_heading & (spellings != "").to_numpy()
    dropped["no label, or under no heading"] += int((np.isnan(eligible) & ~is_undecided).sum())
    dropped.update(f"label {label!r}, which is neither class" for label in spellings[is_undecided])
    rows = rows.assign(eligible=eligible == 1)[~np.isnan(eligible)]
    if rows.empty:
        raise BeaconError(
            "The source has no labelled statement. It needs a label column, or criteria that "
            "are under inclusion and exclusion headings."
        )
    summary = SourceSummary(
        files=names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} more"],
        demo=demo,
        style=styles.pop(),
        read=row_count,
        dropped=dict(+dropped),
        has_label_column=bool(label_keys),
    )
    if summary["style"] != "kaggle":  # Kaggle's `__label__0` is not a class name
        modes = (spellings[~by_heading & (eligible == label)].mode() for label in (0, 1))
        if len(own_labels := [names[0] for names in modes if len(names)]) == 2:
            summary["own_labels"] = own_labels
    return Statements(rows.reset_index(drop=True), summary)


def _convert_to_arrow(chunk: tuple[Row, ...], texts: list[str], path: str) -> pa.Table:
    try:
        labels = [row["label"] if "label" in row else row["section"] for row in chunk]
    except KeyError:
        row = next(row for row in chunk if "label" not in row and "section" not in row)
        raise BeaconError(
            f"{path} has no label column (it has {', '.join(row)}). Name the column "
            "`label`, or set source.columns.label to its name."
        ) from None
    columns = {
        "trial_id": [row.get("trial_id", "").strip() for row in chunk],
        "condition": [(row.get("condition") or "").strip() for row in chunk],
        "date": [str(row.get("date") or "") for row in chunk],
        "text": texts,
        "label": ["" if label is None else str(label) for label in labels],
    }
    arrays = {name: pa.array(values, pa.large_string()) for name, values in columns.items()}
    return pa.table(arrays | {"by_heading": pa.array(["label" not in row for row in chunk])})

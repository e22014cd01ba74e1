"""Read the statements of a source that is labelled by category."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from beacon.config.parameters import Source
from beacon.config.records import Provenance
from beacon.curation.demo import generate_demo_categories
from beacon.curation.sources import DEMO, Files, hash_files, list_source_files
from beacon.readers import read_rows
from beacon.storage.hashing import hash_json

SPLIT_ALIASES = {
    "train": {"train", "training"},
    "validation": {"dev", "val", "valid", "validation"},
    "test": {"test"},
}
CHIP_TRAINING_ROWS, CHIP_VALIDATION_ROWS, CHIP_CATEGORIES = 22_962, 7_682, 44


def _infer_split(path: Path) -> str:
    """Return the split that the file name declares, or "" if it declares none."""
    words = re.findall("[a-z]+", path.name.lower())
    return next((split for split, aliases in SPLIT_ALIASES.items() if aliases & {*words}), "")


def _select_files(source: Source) -> Files:
    """List the files. Beside official splits, skip the rest, such as label lists and notes."""
    files = list_source_files(source)
    splits = [_infer_split(path) for path, _ in files]
    if "train" in splits and len(set(splits) - {""}) > 1:
        return [file for file, split in zip(files, splits, strict=True) if split]
    return files


def hash_category_source(source: Source) -> str:
    """Return a hash of the contents and reader options of `source`."""
    if source.path == DEMO:
        return hash_json(generate_demo_categories())
    return hash_files(_select_files(source), source)


def read_categories(source: Source) -> tuple[pd.DataFrame, Provenance]:
    """Read all rows of `source`.

    Returns:
        A table of `id`, `part` (the split that the file name declares, or ""), `text` and
        `category` ("" if unlabelled), and its provenance.

    Raises:
        BeaconError: If a file is missing or cannot be parsed.
    """
    dropped: Counter[str] = Counter()
    if is_demo := source.path == DEMO:
        rows, names = generate_demo_categories(), ["demo_categories.json"]
    else:
        files = _select_files(source)
        columns = {str(role): name for role, name in source.columns.items()}
        has_splits = len({_infer_split(path) for path, _ in files}) > 1
        rows = [
            {
                "id": str(row.get("id", "")),
                "part": _infer_split(path) if has_splits else "",
                "text": row["text"],
                "category": _get_category(row),
            }
            for path, encoding in files
            for row in read_rows(path, encoding=encoding, columns=columns, dropped=dropped)
        ]
        names = [path.name for path, _ in files]
    table = pd.DataFrame(rows)
    _restore_chip_validation_split(table)
    row_count = len(rows) + dropped.total()
    return table, Provenance(files=names, demo=is_demo, read=row_count, dropped=dict(dropped))


def _restore_chip_validation_split(rows: pd.DataFrame) -> None:
    """SemCat-CECCT's train.txt is CHIP 2019's training rows, followed by its validation rows."""
    train = rows[rows["part"].isin(["train", ""])]
    is_concatenated = len(train) == CHIP_TRAINING_ROWS + CHIP_VALIDATION_ROWS
    if is_concatenated and train["category"].nunique() == CHIP_CATEGORIES:
        rows.loc[train.index[CHIP_TRAINING_ROWS:], "part"] = "validation"


def _get_category(row: dict[str, Any]) -> str:
    fields = {name.strip().lower(): value for name, value in row.items()}
    value = fields.get("label", fields.get("category"))
    return "" if value is None else " ".join(str(value).split())

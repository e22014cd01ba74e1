"""Build a corpus from statements that are labelled by category."""

from importlib.resources import files

import numpy as np
import pandas as pd
import yaml

from beacon.config.parameters import Cleaning, Split
from beacon.config.records import CategorySummary, Provenance
from beacon.curation.cleaning import clean_text, detect_script
from beacon.curation.corpus import hash_criteria
from beacon.curation.splits import rank_in_stratum
from beacon.errors import BeaconError
from beacon.storage.hashing import hash_json

SPLIT_NAMES = ["train", "validation", "test"]
UNLABELLED = "unlabelled"
MIN_SCRIPT_FRACTION = 0.05  # of the training rows; a rarer script counts as unknown


def build_category_corpus(
    rows: pd.DataFrame,
    provenance: Provenance,
    cleaning: Cleaning,
    deduplicate: bool,
    split: Split,
    redraw: bool = False,
) -> tuple[pd.DataFrame, CategorySummary]:
    """Clean, label and split the rows.

    Args:
        rows: The table from `read_categories`.
        provenance: The summary from `read_categories`.
        cleaning: The options of `clean_text`.
        deduplicate: Whether to drop training rows that repeat a text and its category.
        split: The fractions and the seed for splits that the source does not declare.
        redraw: Whether to merge a declared validation split into the training rows and draw a new
            one.

    Returns:
        The corpus and its summary. The added columns are `input`, `wording` (the hash of `input`),
        `label` (an index into the summary's categories), `part` (the split) and `unseen`.

    Raises:
        BeaconError: If there are fewer than two categories, or too few rows to validate on.
    """
    rows = rows.assign(input=[clean_text(text, cleaning) for text in rows["text"]])
    rows["wording"] = hash_criteria(rows["input"])
    labelled = rows["category"] != ""
    # "Age" and "age" are one category, under its most frequent spelling.
    folded = rows["category"].str.casefold()
    rows["category"] = rows["category"].groupby(folded).transform(lambda names: names.mode()[0])
    categories = rows.loc[labelled, "category"].value_counts().sort_index()
    if len(categories) < 2:
        raise BeaconError(
            f"Found {len(categories)} categories, but training needs at least two. Name the column "
            "`label` or `category`, or set source.columns.label to its name."
        )
    rows["label"] = categories.index.get_indexer(rows["category"])
    splits = _assign_splits(rows[labelled], categories, split, redraw)
    rows["part"] = splits.reindex(rows.index, fill_value=UNLABELLED)

    is_train = rows["part"] == "train"
    is_duplicate = is_train & rows.duplicated(["part", "wording", "label"]) & deduplicate
    rows["unseen"] = ~rows["wording"].isin(rows.loc[is_train, "wording"])
    scripts = rows.loc[is_train, "input"].map(detect_script).value_counts(normalize=True)
    rows = rows[~is_duplicate].reset_index(drop=True)
    dropped = provenance["dropped"] | {"duplicate training row": int(is_duplicate.sum())}
    return rows, {
        "files": provenance["files"],
        "demo": provenance["demo"],
        "read": provenance["read"],
        "fingerprint": hash_json(rows[["wording", "label", "part"]].to_numpy().tolist()),
        "dropped": {reason: count for reason, count in dropped.items() if count},
        "parts": rows["part"].value_counts().to_dict(),
        "categories": categories.index.tolist(),
        "scripts": scripts.index[scripts >= MIN_SCRIPT_FRACTION].tolist(),
    }


def _assign_splits(rows: pd.DataFrame, sizes: pd.Series, split: Split, redraw: bool) -> pd.Series:
    """Keep the declared splits, and draw the missing ones from the training rows."""
    splits = rows["part"].replace("", "train")
    has_validation = (splits == "validation").any()
    if redraw or not has_validation:
        splits = splits.replace("validation", "train")
        unassigned = rows[splits == "train"]
        rarity = unassigned["category"].map(sizes.rank(method="first"))
        position = rank_in_stratum(unassigned["wording"], rarity, split.seed)
        test_fraction = 0.0 if has_validation or (splits == "test").any() else split.test
        bounds = [1 - split.validation - test_fraction, 1 - test_fraction]
        splits[unassigned.index] = np.take(SPLIT_NAMES, np.searchsorted(bounds, position, "right"))
    if rows.loc[splits == "train", "label"].nunique() < 2 or (splits == "validation").sum() < 5:
        raise BeaconError(
            f"{len(rows)} labelled rows are too few to train and validate on. Add data, or "
            "raise split.validation."
        )
    return splits


def load_chip_english_examples() -> pd.DataFrame:
    """Return the shipped English examples of CHIP's categories, as `text` and `category`."""
    examples = yaml.safe_load(files(__package__).joinpath("chip_english_examples.yml").read_bytes())
    rows = [(text, category) for category, texts in examples.items() for text in texts]
    return pd.DataFrame(rows, columns=["text", "category"])

"""The fixed split into training, validation, calibration and test rows."""

import numpy as np
import pandas as pd

from beacon.config.parameters import Split
from beacon.curation.corpus import SUBTYPES
from beacon.errors import BeaconError
from beacon.text.dates import parse_dates

SPLIT_NAMES = ["train", "validation", "calibration", "test"]  # oldest first in a temporal split
MIN_VALIDATION_ROWS = 10  # of the minority class; with fewer, runs cross-validate


def assign_splits(rows: pd.DataFrame, settings: Split) -> tuple[pd.DataFrame, dict[str, int]]:
    """Assign each row to a split, or to a fold if the validation split would be too small.

    Args:
        rows: The corpus from `curate_statements`.
        settings: The unit of the split, the fractions, the seed and the number of folds.

    Returns:
        The rows with `part` (the split), `unseen` (no training row has the same `wording`) and,
        under cross-validation, `fold`; and the number of dropped rows by reason.

    Raises:
        BeaconError: If a split or fold lacks a class, or a temporal split has no dated positive.
    """
    remainder = 1 - settings.calibration
    train, validation = 1 - settings.validation - settings.test, settings.validation
    fractions = [remainder * train, remainder * validation, settings.calibration]
    dropped = {}
    if settings.by == "date":
        position = _rank_by_date(rows)
        if position.isna().any():
            dropped["no date"] = int(position.isna().sum())
        rows, position = rows[position.notna()], position.dropna()
    else:
        units = rows["group" if settings.by == "group" else "key"]
        codes, subtypes = pd.factorize(rows["subtype"])
        rank = pd.Series(pd.Index(SUBTYPES).get_indexer(subtypes)[codes], index=rows.index)
        position = rank_in_stratum(units, rank, settings.seed)

    expected = rows["label"].value_counts().min() * fractions[1]
    if settings.by == "group" and settings.folds and expected < MIN_VALIDATION_ROWS:
        return _assign_folds(rows, position, settings.folds), dropped

    indices = np.searchsorted(np.cumsum(fractions), position, side="right")
    splits = pd.array(SPLIT_NAMES, "str").take(indices)
    unseen = ~rows["wording"].isin(rows.loc[splits == "train", "wording"])
    rows = rows.assign(part=splits, unseen=unseen).reset_index(drop=True)
    _require_both_classes(rows, rows["part"], ["train", "validation", "test"])
    return rows, dropped


def _assign_folds(rows: pd.DataFrame, position: pd.Series, folds: int) -> pd.DataFrame:
    """Add `fold`. The last fold is also the validation split, which only the swarm uses."""
    fold = (position * folds).astype(int).clip(upper=folds - 1)
    splits = pd.array(SPLIT_NAMES, "str").take((fold == folds - 1).astype(int).to_numpy())
    rows = rows.assign(fold=fold, part=splits, unseen=False).reset_index(drop=True)
    names = [f"cross-validation's fold {number + 1}" for number in range(folds)]
    _require_both_classes(rows, rows["fold"].map(names.__getitem__), names)
    return rows


def rank_in_stratum(units: pd.Series, rank: pd.Series, seed: int) -> pd.Series:
    """Shuffle the units of each stratum, and return each row's position in [0, 1].

    Args:
        units: Each row's integer unit id. The rows of a unit share a position.
        rank: Each row's stratum. A unit belongs to the lowest one among its rows, so low ranks are
            divided most exactly.
        seed: The seed of the shuffle.

    Returns:
        The cumulative fraction of its stratum's rows at the midpoint of each row's unit.
    """
    stratum = rank.groupby(units).transform("min")
    table = pd.DataFrame({"stratum": stratum, "size": rank == stratum}).groupby(units)
    table = table.agg({"stratum": "first", "size": "sum"})
    table = table.iloc[np.argsort(pd.util.hash_array(table.index.to_numpy() ^ seed))]
    sizes = table.groupby("stratum")["size"]
    return units.map((sizes.cumsum() - table["size"] / 2) / sizes.transform("sum"))


def _rank_by_date(rows: pd.DataFrame) -> pd.Series:
    """Return the fraction of positives that predate each row's group, or NaN without a date."""
    dates = parse_dates(rows["date"]).groupby(rows["group"]).transform("min")
    positives = dates[rows["label"]].dropna().sort_values()
    if positives.empty:
        raise BeaconError(
            "split.by=date needs dates, and the positive rows have none. Use registry records, "
            "add a `date` column, or set split.by=group."
        )
    older = pd.Series(positives.searchsorted(dates) / len(positives), index=rows.index)
    return older.where(dates.notna())


def _require_both_classes(rows: pd.DataFrame, splits: pd.Series, names: list[str]) -> None:
    for name in names:
        labels = rows.loc[splits == name, "label"]
        if labels.nunique() < 2:
            raise BeaconError(
                f"The split '{name}' has {labels.sum()} positive and {(~labels).sum()} negative "
                f"rows, and needs both. The corpus has {rows['label'].sum()} positives in "
                f"{rows.loc[rows['label'], 'group'].nunique()} trials or criteria, and "
                f"{(~rows['label']).sum()} negatives. Add data, or raise curation.caps."
            )


def apply_imbalance(rows: pd.DataFrame, ratio: float | None) -> tuple[pd.DataFrame, dict[str, int]]:
    """Drop training `rows` of one class until there are `ratio` negatives per positive.

    The corpus is in hash order, so the positives at a high ratio are a subset of those at a lower
    one. A `ratio` of None drops nothing.

    Returns:
        The remaining rows, and the number of dropped rows by reason.

    Raises:
        BeaconError: Under cross-validation, or if a class would keep fewer than two rows.
    """
    if ratio is None:
        return rows, {}
    if "fold" in rows:
        raise BeaconError("curation.imbalance needs held-out rows. Set split.folds=null.")
    positives, negatives = (
        rows.index[(rows["part"] == "train") & (rows["label"] == label)] for label in (True, False)
    )
    limits = round(len(negatives) / ratio), round(len(positives) * ratio)
    if min(limits) < 2:
        raise BeaconError(
            f"curation.imbalance={ratio:g} leaves too few of {len(positives)} positive and "
            f"{len(negatives)} negative training rows. Set it closer to their actual ratio."
        )
    surplus = positives[limits[0] :].union(negatives[limits[1] :])
    dropped = {"training row beyond curation.imbalance": len(surplus)} if len(surplus) else {}
    return rows.drop(surplus).reset_index(drop=True), dropped


def count_overlap(rows: pd.DataFrame, settings: Split) -> dict[str, int]:
    """Count the groups and the statements of `rows` that occur in several splits.

    Raises:
        RuntimeError: If a statement does, or a group does although `settings` forbids it.
    """
    splits = pd.Series(pd.factorize(rows["part"])[0], index=rows.index)
    overlap = {}
    for name, column in (("groups", "group"), ("statements", "key")):
        grouped = splits.groupby(rows[column], sort=False)
        overlap[name] = int((grouped.min() != grouped.max()).sum())
    if overlap["statements"] or (overlap["groups"] and settings.by != "statement"):
        raise RuntimeError(f"The splits overlap: {overlap}")
    return overlap


def select_split(corpus: pd.DataFrame, split_name: str) -> pd.DataFrame:
    """Return the rows of `corpus` in the split `split_name`."""
    return corpus[corpus["part"] == split_name]


def select_held_out_rows(corpus: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `corpus` that models are scored on: under cross-validation, all."""
    return corpus if "fold" in corpus else corpus[corpus["part"] != "train"]


def get_split_labels(corpus: pd.DataFrame, split_name: str) -> np.ndarray:
    """Return the boolean labels of the rows of `corpus` in the split `split_name`."""
    return np.asarray(corpus.loc[corpus["part"] == split_name, "label"], dtype=bool)

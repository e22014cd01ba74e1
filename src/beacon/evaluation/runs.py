"""Finished runs, and the systems that a study compares."""

from collections.abc import Mapping, Sequence

import pandas as pd

from beacon.config.parameters import Decision
from beacon.config.variants import KEYWORD_RULE, M1_PLAIN, M1_TUNED, TFIDF, TITLES, get_title
from beacon.evaluation.results import FinishedRun
from beacon.stats.calibration import decide_rows

ALL, CORE, UNSEEN = "All test rows", "Core", "Unseen wording"
TUNED = Decision(threshold=None, calibrate=True)
PAPER_DECISION = Decision(threshold=0.5, calibrate=False)
MIN_POSITIVES = 5  # with fewer, a score is uninformative

# A system's held-out rows, in corpus order. A deterministic system has the seed None.
type RowsBySeed = dict[int | None, pd.DataFrame]
type Systems = dict[str, RowsBySeed]


def get_slice_masks(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Return masks of all `rows`, of those on the target disease and of the unseen ones.

    A slice is omitted if it equals all rows or has fewer than `MIN_POSITIVES` positives.
    """
    masks = {CORE: rows["target"], UNSEEN: rows["unseen"]}
    return {ALL: pd.Series(True, index=rows.index)} | {
        name: mask
        for name, mask in masks.items()
        if not mask.all() and rows["label"][mask].sum() >= MIN_POSITIVES
    }


def sort_runs(finished: Mapping[str, Sequence[FinishedRun]]) -> list[FinishedRun]:
    """Flatten `finished` in the order of `TITLES`, simplest first, then user-defined variants."""
    return [run for name in TITLES | dict(finished) for run in finished.get(name, [])]


def gather_systems(runs: list[FinishedRun], baselines: pd.DataFrame) -> Systems:
    """Group `runs` by variant, and add the threshold controls of M1 and the `baselines`."""
    systems: Systems = {}
    for run in runs:
        seeds = systems.setdefault(get_title(run.summary["variant"]), {})
        seeds[run.summary["seed"]] = run.predictions
    # M1 under both kinds of threshold isolates the threshold's contribution to any gain.
    if "M1" in systems:
        for name, settings in ((M1_TUNED, TUNED), (M1_PLAIN, PAPER_DECISION)):
            systems[name] = _refit_decisions(systems["M1"], settings)
    for name, rows in baselines.groupby("system", sort=False):
        systems[str(name)] = {None: rows.reset_index(drop=True)}
    return systems


def apply_paper_threshold(systems: Systems) -> Systems:
    """Return the neural `systems`, with decisions at an uncalibrated threshold of 0.5."""
    return {
        name: _refit_decisions(seeds, PAPER_DECISION)
        for name, seeds in systems.items()
        if name not in (M1_TUNED, M1_PLAIN, TFIDF, KEYWORD_RULE)
    }


def _refit_decisions(seeds: RowsBySeed, settings: Decision) -> RowsBySeed:
    return {seed: decide_rows(rows, settings)[0] for seed, rows in seeds.items()}


def get_reference_rows(systems: Systems) -> pd.DataFrame:
    """Return the rows of one of `systems`. All have the same labels and groups."""
    return next(iter(next(iter(systems.values())).values()))


def filter_rows(systems: Systems, mask: pd.Series) -> Systems:
    """Return `systems` with only the rows that `mask` selects."""
    return {
        name: {seed: rows[mask] for seed, rows in seeds.items()} for name, seeds in systems.items()
    }


def filter_split(systems: Systems, split_name: str) -> Systems:
    """Return `systems` with only the rows of the split `split_name`."""
    return filter_rows(systems, get_reference_rows(systems)["part"] == split_name)


def group_by_slice(systems: Systems) -> dict[str, Systems]:
    """Return the test rows of `systems`, by slice."""
    test = filter_split(systems, "test")
    masks = get_slice_masks(get_reference_rows(test))
    return {name: filter_rows(test, mask) for name, mask in masks.items()}


def concatenate_seeds(seeds: RowsBySeed) -> pd.DataFrame:
    """Concatenate the rows of all `seeds`."""
    return pd.concat(seeds.values(), ignore_index=True)

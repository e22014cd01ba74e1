"""The behaviour suite: whether a model distinguishes common criteria from their opposites."""

from importlib.resources import files

import numpy as np
import pandas as pd
import yaml

from beacon.config.records import RunSummary
from beacon.config.variants import get_title
from beacon.curation.opposites import is_about_eligibility
from beacon.curation.preparation import Preparation

ALL_PAIRS = "all pairs"


def load_opposite_pairs() -> dict[str, list[list[str]]]:
    """Return the pairs by kind: an inclusion criterion, then its opposite, an exclusion."""
    return yaml.safe_load(files(__package__).joinpath("opposite_pairs.yml").read_bytes())


def build_pair_rows(preparation: Preparation) -> pd.DataFrame:
    """Return the suite as `kind`, `pair`, `input` and `label`, in the format of `preparation`.

    The table is empty for a task to which the suite does not apply.
    """
    condition = preparation.disease or "cancer"
    table = pd.DataFrame(
        {"kind": kind, "pair": pair[0], "input": preparation.compose_input(condition, text)}
        | {"label": text == pair[0]}
        for kind, pairs in load_opposite_pairs().items()
        for pair in pairs
        for text in pair
    )
    # Without a condition in its input, a single-disease model cannot tell that a row is on target.
    lacks_condition = preparation.condition == "unused" and preparation.disease
    is_applicable = preparation.style == "registry" and is_about_eligibility(preparation)
    return table if is_applicable and not lacks_condition else table[:0]


def compute_pair_accuracy(rows: pd.DataFrame, flagged: np.ndarray) -> dict[str, float]:
    """Return the fraction of pairs with both statements correct, overall and by kind.

    `flagged` has one boolean decision for each of the `rows` of `build_pair_rows`.
    """
    correct = (rows["label"] == flagged).groupby([rows["kind"], rows["pair"]], sort=False).all()
    if correct.empty:
        return {}
    return {ALL_PAIRS: float(correct.mean())} | correct.groupby("kind", sort=False).mean().to_dict()


def build_behaviour_table(runs: list[RunSummary]) -> pd.DataFrame:
    """Return each system's pair accuracies in `runs`, averaged over seeds."""
    table = pd.DataFrame(
        {"system": get_title(run["variant"])} | run["behaviour"]
        for run in runs
        if run.get("behaviour")
    )
    return table.groupby("system", sort=False, as_index=False).mean() if len(table) else table

"""The training rows of the stack's members, and of the TF-IDF control."""

import numpy as np
import pandas as pd

from beacon.curation.corpus import label_statements
from beacon.curation.opposites import compose_opposite_inputs
from beacon.curation.preparation import Preparation
from beacon.text.dates import parse_dates

# Inverting twice paraphrases a statement, so the model learns that only polarity matters.
INVERSION_ROUNDS = 3


def build_every_disease_rows(
    statements: pd.DataFrame,
    corpus: pd.DataFrame,
    preparation: Preparation,
    by_date: bool,
    spare_rows: int,
    target_repeats: int,
    opposites: bool = False,
) -> pd.DataFrame:
    """Build training rows that are labelled by eligibility, regardless of the disease.

    They are the corpus's training rows, then off-target statements that its caps dropped. Those
    never share a group with a held-out row.

    Args:
        statements: All statements of the source.
        corpus: The split corpus.
        preparation: The task.
        by_date: Whether the split is temporal. Extra rows must then predate all held-out rows.
        spare_rows: The maximum number of extra rows.
        target_repeats: The `count` of each row on the target disease.
        opposites: Whether each row is followed by its opposites, if it has any.

    Returns:
        A table of `input`, `is_opposite`, `label`, `count` and `weight`, in order of priority.
    """
    train, held_out = corpus[corpus["part"] == "train"], corpus[corpus["part"] != "train"]
    extra = label_statements(statements, preparation)
    extra = extra[~extra["group"].isin(held_out["group"]) & ~extra["target"]]
    # Excluding held-out criteria too keeps the report's unseen slice out of training.
    extra = extra[~extra["wording"].isin(corpus["wording"])]
    if by_date:
        dates = parse_dates(pd.concat([extra["date"], held_out["date"]], ignore_index=True))
        extra = extra[(dates[: len(extra)] < dates[len(extra) :].min()).to_numpy()]
    # Other cancers are the most similar to the target, so they come first.
    extra = extra.assign(is_non_cancer=extra["subtype"].str.endswith("non_cancer"))
    extra = extra.sort_values(["is_non_cancer", "wording", "eligible", "input"])
    extra = extra.drop_duplicates(["wording", "eligible"]).head(spare_rows)
    rows = pd.concat([train, extra], ignore_index=True).assign(is_opposite=False)
    if opposites:
        rows = _add_opposites(rows, corpus, preparation)
    count = np.where(rows["target"], target_repeats, 1)
    return rows[["input", "is_opposite"]].assign(label=rows["eligible"], count=count, weight=1.0)


def _add_opposites(
    rows: pd.DataFrame, corpus: pd.DataFrame, preparation: Preparation
) -> pd.DataFrame:
    rounds = [rows]
    for _ in range(INVERSION_ROUNDS):
        inputs = compose_opposite_inputs(rounds[-1], preparation, corpus)
        inverted = rounds[-1].loc[inputs.index].assign(input=inputs, is_opposite=True)
        rounds.append(inverted.assign(eligible=~inverted["eligible"]))
    rows = pd.concat(rounds)
    is_duplicate = rows["is_opposite"] & rows["input"].str.lower().duplicated().to_numpy()
    return rows[~is_duplicate].sort_index(kind="stable", ignore_index=True)

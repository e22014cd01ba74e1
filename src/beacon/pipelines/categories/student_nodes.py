"""Distil the multilingual members into a small network for another script."""

from typing import Any, cast

import numpy as np
import pandas as pd

from beacon.config.parameters import Categories
from beacon.config.records import CategorySummary, Provenance
from beacon.curation.cleaning import clean_text, detect_script
from beacon.errors import BeaconError
from beacon.inference.distillation import label_pool
from beacon.members.interface import TrainingInputs, Weights
from beacon.pipelines.categories.member_nodes import build_members, create_multilingual_vote
from beacon.pipelines.types import CheckpointStore, Encoder


def label_for_student(
    student_source: tuple[pd.DataFrame, Provenance],
    summary: CategorySummary,
    settings: Categories,
    seed: int,
    **trained: Any,
) -> pd.DataFrame:
    """Label statements in other scripts with the multilingual members.

    Args:
        student_source: The pool's rows, whose `category` may be empty, and their provenance.
        summary: The summary of the category corpus.
        settings: The `categories` parameters.
        seed: The random seed.
        **trained: Each multilingual member's encoder and final weights.

    Returns:
        The student's training rows; see `label_pool`.

    Raises:
        BeaconError: If a row has an unknown category, or none is in another script.
    """
    from beacon.curation.categories import load_chip_english_examples
    from beacon.members.network import NetworkMember

    vote, rows = create_multilingual_vote(settings.members), student_source[0]
    assert vote and settings.student  # guaranteed by parameter validation
    teachers = build_members({name: settings.members[name] for name in vote.weights}, trained)
    for teacher in teachers.values():
        cast(NetworkMember, teacher).precision = settings.student.network.training.precision
    if settings.student.chip_examples:
        rows = pd.concat([load_chip_english_examples(), rows], ignore_index=True)
    names = pd.Index(summary["categories"]).str.casefold()
    rows = rows.assign(label=names.get_indexer(rows["category"].str.casefold()))
    if len(unknown := rows.loc[(rows["label"] < 0) & (rows["category"] != ""), "category"]):
        raise BeaconError(
            f"categories.student has rows with the label {unknown.iloc[0]!r}, which the training "
            "rows lack. Use one of their categories, or leave the label empty."
        )
    rows = rows.sort_values("label", ascending=False, kind="stable").drop_duplicates("text")
    rows["input"] = [clean_text(text, settings.cleaning) for text in rows["text"]]
    rows = rows[~rows["input"].map(detect_script).isin([None, *summary["scripts"]])]
    if rows.empty:
        raise BeaconError(
            "categories.student.path has no text in a script that the training rows lack. "
            "Give criteria in the other language, or set it to null."
        )

    def compute_teacher_logits(texts: list[str]) -> np.ndarray:
        logits = {name: teacher.logits(texts, "Labelling") for name, teacher in teachers.items()}
        return vote.combine_logits(logits)

    pool = rows.drop_duplicates("input")[["input", "label"]].reset_index(drop=True)
    return label_pool(pool, compute_teacher_logits, len(names), settings.student.statements, seed)


def train_student(
    student_rows: pd.DataFrame,
    student_encoder: Encoder,
    student_checkpoints: CheckpointStore | None,
    settings: Categories,
    seed: int,
) -> Weights:
    """Train the student. No validation row is in its script, so the last epoch is kept.

    Args:
        student_rows: The result of `label_for_student`.
        student_encoder: The pretrained encoder.
        student_checkpoints: Where the training state is saved, and resumed from.
        settings: The `categories` parameters.
        seed: The random seed.

    Returns:
        The trained weights.
    """
    from beacon.members.network import NetworkMember

    assert settings.student
    class_count = len(student_rows["shares"].iloc[0])
    inputs = TrainingInputs(student_rows, class_count, seed, student_encoder, student_checkpoints)
    return NetworkMember.fit(settings.student.network, inputs)[0]

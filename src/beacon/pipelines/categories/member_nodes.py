"""The nodes that curate the category corpus, and train and score each member."""

from typing import Any

import numpy as np
import pandas as pd

from beacon.config.parameters import Cleaning, MemberSettings, Split, parse_member
from beacon.config.records import CategorySummary, History, Provenance
from beacon.inference.combiners import Combiner
from beacon.members import build_member, get_member_class
from beacon.members.interface import Member, TrainingInputs, Weights
from beacon.pipelines.types import CheckpointStore, Encoder


def curate_categories(
    category_source: tuple[pd.DataFrame, Provenance],
    cleaning: Cleaning,
    deduplicate: bool,
    redraw: bool,
    split: Split,
) -> tuple[pd.DataFrame, CategorySummary]:
    """Clean and split the labelled statements.

    Args:
        category_source: The rows, and a record of the files that they came from.
        cleaning: The text cleaning parameters.
        deduplicate: Whether to drop duplicate rows.
        redraw: Whether to draw a new validation split in place of the source's.
        split: The split parameters.

    Returns:
        The corpus and its summary.
    """
    from beacon.curation.categories import build_category_corpus

    rows, provenance = category_source
    return build_category_corpus(rows, provenance, cleaning, deduplicate, split, redraw)


def train_member(
    corpus: pd.DataFrame,
    encoder: Encoder | None,
    checkpoints: CheckpointStore | None,
    settings: Any,
    seed: int,
    share: float = 1.0,
    gamma: float | None = None,
) -> tuple[Weights, History]:
    """Train one member on the training split, with macro F1 as the validation metric.

    Args:
        corpus: The category corpus.
        encoder: The pretrained encoder, or None for n-grams.
        checkpoints: Where the training state is saved, and resumed from.
        settings: The member's parameters.
        seed: The random seed.
        share: For the paper's data ablation, the fraction of each category to keep.
        gamma: For the paper's loss ablation, overrides the focal loss exponent.

    Returns:
        The weights and the training history.
    """
    from beacon.curation.categories import load_chip_english_examples
    from beacon.curation.splits import select_split
    from beacon.stats.multiclass import compute_macro_f1

    rows, validation = select_split(corpus, "train"), select_split(corpus, "validation")
    shuffled = rows.sample(frac=1, random_state=0).groupby("label")["label"]
    is_kept = shuffled.cumcount() < np.ceil(share * shuffled.transform("size"))
    labels, class_count = validation["label"].to_numpy(), int(corpus["label"].max()) + 1

    def compute_f1(logits: np.ndarray) -> float:
        return compute_macro_f1(labels, logits.argmax(axis=1), class_count)

    member = parse_member(dict(settings) | ({} if gamma is None else {"gamma": gamma}))
    rows = rows[is_kept[rows.index]]
    if member.kind == "transformer" and member.chip_examples:
        examples = load_chip_english_examples().merge(rows[["category", "label"]].drop_duplicates())
        rows = pd.concat([rows, examples.assign(input=examples["text"])], ignore_index=True)
    rows, texts = rows.assign(count=1, weight=1.0), validation["input"].tolist()
    inputs = TrainingInputs(rows, class_count, seed, encoder, checkpoints, None, texts, compute_f1)
    return get_member_class(member.kind).fit(member, inputs)


def score_member(
    corpus: pd.DataFrame, encoder: Encoder | None, member_weights: Weights, settings: Any
) -> dict[str, np.ndarray]:
    """Score the validation and test splits with one member.

    Args:
        corpus: The category corpus.
        encoder: The pretrained encoder, or None for n-grams.
        member_weights: The result of `train_member`.
        settings: The member's parameters.

    Returns:
        The logits [rows, classes] of each split that has rows.
    """
    from beacon.curation.splits import select_split

    member = build_member(parse_member(settings), encoder, member_weights)
    texts = {name: select_split(corpus, name)["input"].tolist() for name in ("validation", "test")}
    return {name: member.logits(inputs, "Scoring") for name, inputs in texts.items() if inputs}


def finish_member(
    corpus: pd.DataFrame,
    encoder: Encoder | None,
    checkpoints: CheckpointStore | None,
    member_weights: Weights,
    settings: Any,
    seed: int,
    final_fit: bool,
) -> Weights:
    """Run the final fit, which also trains on the validation rows.

    Args:
        corpus: The category corpus.
        encoder: The pretrained encoder, or None for n-grams.
        checkpoints: Where the training state is saved, and resumed from.
        member_weights: The result of `train_member`.
        settings: The member's parameters.
        seed: The random seed.
        final_fit: If false, `member_weights` is returned unchanged.

    Returns:
        The weights to package.
    """
    from beacon.curation.splits import select_split

    if not final_fit:
        return member_weights
    rows = pd.concat([select_split(corpus, "validation"), select_split(corpus, "train")])
    rows = rows.drop_duplicates(["wording", "label"], keep="last").assign(count=1, weight=1.0)
    member, class_count = parse_member(settings), int(corpus["label"].max()) + 1
    inputs = TrainingInputs(rows, class_count, seed, encoder, checkpoints, member_weights)
    return get_member_class(member.kind).fit(member, inputs)[0]


def build_members(
    settings: dict[str, MemberSettings], trained: dict[str, Any]
) -> dict[str, Member]:
    """Build each member in `settings` from its encoder and final weights in `trained`."""
    return {
        key: build_member(member, trained[f"{key}.member_encoder"], trained[f"{key}.final_weights"])
        for key, member in settings.items()
    }


def create_multilingual_vote(settings: dict[str, MemberSettings]) -> Combiner | None:
    """Return a soft vote of the multilingual members in `settings`, or None if there are none.

    A stacker is not used, because it would be fitted to the wrong language.
    """
    names = [name for name, member in settings.items() if getattr(member, "multilingual", False)]
    return Combiner(method="voting", weights=dict.fromkeys(names, 1.0)) if names else None

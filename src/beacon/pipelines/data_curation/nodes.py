"""The nodes that turn the source files into a corpus with frozen splits."""

import logging

import pandas as pd

from beacon.config.parameters import Curation, Disease, Split
from beacon.config.records import CorpusSummary, SourceSummary
from beacon.curation.preparation import Preparation
from beacon.curation.sources import Statements
from beacon.vocabulary import Vocabulary

logger = logging.getLogger(__name__)


def read_statements(source: Statements) -> tuple[pd.DataFrame, SourceSummary]:
    """Return the rows of `source` and its summary, so that each is stored as a dataset."""
    return source.rows, source.summary


def build_corpus(
    statements: pd.DataFrame,
    source_summary: SourceSummary,
    vocabulary: Vocabulary,
    disease: Disease,
    settings: Curation,
    split: Split,
) -> tuple[pd.DataFrame, CorpusSummary]:
    """Label, curate and split the statements.

    Args:
        statements: The rows from `read_statements`.
        source_summary: The summary from `read_statements`.
        vocabulary: The disease names and synonyms.
        disease: The target disease.
        settings: The `curation` parameters.
        split: The split parameters.

    Returns:
        The corpus, and its summary with the count of dropped rows per reason.

    Raises:
        BeaconError: If a split lacks one of the classes.
    """
    from beacon.curation import corpus as curation
    from beacon.curation import splits
    from beacon.curation.summary import summarize_corpus

    preparation = curation.choose_preparation(statements, source_summary, disease, vocabulary)
    curated, curation_drops, conflicts = curation.curate_statements(
        statements, preparation, settings
    )
    corpus, split_drops = splits.assign_splits(curated, split)
    corpus, imbalance_drops = splits.apply_imbalance(corpus, settings.imbalance)
    dropped = curation_drops | split_drops | imbalance_drops
    summary = summarize_corpus(corpus, source_summary, dropped, conflicts, preparation, split)
    logger.info(
        "Read %d rows and kept %d, %d of them positive. Dropped: %s. Label conflicts: %d.",
        summary["read"],
        len(corpus),
        corpus["label"].sum(),
        "; ".join(f"{n} {reason}" for reason, n in summary["dropped"].items()) or "none",
        conflicts,
    )
    logger.info("The task is %s.", preparation.subject)
    if "folds" in summary:
        logger.info("One class is small, so models are cross-validated (split.folds).")
    return corpus, summary


def gather_every_disease(
    statements: pd.DataFrame,
    corpus: pd.DataFrame,
    corpus_summary: CorpusSummary,
    spare_rows: int,
    target_repeats: int,
    opposites: bool,
) -> pd.DataFrame:
    """Build the stack members' training rows, which cover all diseases.

    Args:
        statements: All source rows, including those that curation dropped.
        corpus: The curated rows, whose held-out splits must not leak.
        corpus_summary: Its summary.
        spare_rows: The maximum number of rows from outside the corpus.
        target_repeats: The draw count of a row on the target disease.
        opposites: Whether to add opposite statements.

    Returns:
        The `rows` of a `TrainingInputs`.
    """
    from beacon.curation.every_disease import build_every_disease_rows

    preparation = Preparation(**corpus_summary["preparation"])
    by_date = corpus_summary["split"]["by"] == "date"
    return build_every_disease_rows(
        statements, corpus, preparation, by_date, spare_rows, target_repeats, opposites
    )


def compose_pairs(corpus_summary: CorpusSummary) -> pd.DataFrame:
    """Return the behavioural test's pairs of opposites, prepared as in `corpus_summary`."""
    from beacon.evaluation.behaviour import build_pair_rows

    return build_pair_rows(Preparation(**corpus_summary["preparation"]))

"""The summary of a corpus, which accounts for every row that was read."""

import pandas as pd

from beacon.config.parameters import Split
from beacon.config.records import CorpusSummary, SourceSummary
from beacon.curation.corpus import SUBTYPES
from beacon.curation.preparation import Preparation
from beacon.curation.splits import SPLIT_NAMES, count_overlap
from beacon.storage.hashing import hash_json


def summarize_corpus(
    corpus: pd.DataFrame,
    source: SourceSummary,
    dropped: dict[str, int],
    conflicts: int,
    preparation: Preparation,
    split: Split,
) -> CorpusSummary:
    """Describe a split corpus for the log, the report and the model card.

    Args:
        corpus: The split corpus.
        source: The summary of its source.
        dropped: The number of rows that curation dropped, by reason.
        conflicts: The number of statements that have both labels.
        preparation: The task.
        split: The settings of the split.

    Returns:
        The summary, which is JSON-serializable.

    Raises:
        RuntimeError: If the kept and dropped rows do not sum to those read, or the splits overlap.
    """
    dropped = source["dropped"] | dropped
    if source["read"] != len(corpus) + sum(dropped.values()):
        raise RuntimeError(f"Rows are unaccounted for: {source['read']=} {len(corpus)=} {dropped}")
    counts = corpus.groupby(["subtype", "part"]).size().unstack(fill_value=0)
    counts = counts.reindex(columns=SPLIT_NAMES, fill_value=0)
    identity = pd.util.hash_pandas_object(corpus[["key", "label", "part"]], index=False)
    summary: CorpusSummary = {
        "fingerprint": hash_json(identity.tolist()),
        "files": source["files"],
        "demo": source["demo"],
        "read": source["read"],
        "kept": len(corpus),
        "dropped": dropped,
        "conflicts": conflicts,
        "split": split.model_dump(exclude={"folds"}),
        "overlap": count_overlap(corpus, split),
        "composition": counts.filter(SUBTYPES, axis="index").to_dict("index"),
        "preparation": preparation.model_dump(mode="json"),
    }
    if "fold" in corpus:
        summary["folds"] = corpus["fold"].nunique()
    return summary

"""Build a labelled, deduplicated and capped corpus from statements."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product, starmap
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.utils import gen_batches

from beacon.config.parameters import Caps, Curation, Disease
from beacon.config.records import SourceSummary
from beacon.config.threads import map_in_threads
from beacon.curation.preparation import (
    ELIGIBILITY_LABELS,
    ConditionUse,
    Preparation,
    split_conditions,
    split_kaggle_row,
)
from beacon.errors import BeaconError
from beacon.vocabulary import Vocabulary, mentions_cancer

SUBTYPES = list(Caps.model_fields)  # the positive class first
SEPARATORS = r"[^\pL\pN<>=+]{2,}|[^\pL\pN<>=+ ]"
DISEASE_KINDS = ("target", "other_cancer", "non_cancer")
DEFAULT_DISEASE = "breast cancer"
AUTO_MIN_POSITIVES = 20  # eligible statements of the default disease
REQUIRED_CONDITION_FRACTION = 0.9  # if this many statements have one, inputs require it
ROWS_PER_BLOCK = 32_768  # allocating Python strings for the whole corpus at once is slow


def choose_preparation(
    rows: pd.DataFrame, summary: SourceSummary, disease: Disease, vocabulary: Vocabulary
) -> Preparation:
    """Resolve the task: its target disease, its labels and the format of its inputs.

    Args:
        rows: The statements of `read_source`.
        summary: Their source summary.
        disease: The disease's name or "none". "auto" selects breast cancer if the labels come from
            headings and it has `AUTO_MIN_POSITIVES` eligible statements, or all of them.
        vocabulary: Defines the disease.

    Returns:
        The preparation for training and screening.

    Raises:
        BeaconError: If a disease is named, but no trial has a condition to match.
    """
    labels = summary.get("own_labels")
    untargeted = Preparation(
        style=summary["style"],
        condition=infer_condition_use(rows, summary),
        disease=None,
        synonyms=disease.synonyms,
        reads=disease.reads,
        own_labels=(labels[0], labels[1]) if labels else None,
    )
    name = (disease.name or "none").strip()
    is_auto = name.lower() == "auto"
    if name.lower() in ("none", "") or (is_auto and summary["has_label_column"]):
        return untargeted
    lacks_conditions = untargeted.condition == "unused" and disease.reads == "condition"
    if lacks_conditions and not summary["has_label_column"]:
        if is_auto:
            return untargeted
        raise BeaconError(
            f"No trial has a condition, so none can be matched to {name}. Add a `condition` "
            "column, put AACT's conditions.txt beside eligibilities.txt, or set disease.name=none."
        )
    name = DEFAULT_DISEASE if is_auto else name
    definition = vocabulary.get_disease(name, disease.synonyms)
    targeted = untargeted.copy_with(disease=name, definition=definition, own_labels=None)
    if is_auto:
        eligible = rows[rows["eligible"]]
        targets = map(targeted.is_target, eligible["condition"], eligible["text"], strict=True)
        count = sum(islice(filter(None, targets), AUTO_MIN_POSITIVES))
        if count < min(AUTO_MIN_POSITIVES, len(eligible)):
            return untargeted
    return targeted


def infer_condition_use(rows: pd.DataFrame, summary: SourceSummary) -> ConditionUse:
    """Return whether inputs are prefixed with a condition, from how many `rows` have one.

    It is "unused" if the style in `summary` is Kaggle's, whose texts contain their condition.
    """
    fraction = 0.0 if summary["style"] == "kaggle" else (rows["condition"] != "").mean()
    if fraction >= REQUIRED_CONDITION_FRACTION:
        return "required"
    return "optional" if fraction else "unused"


def label_statements(rows: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """Derive the model's inputs and labels.

    Args:
        rows: Has `trial_id`, `condition`, `text` and `eligible`.
        preparation: The task.

    Returns:
        The rows, with `input` instead of `text`, and with `target` (on the target disease), `label`
        (target and eligible), `subtype`, `wording` (the criterion's hash) and `group` (the trial
        id's hash, or else `wording`).
    """
    texts, conditions, futures = rows["text"], [], []
    with ThreadPoolExecutor(1) as pool:  # Arrow releases the GIL
        for block in _split_into_blocks(rows):
            condition, criteria = block["condition"], block["text"]
            if preparation.style == "kaggle":
                condition, criteria = _split_kaggle_rows(criteria)
            conditions.append(condition)
            futures.append(pool.submit(hash_criteria, criteria))
        kinds = _classify_diseases(pd.concat(conditions), texts, preparation)
    if preparation.condition != "unused":
        pairs = zip(rows["condition"].tolist(), texts.tolist(), strict=True)
        texts = list(starmap(preparation.compose_input, pairs))
    subtypes = list(map("_".join, product(ELIGIBILITY_LABELS, DISEASE_KINDS)))
    subtype_codes = kinds + len(DISEASE_KINDS) * rows["eligible"].to_numpy()
    text_hashes = np.concatenate([future.result() for future in futures])
    trial_ids = _impute_trial_ids(rows["trial_id"], texts, text_hashes)
    has_trial = (trial_ids != "").to_numpy()
    group = text_hashes.copy()
    group[has_trial] = _hash_strings(trial_ids[has_trial].str.upper())
    return rows.drop(columns="text").assign(
        trial_id=trial_ids,
        input=texts,
        target=kinds == 0,
        label=(kinds == 0) & rows["eligible"],
        subtype=pd.array(subtypes, "str").take(subtype_codes),
        wording=text_hashes,
        group=group,
    )


def _impute_trial_ids(trial_ids: pd.Series, inputs: Any, text_hashes: np.ndarray) -> pd.Series:
    """Give a row without an id that of a trial with the same input, or else the same hash.

    It may be a copy of that trial's row, and so must be in the same split.
    """
    known = trial_ids.where(trial_ids != "")
    if known.isna().all() or known.notna().all():
        return trial_ids
    ordered = known.sort_values()
    for key in (inputs, text_hashes):
        known = known.fillna(ordered.groupby(pd.Series(key, known.index)).transform("first"))
    return known.fillna("")


def _split_kaggle_rows(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    schema = pa.struct([("condition", pa.large_string()), ("criterion", pa.large_string())])
    conditions, criteria = pa.array(map(split_kaggle_row, texts.tolist()), schema).flatten()
    return conditions.to_pandas(), criteria.to_pandas()


def _classify_diseases(
    conditions: pd.Series, texts: pd.Series, preparation: Preparation
) -> np.ndarray:
    """Return each row's index in `DISEASE_KINDS`, matching each distinct condition once."""
    # The condition is already split from a Kaggle row.
    registry = preparation.copy_with(style="registry")

    def classify_row(condition: str, text: str) -> int:
        if registry.is_target(condition, text):
            return 0
        return 1 if mentions_cancer(registry.get_disease_evidence(condition, text)) else 2

    codes, uniques = pd.factorize(conditions)
    kinds = np.array([classify_row(condition, "") for condition in uniques], dtype=int)[codes]
    is_blank = np.array([not split_conditions(condition) for condition in uniques], dtype=bool)
    pending = is_blank[codes] | (registry.reads == "statement")  # these depend on the text too
    pairs = zip(conditions.array[pending].tolist(), texts.array[pending].tolist(), strict=True)
    kinds[pending] = list(starmap(classify_row, pairs))
    return kinds


def curate_statements(
    rows: pd.DataFrame, preparation: Preparation, settings: Curation
) -> tuple[pd.DataFrame, dict[str, int], int]:
    """Label the statements, drop duplicates and apply the caps.

    Args:
        rows: As for `label_statements`.
        preparation: The task.
        settings: The policies for conflicts and other diseases, and the cap of each subtype.

    Returns:
        The corpus in the order of its hash column `key`, the number of dropped rows by reason, and
        the number of statements that have both labels.

    Raises:
        BeaconError: If no positive row remains.
    """
    labelled = label_statements(rows.reset_index(drop=True), preparation)
    eligible_wins = settings.conflicts == "eligible_wins"
    labelled["key"] = _hash_statements(labelled, per_trial=not eligible_wins)
    rows = labelled[["key", "eligible", "target", "subtype"]]  # the texts are copied once, last
    dropped: dict[str, int] = {}

    def drop_rows(reason: str, mask: pd.Series) -> None:
        nonlocal rows
        if mask.any():
            dropped[reason] = int(mask.sum())
            rows = rows[~mask]

    if settings.other_eligible == "drop":
        drop_rows("eligible, but on another disease", rows["eligible"] & ~rows["target"])

    drop_rows("duplicate", rows.duplicated(["key", "eligible"]))
    conflicting = rows.duplicated("key", keep=False)
    conflicts = int(conflicting.sum()) // 2
    if eligible_wins:
        drop_rows("not eligible, but also listed as eligible", conflicting & ~rows["eligible"])

    # Hash order makes the corpus independent of the order of files and rows.
    rows = rows.sort_values(["key", "eligible"])
    for subtype, cap in settings.caps:
        if cap is not None:
            in_subtype = rows["subtype"] == subtype
            drop_rows(f"over the cap on {subtype}", in_subtype & (in_subtype.cumsum() > cap))

    rows = labelled.drop(columns="condition").take(rows.index).reset_index(drop=True)
    if not rows["label"].any():
        raise BeaconError(
            f"No eligible statement is on {preparation.disease or 'any disease'}. Check the "
            "labels, set disease.name to the source's disease, or set disease.name=none."
        )
    return rows, dropped, conflicts


def _hash_statements(rows: pd.DataFrame, per_trial: bool) -> np.ndarray:
    """Hash each input, ignoring case and trailing punctuation."""

    def hash_block(block: pd.DataFrame) -> np.ndarray:
        statement = block["input"].str.lower().str.rstrip(".;, ")
        return _hash_strings(block["trial_id"] + "\n" + statement if per_trial else statement)

    blocks = _split_into_blocks(rows[["trial_id", "input"]])
    return np.concatenate(map_in_threads(hash_block, blocks))


def hash_criteria(criteria: pd.Series) -> np.ndarray:
    """Hash `criteria` to int64, ignoring case, spacing and punctuation but not comparators."""
    codes, uniques = pd.factorize(criteria)
    # The pattern skips single spaces between words, because replacing each one is slow.
    words = pc.replace_substring_regex(pa.array(uniques.str.lower()), SEPARATORS, " ")
    return _hash_strings(pd.Series(words, dtype="str").str.strip())[codes]


def _split_into_blocks(rows: pd.DataFrame) -> list[pd.DataFrame]:
    return [rows.iloc[block] for block in gen_batches(len(rows), ROWS_PER_BLOCK)]


def _hash_strings(texts: pd.Series) -> np.ndarray:
    return pd.util.hash_array(texts.to_numpy(dtype=object), categorize=False).view(np.int64)

"""Error analysis by the linguistic patterns that the paper found difficult."""

import pandas as pd

from beacon.curation.preparation import Preparation
from beacon.evaluation.runs import Systems, concatenate_seeds, filter_rows, get_reference_rows
from beacon.stats.metrics import compute_row_metrics
from beacon.text import negation
from beacon.text.words import build_word_pattern

# The patterns also match the Kaggle corpus's spellings (hertwo, brcaone).
PATTERNS = {
    "Negation": build_word_pattern(negation.GENERAL, negation.EXCEPTIONS, ["unable"]),
    "Temporal": (
        r"\b(?:hours?|days?|weeks?|months?|prior|previous(?:ly)?|within|before|after|since|during"
        r"|history|current(?:ly)?|past|ongoing|recent(?:ly)?)\b"
    ),
    "Biomarker": (
        r"\b(?:her[ -]?(?:2|two)|erbb\w*|er|pg?r|hr|brca\w*|egfr|alk|[kn]ras|braf|pik\w+ca|psa"
        r"|pd[ -]?l\w*|ki[ -]?67|ihc|fish|receptors?|mutations?|triple[ -]negative)\b"
    ),
}
CONJUNCTION = r"\b(?:and|or)\b|;"
EXAMPLES_PER_PATTERN = 3


def _build_pattern_masks(rows: pd.DataFrame, preparation: Preparation) -> dict[str, pd.Series]:
    criteria = rows["input"].map(preparation.extract_criterion).str.lower()
    masks = {name: criteria.str.contains(pattern) for name, pattern in PATTERNS.items()}
    masks["Several conditions"] = criteria.str.count(CONJUNCTION) >= 2
    masks["None of these"] = ~pd.DataFrame(masks).any(axis=1)
    return {name: mask for name, mask in masks.items() if mask.any()}


def count_errors_by_pattern(systems: Systems, preparation: Preparation) -> pd.DataFrame:
    """Count each system's errors on the rows that match each pattern.

    Args:
        systems: The predictions of each system and seed, on the same rows.
        preparation: The settings that composed the inputs.

    Returns:
        A row per pattern (column `wording`) and system, with the row count, error rate, F1, and the
            mean false positives and false negatives per seed.
    """
    table = []
    for pattern_name, mask in _build_pattern_masks(
        get_reference_rows(systems), preparation
    ).items():
        for name, seeds in filter_rows(systems, mask).items():
            scores = compute_row_metrics(concatenate_seeds(seeds))
            table.append(
                {"wording": pattern_name, "system": name, "rows": int(mask.sum())}
                | {"error_rate": 1 - scores["accuracy"], "f1": scores["f1"]}
                | {error: scores[error] / len(seeds) for error in ("fp", "fn")}
            )
    return pd.DataFrame(table)


def find_worst_errors(
    seeds: dict[int | None, pd.DataFrame], preparation: Preparation
) -> pd.DataFrame:
    """Select the most confident errors of each pattern, among rows that half the seeds get wrong.

    Args:
        seeds: One system's predictions by seed, on the same rows.
        preparation: The settings that composed the inputs.

    Returns:
        Up to `EXAMPLES_PER_PATTERN` rows per pattern, most confident first. No criterion appears
            twice.
    """
    rows = next(iter(seeds.values()))
    means = pd.concat(seeds.values()).groupby(level=0)[["probability", "flagged"]].mean()
    table = pd.DataFrame({"error": rows["label"].map({True: "FN", False: "FP"})})
    table = table.assign(probability=means["probability"], statement=rows["input"])
    distance = (means["probability"] - rows["label"]).abs()
    is_error = (means["flagged"] - rows["label"]).abs() >= 0.5
    unused = rows.loc[
        distance[is_error].sort_values(ascending=False).index, "wording"
    ].drop_duplicates()
    worst = {}
    for pattern_name, mask in _build_pattern_masks(rows, preparation).items():
        worst[pattern_name] = table.loc[unused.index[mask[unused.index]][:EXAMPLES_PER_PATTERN]]
        unused = unused.drop(worst[pattern_name].index)
    return pd.concat(worst, names=["wording"]).reset_index(level=0)

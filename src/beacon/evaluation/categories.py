"""The category ensemble's tables and conclusion, as plain JSON."""

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix

from beacon.config.records import CategorySummary, History
from beacon.evaluation.results import DEMO_WARNING, CategoryResults, convert_to_records
from beacon.evaluation.runs import UNSEEN
from beacon.inference.combiners import METHODS, Method
from beacon.stats.multiclass import compute_category_scores, compute_macro_scores

ROW_COLUMN = "corpus row"
SAVED_MODEL = "Saved model"
MAX_CONFUSIONS = 15


def analyze_results(
    corpus: pd.DataFrame,
    summary: CategorySummary,
    predictions: pd.DataFrame,
    reduced: pd.DataFrame | None,
    final: pd.DataFrame,
    method: Method,
    histories: dict[str, History],
    resamples: int,
) -> CategoryResults:
    """Score the test rows or, if there are none, the cross-validated validation rows.

    Args:
        corpus: The category corpus.
        summary: Its summary.
        predictions: The predicted category index of each member and combiner, by `ROW_COLUMN`.
        reduced: The same from training on less data, if that was run.
        final: The saved model's predicted `category` of each `row`.
        method: The selected combiner.
        histories: The training history of each member.
        resamples: The number of bootstrap resamples.

    Returns:
        The tables and the conclusion.
    """
    names = pd.Index(summary["categories"])
    has_test = (corpus["part"] == "test").any()
    rows = corpus[corpus["part"] == ("test" if has_test else "validation")]
    title = "Test rows" if has_test else "Validation rows, cross-validated"
    predicted = predictions.set_index(ROW_COLUMN).loc[rows.index]
    if has_test:
        saved = final.set_index("row").loc[rows.index, "category"]
        predicted[SAVED_MODEL] = names.get_indexer(saved)
    headline = SAVED_MODEL if has_test else METHODS[method]

    def score_systems(table: pd.DataFrame) -> pd.DataFrame:
        slices = {title: rows}
        if 0 < rows["unseen"].sum() < len(rows):
            slices[UNSEEN] = rows[rows["unseen"]]
        return pd.DataFrame(
            {"slice": name, "system": system}
            | compute_macro_scores(
                subset["label"].to_numpy(), column[subset.index].to_numpy(), len(names), resamples
            )
            for name, subset in slices.items()
            for system, column in table.items()
        )

    labels, decisions = rows["label"].to_numpy(), predicted[headline].to_numpy()
    precision, recall, f1, support = compute_category_scores(labels, decisions, len(names))
    training = corpus.loc[corpus["part"] == "train", "label"]
    tables = {
        "table2_scores": score_systems(predicted),
        "per_category": pd.DataFrame(
            {"category": names, "training_rows": np.bincount(training, minlength=len(names))}
            | {"rows": support.astype(int), "precision": precision, "recall": recall, "f1": f1}
        ).sort_values("f1", kind="stable"),
        "confusions": _count_confusions(names[labels], names[decisions]),
    }
    if reduced is not None:
        tables["table3_less_data"] = score_systems(reduced.set_index(ROW_COLUMN))
    best = tables["table2_scores"].query("system == @headline").iloc[0]
    conclusion = [
        f'The members are combined by: {METHODS[method]}. The row "{headline}" is the one to go '
        "by. Its macro F1 over all "
        f"{len(names)} categories is {best['macro_f1']:.3f} (95% interval "
        f"{best['macro_f1_low']:.3f} to {best['macro_f1_high']:.3f}) on the {title.lower()}."
    ]
    if not has_test:
        conclusion.append(
            "No test row has a label, so this is an estimate. Epochs and the combiner were "
            "chosen on the same rows; expect less on new data."
        )
    return {
        "warning": DEMO_WARNING if summary["demo"] else None,
        "conclusion": conclusion,
        "corpus": summary,
        "hardware": sorted({history["hardware"] for history in histories.values()} - {""}),
        "epochs": {name: run["epochs"] for name, run in histories.items() if run["epochs"]},
        "confusion": confusion_matrix(labels, decisions, labels=range(len(names))).tolist(),
        "tables": convert_to_records(tables),
    }


def _count_confusions(true: pd.Index, predicted: pd.Index) -> pd.DataFrame:
    pairs = pd.DataFrame({"true_category": true, "taken_for": predicted})[true != predicted]
    return pairs.value_counts().head(MAX_CONFUSIONS).reset_index(name="rows")

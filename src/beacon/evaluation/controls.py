"""The controls that need no neural training."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from beacon.config.variants import KEYWORD_RULE, TFIDF
from beacon.curation.splits import select_held_out_rows, select_split
from beacon.evaluation.runs import TUNED
from beacon.stats.calibration import compute_f1_at_threshold, decide_rows

C_VALUES = (0.3, 1, 3, 10, 30, 100)
# Keeps comparators, and the colon that distinguishes a condition prefix from a mention.
TOKEN_PATTERN = r"\w+:?|[<>=]+"


def predict_keyword_rule(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with predictions that flag every statement on the target disease."""
    flagged = rows["target"]
    return rows.assign(system=KEYWORD_RULE, probability=flagged.astype(float), flagged=flagged)


def predict_tfidf_regression(corpus: pd.DataFrame, every_disease: pd.DataFrame) -> pd.DataFrame:
    """Predict the held-out rows by logistic regression on TF-IDF unigrams and bigrams.

    Like the stack, it uses the disease rule and the extra rows. Validation F1 selects the training
    set (with or without the extra rows and the opposites), C and the threshold.

    Args:
        corpus: The split corpus.
        every_disease: The rows of `build_every_disease_rows`. Cross-validation ignores them.

    Returns:
        The held-out rows, with `system`, `logit`, `probability` and `flagged`.
    """
    held_out = select_held_out_rows(corpus)
    scored = held_out[held_out["target"]]
    if "fold" in corpus:
        folds = scored.groupby("fold")
        by_fold = [_iter_logits(corpus[corpus["fold"] != number], rows) for number, rows in folds]
        candidates, validation = list(map(pd.concat, zip(*by_fold, strict=True))), scored
    else:
        options = every_disease, every_disease[~every_disease["is_opposite"]]
        by_size = {len(rows): rows for rows in options}.values()
        training_sets = [*by_size, select_split(corpus, "train")]
        candidates = [logits for rows in training_sets for logits in _iter_logits(rows, scored)]
        validation = select_split(scored, "validation")
    labels, index = validation["label"].to_numpy(), validation.index
    f1 = [compute_f1_at_threshold(None, labels, logits[index].to_numpy()) for logits in candidates]
    best = candidates[np.argmax(f1)]
    rows = held_out.assign(system=TFIDF, logit=best.reindex(held_out.index, fill_value=-np.inf))
    return decide_rows(rows, TUNED)[0]


def _iter_logits(train: pd.DataFrame, scored: pd.DataFrame) -> Iterator[pd.Series]:
    """Fit on `train` with each of the `C_VALUES`, and yield the logits of `scored`."""
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, token_pattern=TOKEN_PATTERN)
    train_features = vectorizer.fit_transform(train["input"])
    scored_features = vectorizer.transform(scored["input"])
    for c_value in C_VALUES:
        regression = LogisticRegression(C=c_value, solver="liblinear", random_state=0)
        regression.fit(train_features, train["label"])
        yield pd.Series(regression.decision_function(scored_features), scored.index)

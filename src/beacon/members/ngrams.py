"""A linear SVM on TF-IDF n-grams, stored as plain arrays."""

import json
import re
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from beacon.config.parameters import Ngrams
from beacon.config.records import History
from beacon.members.interface import NgramRecord, TrainableMember, TrainingInputs, Weights

# Margins lie around ±1; this scales them to the range of a network's logits, for voting.
MARGIN_SCALE = 5.0
ABSENT_CLASS_MARGIN = -2.0  # for a class without training rows
WEIGHTS_FILE = "ngrams.safetensors"


def _extract_ngrams(record: NgramRecord, text: str) -> list[str]:
    text, sizes = text.lower(), range(1, record.longest + 1)
    if record.analyzer == "char":
        return [text[i : i + size] for size in sizes for i in range(len(text) - size + 1)]
    words = re.findall(record.word_pattern, text)
    return [" ".join(words[i : i + size]) for size in sizes for i in range(len(words) - size + 1)]


class NgramMember(TrainableMember):
    """A linear model that scores without scikit-learn, whose import would double a short run.

    Args:
        record: The feature extraction settings.
        weights: `vocabulary` (a JSON list as bytes), `idf` [n-grams], and `coefficients` [classes,
            n-grams + 1], whose last column is the intercept.
    """

    record: NgramRecord

    def __init__(self, record: NgramRecord, weights: Weights) -> None:
        self.record, self._weights = record, weights
        vocabulary = json.loads(weights["vocabulary"].tobytes())
        self._columns = {ngram: column for column, ngram in enumerate(vocabulary)}

    @classmethod
    def fit(cls, settings: Ngrams, inputs: TrainingInputs) -> tuple[Weights, History]:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.svm import LinearSVC

        analyzer = partial(_extract_ngrams, NgramRecord(**settings.model_dump()))
        vectorizer = TfidfVectorizer(
            analyzer=analyzer, sublinear_tf=True, min_df=2, max_features=300_000
        )
        svm = LinearSVC(C=settings.strength, class_weight="balanced", random_state=0, max_iter=5000)
        svm.fit(vectorizer.fit_transform(inputs.rows["input"]), inputs.rows["label"].astype(int))
        fitted = np.column_stack([svm.coef_, svm.intercept_])
        coefficients = np.zeros((inputs.class_count, fitted.shape[1]), dtype=np.float32)
        coefficients[:, -1] = ABSENT_CLASS_MARGIN
        coefficients[svm.classes_] = fitted if len(fitted) > 1 else np.vstack([-fitted, fitted])
        vocabulary = json.dumps(vectorizer.get_feature_names_out().tolist()).encode()
        weights = {"vocabulary": np.frombuffer(vocabulary, dtype=np.uint8), "idf": vectorizer.idf_}
        return weights | {"coefficients": coefficients}, History(epochs=[], hardware="")

    @classmethod
    def build(cls, settings: Ngrams, encoder: None, weights: Weights) -> Self:
        return cls(NgramRecord(**settings.model_dump()), weights)

    @classmethod
    def load(cls, record: NgramRecord, directory: Path) -> Self:
        return cls(record, load_file(directory / WEIGHTS_FILE))

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True)
        save_file(self._weights, directory / WEIGHTS_FILE)

    def logits(self, texts: list[str], progress_title: str | None = None) -> np.ndarray:
        coefficients = self._weights["coefficients"]
        margins = np.zeros((len(texts), len(coefficients)))
        for row, text in enumerate(texts):
            counts = Counter(map(self._columns.get, _extract_ngrams(self.record, text)))
            counts.pop(None, None)
            if counts:
                columns = np.array(list(counts))
                values = (1 + np.log(list(counts.values()))) * self._weights["idf"][columns]
                margins[row] = coefficients[:, columns] @ values / np.sqrt(values @ values)
        return np.asarray(MARGIN_SCALE * (margins + coefficients[:, -1]), dtype=np.float32)

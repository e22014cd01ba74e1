"""A question that was trained in a review, as a topic of `beacon ask`."""

from collections.abc import Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path

import numpy as np

from beacon.criteria import Criterion
from beacon.errors import BeaconError
from beacon.review.about import QuestionPhrases
from beacon.review.background import load_background
from beacon.review.encoder import ReviewEncoder
from beacon.review.learner import SAMPLE_SIZE, Learner
from beacon.review.polarity import Polarity
from beacon.review.pool import SECTIONS, Statement
from beacon.review.store import ReviewStore, get_effective_entries, get_labels
from beacon.stance.answers import Evidence, Verdict

RESCORING_MARGIN = 0.4  # a statement is encoded if its static margin is above minus this value


class UntrainedError(BeaconError):
    """The review's store has no positive label yet."""


class TrainedTopic:
    """A `Question` that uses a statement's manual label if it has one, and else the model.

    Args:
        path: The review's store.
        name: The question's name. Default: the stem of `path`.

    Raises:
        UntrainedError: If the store has no positive label.
        BeaconError: If the store is missing or unusable, or its encoder cannot be loaded.
    """

    def __init__(self, path: str | Path, name: str | None = None) -> None:
        self._path = path = Path(path).absolute()
        self.name = name or path.stem
        if not path.is_file():
            raise BeaconError(f"There is no question at {path}. `beacon review` creates one.")
        with closing(ReviewStore(path)) as store:
            settings, sample = store.read_settings(), store.read_sample()
            labels = get_labels(get_effective_entries(store.read_entries()))
        # A label without a section applies wherever its text has no label of its own.
        self.labels = {
            Statement(section, statement.text): label
            for statement, label in labels.items()
            if statement.section == "unknown"
            for section in SECTIONS
        } | labels
        encoder = ReviewEncoder(settings["encoder"]) if settings.get("encoder") else None
        about = QuestionPhrases(settings.get("about", self.name.replace("_", " ")))
        self._learner = Learner(about, encoder, wait=True)
        unlabelled = [each for each in sample if each not in self.labels][:SAMPLE_SIZE]
        # After an import or a review of a few trials, the stored sample is empty or too small.
        if len(unlabelled) < SAMPLE_SIZE or all(each.section == "unknown" for each in unlabelled):
            unlabelled += [each for each in load_background() if each not in self.labels]
        inputs = self._learner.build_training_inputs(self.labels, unlabelled)
        if not inputs or not any(self.labels.values()):
            raise UntrainedError(
                f"The question in {path} has no positive label. Continue with `beacon review` "
                "until a statement is answered yes."
            )
        self._polarity = Polarity(self.name, about.names)
        self._static_model = self._contextual_model = inputs.fit()
        if context := self._learner.context:
            self._contextual_model = inputs.fit(context.compute_vectors(inputs.texts))

    def __reduce__(self) -> tuple[type[TrainedTopic], tuple[Path, str]]:
        """Refit the model on unpickling, since the encoder cannot be pickled."""
        return TrainedTopic, (self._path, self.name)

    def answer(self, criteria: Sequence[Criterion]) -> Verdict:
        """Return the verdict for one trial's `criteria`, with the positive ones as evidence."""
        statements = [Statement.from_text(*criterion) for criterion in criteria]
        labels = map(self.labels.get, statements, self._predict_labels(statements), strict=True)
        positives = list(compress(criteria, labels))
        if not positives:
            return Verdict("not_mentioned")
        find_spans = self._learner.about.find_spans
        evidence = [Evidence(section, text, find_spans(text)) for section, text in positives]
        return Verdict(self._polarity.classify_statements(positives), evidence)

    def _predict_labels(self, statements: list[Statement]) -> np.ndarray:
        features = self._learner.get_features(statements)
        margins = features.compute_margins(self._static_model)
        indices = np.flatnonzero(margins > -RESCORING_MARGIN)
        if (context := self._learner.context) and len(indices):
            texts = [statements[index].text for index in indices]
            context_term = context.compute_vectors(texts) @ self._contextual_model.context_weights
            margins[indices] = (
                features.compute_margins(self._contextual_model, indices) + context_term
            )
        return margins >= 0

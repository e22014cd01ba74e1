"""ASReview's default model under the simulated reviewer. It runs in an environment of its own.

`python -m benchmarks.review_peer DIRECTORY SEEDS` prints the wasted reviews on the pools there.
"""

import json
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config

from benchmarks.review_simulation import count_wasted_reviews


def create_default_model() -> Any:
    return ActiveLearningCycle.from_meta(get_ai_config()["value"])


class Peer:
    """ASReview's default model, as a `Reviewable`."""

    def __init__(self, features: Any) -> None:
        self._model = create_default_model()
        self._features = features
        self._answers: dict[int, bool] = {}

    def label(self, positions: Sequence[int], answers: Sequence[bool]) -> None:
        self._answers.update(zip(positions, answers, strict=True))

    def next(self, n: int) -> list[int]:
        read = list(self._answers)
        self._model.fit(self._features[read], np.array(list(self._answers.values()), dtype=int))
        ranking = self._model.rank(self._features)
        return ranking[~np.isin(ranking, read)][:n].tolist()


def main(directory: Path, seeds: int) -> None:
    wasted = {}
    for path in sorted(directory.glob("*.json")):
        pool = json.loads(path.read_bytes())
        # The section is passed as the title, so that both learners have the same inputs.
        records = pd.DataFrame({"title": pool["section"], "abstract": pool["text"]})
        features = create_default_model().transform(records)
        for name, truth in pool["questions"].items():
            wasted[f"{path.stem}/{name}"] = [
                count_wasted_reviews(Peer(features), np.array(truth), seed) for seed in range(seeds)
            ]
    print(json.dumps({"version": version("asreview"), "wasted": wasted}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))

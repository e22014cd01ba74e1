"""`beacon ask` against the National Library of Medicine's HIV labels.

Run as `python -m benchmarks.ask_accuracy DATA`, where DATA holds questions/hiv.jsonl.
"""

import json
import sys
from pathlib import Path

from sklearn.metrics import fbeta_score

from beacon.criteria import split_criteria
from beacon.stance import Topic

CLASSES = ["ineligible", "eligible"]
LABEL_BY_ANSWER = {"excluded": "ineligible"} | dict.fromkeys(
    ("conditional", "allowed", "required"), "eligible"
)


def collect_hiv_answers(data: Path) -> tuple[list[str], list[str], list[str]]:
    """Return the labels in `data`, our answers as labels, and the answers of the authors' SVM."""
    with (data / "questions" / "hiv.jsonl").open(encoding="utf-8") as lines:
        trials = list(map(json.loads, lines))
    topic = Topic("HIV")
    answers = [topic.answer(split_criteria(trial["criteria"])).answer for trial in trials]
    ours = [LABEL_BY_ANSWER.get(answer, "indeterminate") for answer in answers]
    return [trial["nlm_label"] for trial in trials], ours, [trial["nlm_svm"] for trial in trials]


def compute_f2_scores(labels: list[str], answers: list[str]) -> list[float]:
    """Return the F2 of `answers` against `labels` for each of the `CLASSES`."""
    return list(fbeta_score(labels, answers, beta=2, labels=CLASSES, average=None))


if __name__ == "__main__":
    labels, ours, svm = collect_hiv_answers(Path(sys.argv[1]))
    print("| Trials | Method | F2, ineligible | F2, eligible | Mean |\n|---|---|---|---|---|")
    for name, rows in {"All": slice(None), "Every second": slice(1, None, 2)}.items():
        for method, answers in {"`beacon ask`": ours, "SVM": svm}.items():
            first, second = compute_f2_scores(labels[rows], answers[rows])
            print(
                f"| {name} | {method} | {first:.3f} | {second:.3f} | {(first + second) / 2:.3f} |"
            )

"""How much a split by statement inflates F1: `python -m benchmarks.leakage ENV`.

It scores TF-IDF, which trains in seconds, under both splits and many split seeds.
"""

import sys
from pathlib import Path

import pandas as pd

from beacon.config.validation import check_parameters
from beacon.config.variants import TFIDF
from beacon.curation.splits import select_split
from beacon.framework.start import start_kedro
from beacon.pipelines.data_curation.nodes import build_corpus, gather_every_disease
from beacon.pipelines.evaluation.nodes import predict_baselines
from beacon.stats.metrics import compute_row_metrics

SEED_COUNT = 20

if __name__ == "__main__":
    with start_kedro().create(Path.cwd(), env=sys.argv[1]) as session:
        context = session.load_context()
        source, parameters = context.catalog.load("source"), check_parameters(context.params)
        vocabulary = context.catalog.load("vocabulary")
    scores = []
    for by in ("group", "statement"):
        for seed in range(SEED_COUNT):
            split = parameters.split.model_copy(update={"by": by, "seed": seed})
            corpus, summary = build_corpus(
                source.rows,
                source.summary,
                vocabulary,
                parameters.disease,
                parameters.curation,
                split,
            )
            stack = parameters.stack
            stack_options = stack.spare_rows, stack.target_repeats, stack.opposites
            extra = gather_every_disease(source.rows, corpus, summary, *stack_options)
            rows = select_split(predict_baselines(corpus, extra), "test")
            rows = rows[rows["system"] == TFIDF]
            seen = 1 - rows.loc[rows["target"], "unseen"].mean()
            scores.append({"by": by, "f1": compute_row_metrics(rows)["f1"], "core rows seen": seen})
    print(pd.DataFrame(scores).groupby("by").agg(["mean", "sem"]).round(4))

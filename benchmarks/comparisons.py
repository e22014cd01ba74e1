"""Type I error and power of the report's test: `python -m benchmarks.comparisons [STUDIES]`.

A simulated study has three variants and one fixed control, on trials of six rows that differ in
prevalence and difficulty. Seeds differ row by row and, if there are several, in skill.
"""

import gc
import sys
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

from beacon.config.variants import KEYWORD_RULE
from beacon.evaluation.conclusion import ALPHA
from beacon.evaluation.runs import Systems
from beacon.evaluation.uncertainty import (
    AGAINST_SIMPLEST,
    compute_differences,
    draw_paired_resamples,
)

GROUPS, SEEDS, RESAMPLES = (6, 20, 100, 500), (1, 2, 3, 5), 200
SKILL, SKILL_SPREAD, CONTROL_SKILL = 1.5, 0.08, 0.81  # the control is about 0.18 F1 behind


def simulate_study(rng: np.random.Generator, trials: int, seeds: int) -> Systems:
    """Return three equally good variants with `seeds` runs each, and a weaker control."""
    groups = np.repeat(np.arange(trials), 6)
    labels = rng.random(len(groups)) < rng.beta(2, 4, trials)[groups]
    ease, shared = rng.normal(0, 0.5, trials)[groups], rng.normal(size=len(groups))

    def simulate_run(skill: float) -> pd.DataFrame:
        scores = (2 * labels - 1) * (ease + skill) + shared + rng.normal(0, 0.7, len(groups))
        columns = {"probability": norm.cdf(scores), "flagged": scores > 0}
        return pd.DataFrame({"label": labels, "group": groups} | columns)

    skills = rng.normal(SKILL, SKILL_SPREAD * (seeds > 1), (3, seeds))
    variants = zip(("M1", "M2", "M3"), skills, strict=True)
    systems: Systems = {name: dict(enumerate(map(simulate_run, row))) for name, row in variants}
    return systems | {KEYWORD_RULE: {None: simulate_run(CONTROL_SKILL)}}


def main(studies: int) -> None:
    gc.freeze()  # statsmodels runs a full garbage collection at each correction
    rng, records = np.random.default_rng(0), []
    for trials, seeds, _ in product(GROUPS, SEEDS, range(studies)):
        systems = simulate_study(rng, trials, seeds)
        draws = draw_paired_resamples(systems, RESAMPLES)
        table = compute_differences(systems, draws, "M1")
        significant, gain = table["p_holm"] < ALPHA, table["difference"].iloc[-1]
        has_false_positive = significant[table["question"] == AGAINST_SIMPLEST].any()
        is_detected = significant.iloc[-1] and gain > 0
        records.append((trials, seeds, gain, has_false_positive, is_detected))
    table = pd.DataFrame(records, columns=["groups", "seeds", "gap", "false alarms", "power"])
    print(table.groupby(["groups", "seeds"]).mean().round(3))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)

"""Compute a study's tables and conclusion, as JSON."""

from typing import Any

import pandas as pd

from beacon.config.records import CorpusSummary, RunSummary
from beacon.config.variants import TFIDF, get_title, get_variant, list_candidates, select_run
from beacon.curation.preparation import Preparation
from beacon.evaluation import error_analysis, scores, uncertainty
from beacon.evaluation.behaviour import build_behaviour_table
from beacon.evaluation.conclusion import describe_outdated_runs, write_conclusion
from beacon.evaluation.results import DEMO_WARNING, FinishedRuns, StudyResults, convert_to_records
from beacon.evaluation.runs import (
    ALL,
    Systems,
    apply_paper_threshold,
    filter_split,
    gather_systems,
    get_reference_rows,
    group_by_slice,
    sort_runs,
)

type Tables = dict[str, pd.DataFrame]

AUGMENTATION_COLUMNS = [
    *("k_neighbors", "ratio", "cut_off", "synthetics", "acceptance_rate", "lowest_score"),
    *("mapped_to_parent", "draws", "unique_rows", "repeated_rows", "most_repeats"),
]


def analyze_runs(
    finished: dict[str, FinishedRuns],
    baselines: pd.DataFrame,
    corpus: CorpusSummary,
    resamples: int,
) -> StudyResults:
    """Compare the variants with each other and with the controls.

    Args:
        finished: The finished runs, by variant.
        baselines: The held-out predictions of the controls that need no network.
        corpus: The summary of the corpus.
        resamples: The number of bootstrap resamples.

    Returns:
        The tables, the conclusion and the run that validation F1 recommends.
    """
    runs = sort_runs(finished)
    systems, summaries = gather_systems(runs, baselines), [run.summary for run in runs]
    per_seed = scores.compute_seed_scores(filter_split(systems, "validation"))
    validation = scores.compute_mean_scores(per_seed)
    best = _select_best_run(summaries)
    leader = get_title(best["variant"]) if best else None
    preparation = Preparation(**corpus["preparation"])

    slices, sizes, by_slice = group_by_slice(systems), {}, {}
    for name, subset in slices.items():
        labels = get_reference_rows(subset)["label"]
        sizes[name] = {"rows": len(labels), "positives": int(labels.sum())}
        by_slice[name] = _build_slice_tables(subset, leader, preparation, resamples)
    tables = {}
    for key in by_slice[ALL]:
        stacked = pd.concat({name: by_slice[name][key] for name in slices}, names=["slice"])
        tables[key] = stacked.reset_index(level=0)
    tables |= _build_corpus_tables(corpus, preparation)
    tables["augmentation"] = _build_augmentation_table(summaries)
    tables["validation_scores"] = validation
    tables["behaviour"] = build_behaviour_table(summaries)
    if leader:
        at_half = filter_split(apply_paper_threshold(systems), "test")
        draws = uncertainty.draw_paired_resamples(at_half, resamples)
        intervals = uncertainty.compute_intervals(at_half, draws)
        tables["intervals_at_half"] = intervals.filter(regex="system|f1")
        tables["differences_at_half"] = uncertainty.compute_differences(at_half, draws, leader)
        tables["worst_errors"] = error_analysis.find_worst_errors(slices[ALL][leader], preparation)

    test = by_slice[ALL]["intervals"], by_slice[ALL]["differences"], sizes[ALL]["positives"]
    conclusion = write_conclusion(leader, validation.set_index("system"), *test)
    conclusion += describe_outdated_runs(finished)
    if folds := corpus.get("folds"):
        conclusion.append(
            f"The labels are few, so every score comes from {folds}-fold cross-validation over "
            "all rows. Each test row is scored at a threshold that was set on the other folds."
        )
    return {
        "warning": DEMO_WARNING if corpus["demo"] else None,
        "conclusion": conclusion,
        "recommended": leader,
        "recommended_run": best,
        "slices": sizes,
        "corpus": corpus,
        "hardware": sorted({run["hardware"] for run in summaries} - {""}),
        "tables": convert_to_records(tables),
    }


def _select_best_run(runs: list[RunSummary]) -> dict[str, Any] | None:
    runs = [run for run in runs if not get_variant(run["variant"]).is_control]
    if not runs:
        return None
    f1_scores = dict(enumerate((run["variant"], run["validation_f1"]) for run in runs))
    best = dict(runs[select_run(f1_scores)])
    return {key: best[key] for key in ("variant", "seed", "validation_f1")}


def _build_slice_tables(
    systems: Systems, leader: str | None, preparation: Preparation, resamples: int
) -> Tables:
    per_seed = scores.compute_seed_scores(systems)
    draws = uncertainty.draw_paired_resamples(systems, resamples)
    learners = {name: systems[name] for name in (*list_candidates(systems), TFIDF)}
    return {
        "intervals": uncertainty.compute_intervals(systems, draws),
        "differences": uncertainty.compute_differences(systems, draws, leader),
        "table2_scores": scores.compute_mean_scores(per_seed),
        "table3_pooled_intervals": uncertainty.compute_pooled_intervals(systems, resamples),
        "table4_mcnemar": uncertainty.compute_pooled_mcnemar(systems),
        "table5_per_seed": per_seed,
        "table6_calibration": scores.compute_calibration_scores(systems),
        "errors_by_wording": error_analysis.count_errors_by_pattern(learners, preparation),
    }


def _build_corpus_tables(corpus: CorpusSummary, preparation: Preparation) -> Tables:
    composition = pd.DataFrame(corpus["composition"]).T.rename(index=preparation.get_subtype_title)
    composition["total"] = composition.sum(axis=1)
    composition.loc["total"] = composition.sum()
    dropped = {f"dropped: {reason}": count for reason, count in corpus["dropped"].items()}
    counts = {"read": corpus["read"], **dropped, "kept": corpus["kept"]}
    counts["statements with both labels"] = corpus["conflicts"]
    counts |= {f"{unit} in more than one part": n for unit, n in corpus["overlap"].items()}
    return {
        "table1_composition": composition.reset_index(names="subtype"),
        "row_account": pd.DataFrame(counts.items(), columns=["rows", "count"]),
    }


def _build_augmentation_table(runs: list[RunSummary]) -> pd.DataFrame:
    return pd.DataFrame(
        {"system": get_title(run["variant"]), "seed": run["seed"]}
        | {column: run["augmentation"].get(column) for column in AUGMENTATION_COLUMNS}
        for run in runs
    )

"""Cross-validate an environment's category members, or train them on all labelled rows.

    python -m benchmarks.chip SOURCE OUTPUT_DIRECTORY --env chip_screening
    python -m benchmarks.chip SOURCE OUTPUT_DIRECTORY --env chip_gpu --submit

Each training's logits are cached in OUTPUT_DIRECTORY, so a repeated command resumes.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from beacon.config.parameters import MemberSettings, Parameters
from beacon.curation.categories import UNLABELLED, build_category_corpus
from beacon.curation.category_sources import read_categories
from beacon.curation.splits import rank_in_stratum
from beacon.datasets import EncoderDataset
from beacon.inference.combiners import Combiner, cross_validate
from beacon.pipelines.categories.member_nodes import score_member, train_member
from beacon.stats.multiclass import compute_macro_f1
from beacon.storage.files import replace_atomically
from beacon.storage.hashing import hash_json
from benchmarks.workloads import settings

FOLD_COUNT, RESAMPLE_COUNT = 5, 1000
UNLABELLED_FOLD = FOLD_COUNT
# Characters, digits, comparators, clause separators, list separators and conjunctions.
FEATURE_PATTERNS = (".", r"\d", "[<>=]", "[,;。]", "、", "[或及和且并]")


def load_folds(parameters: Parameters) -> tuple[pd.DataFrame, list[str]]:
    """Read `parameters.source`, and assign stratified folds that keep equal texts together.

    Args:
        parameters: Those of the environment.

    Returns:
        The corpus with a `fold` column, which is `UNLABELLED_FOLD` for rows without a label;
        and the category names.
    """
    corpus, summary = build_category_corpus(
        *read_categories(parameters.source), parameters.categories.cleaning, False, parameters.split
    )
    rows = corpus[corpus["part"] != UNLABELLED]
    rarity = rows["label"].map(rows["label"].value_counts().sort_index().rank(method="first"))
    position = rank_in_stratum(rows["wording"], rarity, parameters.split.seed)
    folds = (position * FOLD_COUNT).astype(int).clip(upper=FOLD_COUNT - 1)
    corpus["fold"] = folds.reindex(corpus.index, fill_value=UNLABELLED_FOLD)
    return corpus, summary["categories"]


def score_fold(
    corpus: pd.DataFrame, fold: int, member: MemberSettings, seed: int, cache_directory: Path
) -> np.ndarray:
    """Train a member on the distinct labelled rows outside one fold, and score that fold.

    Args:
        corpus: The result of `load_folds`.
        fold: The fold to score. No label of it is read.
        member: The member's parameters.
        seed: The training seed.
        cache_directory: Holds the logits, under a hash of the other arguments.

    Returns:
        The logits of the fold's rows: [rows, categories].
    """
    key = [corpus[["input", "label", "fold"]].to_numpy().tolist(), member.model_dump(), seed]
    path = cache_directory / f"{hash_json(key)[:16]}_{fold}.npy"
    if not path.exists():
        train = corpus[~corpus["fold"].isin([fold, UNLABELLED_FOLD])].assign(part="train")
        test = corpus[corpus["fold"] == fold].assign(part="test")
        rows = pd.concat([train.drop_duplicates(["wording", "label"]), test])
        encoder = EncoderDataset(".", member.model_dump().get("encoder")).load()
        weights, _ = train_member(rows, encoder, None, member, seed)
        with replace_atomically(path) as temporary_path, temporary_path.open("wb") as file:
            np.save(file, score_member(rows, encoder, weights, member)["test"])
    return np.load(path)


def stack_multiple_features(rows: pd.DataFrame, scores: np.ndarray) -> np.ndarray:
    """Decide between `Multiple` and the best other category by logistic regression.

    Args:
        rows: The labelled rows of `load_folds`.
        scores: Their out-of-fold log probabilities: [rows, categories].

    Returns:
        The category indices, cross-validated on the same folds. The features are the margin of
        `Multiple`, and the counts of `FEATURE_PATTERNS`.
    """
    is_multiple = rows["category"] == "Multiple"
    multiple_index = rows.loc[is_multiple, "label"].iloc[0]
    others = np.where(np.arange(scores.shape[1]) == multiple_index, -np.inf, scores)
    counts = [np.log1p(rows["input"].str.count(pattern)) for pattern in FEATURE_PATTERNS]
    features = np.column_stack([scores[:, multiple_index] - others.max(axis=1), *counts])
    folds = PredefinedSplit(rows["fold"])
    predicted = cross_val_predict(LogisticRegression(), features, is_multiple, cv=folds)
    return np.where(predicted, multiple_index, others.argmax(axis=1))


def format_scores(labels: np.ndarray, systems: dict[str, np.ndarray], category_count: int) -> str:
    """Tabulate each system's scores, with a paired Bayesian bootstrap against the first system.

    Args:
        labels: The true category indices.
        systems: Each system's out-of-fold category indices.
        category_count: The number of categories over which macro F1 averages.

    Returns:
        A Markdown table.
    """
    weights = np.random.default_rng(0).exponential(size=(RESAMPLE_COUNT, len(labels)))
    lines = [
        "| System | Macro F1 | Accuracy | Gain over the first, 95% interval |",
        "|---" * 4 + "|",
    ]
    baseline = None
    for name, predicted in systems.items():
        draws = np.array(
            [compute_macro_f1(labels, predicted, category_count, row) for row in weights]
        )
        baseline = draws if baseline is None else baseline
        low, high = np.quantile(draws - baseline, [0.025, 0.975])
        f1 = compute_macro_f1(labels, predicted, category_count)
        accuracy = (predicted == labels).mean()
        lines.append(f"| {name} | {f1:.4f} | {accuracy:.4f} | {low:+.4f} to {high:+.4f} |")
    return "\n".join(lines)


@click.command()
@click.argument("source", type=click.Path(exists=True))
@click.argument("output_directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--env", required=True, help="The environment whose members are trained.")
@click.option("--member", "names", multiple=True, help="Train only these. Default: all.")
@click.option("--submit", is_flag=True, help="Train on all labelled rows; write predictions.tsv.")
@click.option("--stack", is_flag=True, help="Also cross-validate two stackers on the logits.")
@click.option("--jobs", default=1, type=click.IntRange(1), help="Trainings that run at once.")
def main(
    source: str,
    output_directory: Path,
    env: str,
    names: tuple[str, ...],
    submit: bool,
    stack: bool,
    jobs: int,
) -> None:
    """Print the five-fold scores of each member and of their soft vote, or write a submission."""
    parameters = settings(env, source={"path": source})
    members = parameters.categories.members
    if unknown := set(names) - set(members):
        raise click.BadParameter(f"{min(unknown)} is not among {', '.join(members)}.")
    corpus, categories = load_folds(parameters)
    folds = [UNLABELLED_FOLD] if submit else range(FOLD_COUNT)
    output_directory.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        futures = {
            name: [
                pool.submit(score_fold, corpus, f, members[name], parameters.seed, output_directory)
                for f in folds
            ]
            for name in names or members
        }
    logits = {name: np.concatenate([f.result() for f in each]) for name, each in futures.items()}
    vote = Combiner(method="voting", weights=dict.fromkeys(logits, 1.0)).combine_logits(logits)
    rows = pd.concat([corpus[corpus["fold"] == fold] for fold in folds])
    if submit:
        rows = rows.assign(category=np.array(categories)[vote.argmax(axis=1)])
        path = output_directory / "predictions.tsv"
        rows[["id", "category"]].to_csv(path, sep="\t", header=False, index=False)
        click.echo(path)
    else:
        labels = rows["label"].to_numpy()
        systems = {name: values.argmax(axis=1) for name, values in logits.items()}
        systems["soft vote"] = vote.argmax(axis=1)
        if stack:
            systems["linear stacker"] = cross_validate("linear", logits, labels)
            systems["soft vote, Multiple features"] = stack_multiple_features(rows, vote)
        click.echo(format_scores(labels, systems, len(categories)))


if __name__ == "__main__":
    main()

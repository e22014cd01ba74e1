"""Score a categorizer on CHIP 2019's English statements, and write its submission.

python -m benchmarks.chip_english MODEL DATA_DIRECTORY OUTPUT_PATH
"""

import csv
from pathlib import Path

import click
import pandas as pd
from sklearn.metrics import accuracy_score, f1_score

from beacon import Categorizer


def _read_rows(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", names=columns, quoting=csv.QUOTE_NONE, na_filter=False)


@click.command()
@click.argument("model", type=click.Path(exists=True, path_type=Path))
@click.argument("data_directory", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("output_path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--exact", is_flag=True, help="Use the teacher, not the student.")
def main(model: Path, data_directory: Path, output_path: Path, exact: bool) -> None:
    """Print the scores on english_dev.tsv, and write the categories of english_unlabelled.tsv."""
    categorizer = Categorizer.load(model, exact=exact)
    rows = _read_rows(data_directory / "english_dev.tsv")
    labels, predicted = rows["label"], categorizer.predict(rows)["category"].fillna("")
    f1 = f1_score(labels, predicted, labels=labels.unique(), average="macro")
    accuracy = accuracy_score(labels, predicted)
    click.echo(f"Macro F1 {f1:.4f} over {labels.nunique()} categories, accuracy {accuracy:.4f}")
    rows = _read_rows(data_directory / "english_unlabelled.tsv", ["id", "text"])
    submission = rows[["id"]].join(categorizer.predict(rows)["category"])
    submission.to_csv(output_path, sep="\t", header=False, index=False)


if __name__ == "__main__":
    main()

"""Format a study's tables for display, and export them as CSV and LaTeX."""

from typing import Any

import pandas as pd

from beacon.evaluation.results import Records, Results
from beacon.readers.formulas import escape_formula

HEADINGS = {
    **{name: name.upper() for name in ("f1", "auroc", "auprc", "fp", "fn", "ece")},
    **{name: name for name in ("n01", "n10", "p")},
    "macro_f1": "Macro F1",
    "p_holm": "Holm p",
    "k_neighbors": "k",
    "cut_off": "Cut-off",
}
COUNT_COLUMNS = {"fp", "fn", "synthetics", "k_neighbors"}
UNCERTAINTY_SUFFIXES = ("_sd", "_low", "_high")


def format_table(records: Records) -> pd.DataFrame:
    """Return `records` as text cells, with each deviation or interval beside its value."""
    return pd.DataFrame(
        {
            HEADINGS.get(name, name.replace("_", " ").capitalize()): _format_cell(row, name)
            for name in row
            if not name.endswith(UNCERTAINTY_SUFFIXES)
        }
        for row in records
    )


def _format_cell(row: dict[str, Any], name: str) -> str:
    text = _format_number(name, row[name])
    if row.get(f"{name}_sd") is not None:
        return f"{text} ± {_format_number(name, row[f'{name}_sd'])}"
    if row.get(f"{name}_low") is not None:
        low, high = (_format_number(name, row[f"{name}_{end}"]) for end in ("low", "high"))
        return f"{text} [{low}, {high}]"
    return text


def _format_number(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, str) or name == "seed":
        return HEADINGS.get(value, value) if name == "metric" else str(value)
    if name in COUNT_COLUMNS or isinstance(value, int):
        return f"{value:,.1f}".removesuffix(".0")
    return "<0.0001" if name in ("p", "p_holm") and value < 0.0001 else f"{value:.4f}"


def export_tables(study: Results) -> dict[str, str]:
    """Return the tables of `study` by file name: CSV at full precision, LaTeX as displayed."""
    files = {}
    for name, records in study["tables"].items():
        table = pd.DataFrame(records, dtype=object)
        if study["warning"]:
            table["corpus"] = "demo"
        escaped = table.map(lambda cell: escape_formula(cell) if isinstance(cell, str) else cell)
        files[f"{name}.csv"] = escaped.to_csv(index=False, lineterminator="\n")
        latex = format_table(records).style.hide().format(escape="latex").to_latex(hrules=True)
        for symbol in "<>":
            latex = latex.replace(symbol, f"${symbol}$")
        note = f"% {study['warning']}\n" if study["warning"] else ""
        files[f"{name}.tex"] = note + latex.replace("±", r"$\pm$")
    return files

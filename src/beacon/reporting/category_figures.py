"""The category report's figures, as PNG bytes."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from beacon.evaluation.results import CategoryResults
from beacon.reporting.figures import draw_learning_curves, render_png


def draw_figures(results: CategoryResults) -> dict[str, bytes]:
    """Return the PNGs "confusion" and "losses" for `results`."""
    members = sorted({name.partition("__")[0] for name in results["epochs"]})
    curves = []
    for name, epochs in results["epochs"].items():
        style = {
            "label": name.replace("__cross_entropy", ", cross-entropy"),
            "color": f"C{members.index(name.partition('__')[0])}",
            "linestyle": "--" if "__" in name else "-",
        }
        curves.append((epochs, style))
    figures = {"confusion": _draw_confusion_matrix(results), "losses": draw_learning_curves(curves)}
    return {name: render_png(figure, results["corpus"]["demo"]) for name, figure in figures.items()}


def _draw_confusion_matrix(results: CategoryResults) -> Figure:
    counts = np.array(results["confusion"])
    has_glyph = get_font(findfont(FontProperties())).get_char_index
    # The default font has no Han glyphs, and $ would start a formula.
    names = [
        name.replace("$", r"\$") if all(map(has_glyph, map(ord, name))) else f"Category {index + 1}"
        for index, name in enumerate(results["corpus"]["categories"])
    ]
    figure = Figure(figsize=(10.5, min(9.5, 4 + len(names) / 7)), layout="constrained")
    panel = figure.subplots()
    fractions = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    figure.colorbar(panel.imshow(fractions, cmap="Blues"), label="Share of the true category")
    for row, column in np.argwhere(counts).tolist():
        color = "white" if fractions[row, column] > 0.6 else "black"
        size = min(9, 220 / len(names))
        label = str(counts[row, column])
        panel.text(column, row, label, color=color, size=size, ha="center", va="center")
    panel.set_xticks(range(len(names)), names, rotation=90, fontsize=7)
    panel.set_yticks(range(len(names)), names, fontsize=7)
    panel.set(xlabel="Predicted", ylabel="True")
    return figure

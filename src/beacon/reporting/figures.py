"""The figures of the study report and the sweep report."""

import io
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from beacon.config.records import RunSummary
from beacon.config.variants import (
    CONTROLS,
    KEYWORD_RULE,
    M1_PLAIN,
    M1_TUNED,
    TFIDF,
    TITLES,
    get_title,
)
from beacon.evaluation.curves import Curves
from beacon.evaluation.results import Records

type Systems = dict[str, Curves]

COLORS = {name: f"C{i}" for i, name in enumerate([*TITLES.values(), TFIDF, KEYWORD_RULE, M1_PLAIN])}
CURVES = {
    "precision_recall": ("Recall", "Precision"),
    "roc": ("False positive rate", "Recall"),
    "workload": ("Recall", "Share of statements to review"),
}
SWEEP_PANELS = (  # title, table and column
    ("F1 at threshold 0.5", "intervals_at_half", "f1"),
    ("F1 at the study's threshold", "intervals", "f1"),
    ("AUROC", "intervals", "auroc"),
    ("AUPRC", "intervals", "auprc"),
)
NOT_SWEPT = (M1_TUNED, M1_PLAIN)  # the panels show M1 under both thresholds


def draw_figures(
    slices: dict[str, Systems], summaries: list[RunSummary], demo: bool
) -> dict[str, bytes]:
    """Draw the figures of the study report.

    Args:
        slices: The curves of each system, by slice name.
        summaries: The summary of each run.
        demo: Whether to mark the figures as results of the demo corpus.

    Returns:
        PNG bytes by figure name.
    """
    curves = [(run["epochs"], _get_line_style(get_title(run["variant"]))) for run in summaries]
    figures = {
        "errors": _draw_per_slice(slices, _plot_errors),
        "reliability": _draw_per_slice(slices, _plot_reliability),
        **{name: _draw_per_slice(slices, _plot_curve, *axes) for name, axes in CURVES.items()},
        "swarm": _draw_swarm(summaries),
        "filter": _draw_filter_scores(summaries),
        "learning": draw_learning_curves(curves),
    }
    return {name: render_png(figure, demo) for name, figure in figures.items()}


def _create_panels(count: int, rows: int = 1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10.5, 3.8 * rows), layout="constrained")
    panels = list(figure.subplots(rows, count, squeeze=False).ravel())
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def render_png(figure: Figure, demo: bool) -> bytes:
    """Add a shared legend to `figure`, and a warning if `demo`, and return it as PNG bytes."""
    entries: dict[str, Any] = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        if not panel.has_data():
            panel.set_axis_off()
            panel.text(0.5, 0.5, "No such run yet", ha="center", color="grey")
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=5, frameon=False)
    if demo:
        figure.suptitle("Demo corpus", color="firebrick")
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()


def _draw_per_slice(slices: dict[str, Systems], plot: Callable[..., None], *args: str) -> Figure:
    figure, panels = _create_panels(len(slices))
    for panel, (name, systems) in zip(panels, slices.items(), strict=True):
        plot(panel, systems, *args)
        panel.set_title(name)
    return figure


def _get_line_style(label: str) -> dict[str, Any]:
    name = label.partition(" = ")[0]
    return {
        "label": label,
        "color": COLORS.get(name) or f"C{sum(name.encode()) % 10}",
        "linestyle": "--" if name in CONTROLS else "-" if name in COLORS else ":",
    }


def _plot_errors(panel: Axes, systems: Systems) -> None:
    names = [name for name in systems if name != KEYWORD_RULE]
    for offset, kind in ((-0.2, "False positives"), (0.2, "False negatives")):
        counts = [systems[name].errors[kind] for name in names]
        positions = np.arange(len(names)) + offset
        panel.barh(positions, [seeds.mean() for seeds in counts], 0.4, label=kind)
        for position, seeds in zip(positions, counts, strict=True):
            panel.plot(seeds, [position] * len(seeds), "k.", markersize=4, label="One seed")
    panel.set_yticks(range(len(names)), names, fontsize=8)
    panel.invert_yaxis()


def _plot_reliability(panel: Axes, systems: Systems) -> None:
    panel.plot([0, 1], [0, 1], color="lightgrey")
    for name, (_, bins, _) in systems.items():
        if name != KEYWORD_RULE:
            panel.plot(bins["predicted"], bins["observed"], marker=".", **_get_line_style(name))
    panel.set(xlabel="Predicted probability", ylabel="Observed share")


def _plot_curve(panel: Axes, systems: Systems, x: str, y: str) -> None:
    for name, (_, _, rates) in systems.items():
        if name == M1_PLAIN or rates is None:
            continue
        if name == KEYWORD_RULE:
            panel.plot(rates[x][0], rates[y][0], "o", label=name, color=COLORS[name])
        else:
            panel.plot(rates[x], rates[y], linewidth=1.2, **_get_line_style(name))
    panel.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def _draw_swarm(summaries: list[RunSummary]) -> Figure:
    figure, panels = _create_panels(4)
    titles = {"fitness": "Fitness", "k_neighbors": "k", "ratio": "r", "threshold": "τ"}
    for index, run in enumerate(s for s in summaries if "swarm" in s["augmentation"]):
        evaluations = pd.DataFrame(run["augmentation"]["swarm"])
        iteration, fitness = evaluations["iteration"], evaluations["fitness"]
        best = evaluations.loc[[fitness[iteration <= i].idxmax() for i in iteration.unique()]]
        for panel, (column, title) in zip(panels, titles.items(), strict=True):
            panel.plot(iteration, evaluations[column], ".", color=f"C{index}", alpha=0.25)
            label = f"Best so far, seed {run['seed']}"
            panel.plot(iteration.unique(), best[column], color=f"C{index}", label=label)
            panel.set(title=title, xlabel="Iteration")
            panel.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def _draw_filter_scores(summaries: list[RunSummary]) -> Figure:
    figure, panels = _create_panels(2)
    for panel, variant in zip(panels, ("m2_5", "m3"), strict=True):
        for index, run in enumerate(s for s in summaries if s["variant"] == variant):
            if histogram := run["augmentation"].get("score_histogram"):
                color, label = f"C{index}", f"Seed {run['seed']}"
                panel.stairs(histogram["heights"], histogram["edges"], color=color, label=label)
                panel.axvline(run["augmentation"]["cut_off"] or 0, color=color, linestyle="--")
        panel.set_title(get_title(variant))
        panel.set(xlabel="Mean top-m cosine (dashed: τ)", ylabel="Synthetic points")
    return figure


def draw_learning_curves(curves: Sequence[tuple[Any, dict[str, Any]]]) -> Figure:
    """Return the loss and validation F1 of `curves`: pairs of epoch records and line style."""
    figure, panels = _create_panels(2)
    titles = {"loss": "Training loss", "validation_f1": "Validation F1"}
    for records, style in curves:
        epochs = pd.DataFrame(records)
        for panel, (column, title) in zip(panels, titles.items(), strict=True):
            panel.plot(epochs.get("step", []), epochs.get(column, []), marker=".", **style)
            panel.set(title=title, xlabel="Step")
    return figure


def draw_sweep(tables: dict[str, Records], settings: dict[str, dict[str, str]]) -> Figure:
    """Draw the scores of a sweep against its first parameter.

    Args:
        tables: The sweep's result tables, by name.
        settings: The swept parameter values, by setting title. The first parameter is the x axis,
            and each combination of the others has a row of panels.

    Returns:
        The figure, with a column for each of `SWEEP_PANELS`.
    """
    values = pd.DataFrame.from_dict(settings, orient="index").map(lambda v: v.replace("$", r"\$"))
    swept, *others = values.columns
    rows = list(values.groupby(others, sort=False)) if others else [((), values)]
    figure, panels = _create_panels(len(SWEEP_PANELS), len(rows))
    cells = product(rows, SWEEP_PANELS)
    for panel, ((fixed, row), (title, table, metric)) in zip(panels, cells, strict=True):
        scores = pd.DataFrame(tables.get(table, {"system": []}))
        names = [name for name in scores["system"].unique() if name not in NOT_SWEPT]
        # Offset the systems horizontally, so that equal scores do not overlap.
        for name, offset in zip(names, np.linspace(-0.2, 0.2, len(names)), strict=True):
            line = scores[scores["system"] == name].set_index("setting").reindex(row.index)
            value, low, high = (line[metric + end].astype(float) for end in ("", "_low", "_high"))
            positions, style = np.arange(len(row)) + offset, _get_line_style(name)
            panel.plot(positions, value.to_numpy(), marker="o", markersize=4, **style)
            panel.vlines(positions, low, high, color=style["color"], alpha=0.35)
        panel.set_xticks(range(len(row)), row[swept])
        subtitles = map("{}={}".format, others, fixed, strict=True)
        panel.set(title="\n".join([title, *subtitles]), xlabel=swept)
    return figure

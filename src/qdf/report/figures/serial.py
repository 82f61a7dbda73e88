"""Serially correlated training rows."""

from typing import Any

from matplotlib.figure import Figure

from qdf.report.derived import effective_table
from qdf.report.figures.style import LIMIT, SKY, curve, grid, label, legend, log_axis, look
from qdf.report.results import Results, levels, select

_POINTS: dict[str, Any] = {"linestyle": "", "markersize": 3.5, "markeredgewidth": 0.7}


def serial(results: Results) -> Figure:
    cells = select(results.serial.cells, estimator=["actual", "loo", "blocked"])
    variables, sizes = levels(cells, "p"), levels(cells, "n1")
    figure, axes = grid(
        len(variables), len(sizes), 0.7 + 1.45 * len(variables), sharex=True, sharey=True
    )
    for (p, n1), rows in cells.groupby(["p", "n1"]):
        panel = axes[variables.index(p), sizes.index(n1)]
        for (estimator, gap), line in rows.fillna({"gap": -1}).groupby(["estimator", "gap"]):
            style, name = look("estimator", estimator), label("estimator", estimator)
            if estimator == "blocked":
                name += f", gap {gap:g}"
                style |= {"color": SKY, "marker": "v"} if gap < rows["gap"].max() else {}
            curve(panel, line, "autocorrelation", "error", label=name, **style)
        panel.axhline(100 * rows["bayes_error"].iloc[0], color="0.3", label="Bayes error", **LIMIT)
        panel.set_title(f"{label('p', p)}, {label('n1', n1)}")
    axes[0, 0].set_ylim(bottom=0)
    figure.supylabel("Error (%)")
    figure.supxlabel(r"Autocorrelation $\phi$ between successive rows")
    legend(figure)
    return figure


def effective(results: Results) -> Figure:
    table = effective_table(results)
    table = select(table[table["autocorrelation"] != 0])
    independent = results.like_serial("independent", "p", "n1").cells
    figure, axes = grid(1, 2, 2.3, sharey=True)
    formulas = {"mean": r"(1-\phi)/(1+\phi)", "covariance": r"(1-\phi^2)/(1+\phi^2)"}
    for panel, (name, formula) in zip(axes[0], formulas.items(), strict=True):
        for p, rows in table.groupby("p"):
            style = look("p", p, levels(table, "p"))
            line = independent[independent["p"] == p]
            curve(
                panel,
                line,
                "n1",
                "error",
                color=style["color"],
                label=f"independent, {label('p', p)}",
            )
            for positive, points in rows.groupby(rows["autocorrelation"] > 0):
                face = style["color"] if positive else "white"
                x, y = points[f"{name}_size"], 100 * points["error"]
                panel.errorbar(x, y, 200 * points["error_mcse"], mfc=face, **style, **_POINTS)
        panel.set_xlabel(f"Effective size for a {name}, $n_1{formula}$")
        log_axis(panel)
    for face, name in (("0.3", r"$\phi > 0$"), ("white", r"$\phi < 0$")):
        axes[0, 1].plot([], [], color="0.3", mfc=face, marker="o", label=name, **_POINTS)
    axes[0, 0].set_ylabel("True error (%)")
    legend(figure)
    return figure

"""Small samples, non-normal populations, and estimators of the error."""

from matplotlib.figure import Figure

from qdf.report.derived import crossover_table
from qdf.report.figures.style import LIMIT, curve, grid, label, legend, log_axis, look
from qdf.report.results import Results, levels, nearest, select

GROUP_SIZE = "Size of each group, $n_1$"


def crossover(results: Results) -> Figure:
    table = select(crossover_table(results), rival="ldf")
    table = select(table[table["structure"] != "equal_covariance"])
    structures = levels(table, "structure")
    figure, axes = grid(1, len(structures), 2.4, sharey=True)
    for panel, structure in zip(axes[0], structures, strict=True):
        for p, line in select(table, structure=structure).groupby("p"):
            style = look("p", p, levels(table, "p"))
            panel.plot(line["delta"], line["n1"], label=label("p", p), **style)
            band = {"color": style["color"], "alpha": 0.25, "linewidth": 0}
            panel.fill_between(line["delta"], line["n1_low"], line["n1_high"], **band)
        panel.text(0.03, 0.97, "above a line: QDF", transform=panel.transAxes, va="top")
        panel.text(0.97, 0.03, "below it: LDF", transform=panel.transAxes, ha="right")
        panel.set(title=label("structure", structure), xticks=levels(table, "delta"))
    log_axis(axes[0, 0], "y")
    axes[0, 0].set_ylabel(GROUP_SIZE)
    figure.supxlabel(r"Separation $\delta$")
    legend(figure)
    return figure


def rules(results: Results) -> Figure:
    cells = results.rules.cells
    cells = select(cells, p=nearest(cells, "p", 8), delta=nearest(cells, "delta", 2))
    structures = levels(cells, "structure")
    figure, axes = grid(1, len(structures), 2.2, sharex=True, sharey=True)
    for panel, structure in zip(axes[0], structures, strict=True):
        rows = select(cells, structure=structure)
        for rule, line in rows.groupby("rule", sort=False):
            style = look("rule", rule, levels(cells, "rule"))
            curve(panel, line, "n1", "error", label=label("rule", rule), **style)
        panel.axhline(100 * rows["bayes_error"].iloc[0], color="0.3", label="Bayes error", **LIMIT)
        panel.set_title(label("structure", structure))
    log_axis(axes[0, 0])
    axes[0, 0].set_ylabel("True error (%)")
    figure.supxlabel(GROUP_SIZE)
    legend(figure)
    return figure


def shapes(results: Results) -> Figure:
    cells = select(results.shapes.cells, p=results.shapes.cells["p"].max())
    separations, kinds = levels(cells, "delta"), levels(cells, "distribution")
    figure, axes = grid(
        len(separations), len(kinds), 0.7 + 1.1 * len(separations), sharex=True, sharey="row"
    )
    for (delta, kind, rule), line in cells.groupby(["delta", "distribution", "rule"], sort=False):
        panel = axes[separations.index(delta), kinds.index(kind)]
        style = look("rule", rule, levels(cells, "rule"))
        curve(panel, line, "n1", "error", label=label("rule", rule), **style)
    for panel, kind in zip(axes[0], kinds, strict=True):
        panel.set_title(label("distribution", kind))
    for panel, delta in zip(axes[:, 0], separations, strict=True):
        panel.set_ylabel(f"{label('delta', delta)}\nTrue error (%)")
    log_axis(axes[0, 0])
    figure.supxlabel(GROUP_SIZE)
    legend(figure)
    return figure


def estimators(results: Results) -> Figure:
    cells = results.estimators.cells
    select(cells, estimator="actual")
    cells = select(cells[cells["estimator"] != "actual"], delta=cells["delta"].max())
    measures = {"bias": "Bias (points)", "rmse": "RMSE (points)", "coverage": "Coverage (%)"}
    variables = levels(cells, "p")
    figure, axes = grid(len(variables), len(measures), 0.7 + 1.0 * len(variables), sharex=True)
    for row, p in zip(axes, variables, strict=True):
        for panel, measure in zip(row, measures, strict=True):
            for estimator, line in select(cells, p=p).groupby("estimator", sort=False):
                style = look("estimator", estimator, levels(cells, "estimator"))
                curve(panel, line, "n1", measure, label=label("estimator", estimator), **style)
            panel.axhline(95 if measure == "coverage" else 0, color="0.3", **LIMIT)
        row[0].set_ylabel(label("p", p))
    for panel, name in zip(axes[0], measures.values(), strict=True):
        panel.set_title(name)
    log_axis(axes[0, 0])
    figure.supxlabel(GROUP_SIZE)
    legend(figure)
    return figure

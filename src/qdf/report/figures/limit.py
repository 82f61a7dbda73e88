"""How the error approaches the Bayes error."""

from matplotlib.figure import Figure

from qdf.report.derived import NEAR_LIMIT, excess_errors
from qdf.report.figures.style import LIMIT, curve, grid, label, legend, log_axis, look
from qdf.report.results import Results, Z, levels, select


def excess(results: Results) -> Figure:
    cells = excess_errors(results)
    cells = select(cells, structure=levels(cells, "structure")[0], ratio=levels(cells, "ratio")[0])
    cells = select(cells[cells["excess"] > Z * cells["excess_mcse"]])
    figure, axes = grid(1, len(levels(cells, "p")), 1.9, sharex=True, sharey=True)
    for panel, (p, rows) in zip(axes[0], cells.groupby("p"), strict=True):
        for delta, line in rows.groupby("delta"):
            style = look("delta", delta, levels(cells, "delta"))
            curve(panel, line, "n1", "excess", label=label("delta", delta), **style)
        panel.axhline(100 * NEAR_LIMIT, color="0.3", label="one point", **LIMIT)
        panel.set_title(label("p", p))
    log_axis(axes[0, 0])
    log_axis(axes[0, 0], "y")
    axes[0, 0].set_ylabel("Excess error (points)")
    figure.supxlabel("Size of group 1, $n_1$")
    legend(figure)
    return figure

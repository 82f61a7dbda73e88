"""Figures 1-12, numbered as in the source paper."""

from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from qdf.report.figures.style import LIMIT, curve, grid, label, legend, log_axis, look
from qdf.report.results import Results, levels, select

ERROR = {"error": "Error (%)"}
CV = {"cv": "CV across\nreplicates (%)", "group_cv": "CV across\ngroups (%)"}


class Plan(NamedTuple):
    structure: str
    measures: dict[str, str]
    fixed: str  # Held at its first level.
    panels: str
    lines: str


_BY_RATIO = ("delta", "p", "ratio")
_BY_VARIABLES = ("ratio", "delta", "p")
_BY_SEPARATION = ("ratio", "p", "delta")
PLANS = {
    "fig01": Plan("correlated", ERROR, *_BY_RATIO),
    "fig02": Plan("uncorrelated", ERROR, *_BY_RATIO),
    "fig03": Plan("uncorrelated", CV, *_BY_RATIO),
    "fig04": Plan("correlated", CV, *_BY_RATIO),
    "fig05": Plan("correlated", ERROR, *_BY_VARIABLES),
    "fig06": Plan("correlated", CV, *_BY_VARIABLES),
    "fig07": Plan("uncorrelated", ERROR, *_BY_VARIABLES),
    "fig08": Plan("uncorrelated", CV, *_BY_VARIABLES),
    "fig09": Plan("correlated", ERROR, *_BY_SEPARATION),
    "fig10": Plan("correlated", CV, *_BY_SEPARATION),
    "fig11": Plan("uncorrelated", ERROR, *_BY_SEPARATION),
    "fig12": Plan("uncorrelated", CV, *_BY_SEPARATION),
}


def replication_figure(plan: Plan, results: Results) -> Figure:
    return published_figure(plan, results.replication.cells)


def published_figure(plan: Plan, cells: pd.DataFrame) -> Figure:
    """A row of panels for each measure, against the total sample size."""
    cells = select(cells, structure=plan.structure, **{plan.fixed: levels(cells, plan.fixed)[0]})
    panels, lines = levels(cells, plan.panels), levels(cells, plan.lines)
    figure, axes = grid(
        len(plan.measures),
        len(panels),
        height=0.9 + 1.0 * len(plan.measures),
        sharex=True,
        # Errors differ tenfold between separations, which would flatten the lines on one scale.
        sharey=False if plan.panels == "delta" else "row",
    )
    for row, (measure, name) in zip(axes, plan.measures.items(), strict=True):
        row[0].set_ylabel(name)
        for panel, value in zip(row, panels, strict=True):
            for line, rows in cells[cells[plan.panels] == value].groupby(plan.lines, sort=False):
                style = look(plan.lines, line, lines)
                curve(panel, rows, "n_total", measure, label=label(plan.lines, line), **style)
                if measure == "error":
                    panel.axhline(100 * rows["bayes_error"].iloc[0], color=style["color"], **LIMIT)
    if "error" in plan.measures:
        axes[0, 0].plot([], [], color="0.3", label="Bayes error", **LIMIT)
    for panel, value in zip(axes[0], panels, strict=True):
        panel.set_title(label(plan.panels, value))
    log_axis(axes[0, 0])
    figure.supxlabel("Total sample size $N$")
    legend(figure)
    return figure

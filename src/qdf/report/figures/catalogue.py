"""Every figure of the paper, with the table behind it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from qdf.report.figures import correlation, example, limit, robustness, serial
from qdf.report.figures.published import PLANS, replication_figure
from qdf.report.figures.style import grid, save
from qdf.report.results import MissingCells, Results


class Drawing(NamedTuple):
    draw: Callable[[Results], Figure]
    table: str


FIGURES = {
    name: Drawing(partial(replication_figure, plan), "replication") for name, plan in PLANS.items()
} | {
    "excess": Drawing(limit.excess, "replication"),
    "split": Drawing(correlation.split, "split"),
    "benefit_map": Drawing(correlation.benefit_map, "sweep"),
    "serial": Drawing(serial.serial, "serial"),
    "effective": Drawing(serial.effective, "effective"),
    "crossover": Drawing(robustness.crossover, "crossover"),
    "rules": Drawing(robustness.rules, "rules"),
    "shapes": Drawing(robustness.shapes, "shapes"),
    "estimators": Drawing(robustness.estimators, "estimators"),
    "example_variables": Drawing(example.variables, "example_variables"),
    "two_variates": Drawing(correlation.two_variates, "two_variates"),
}


def write_figure(name: str, tables: Path, folder: Path) -> None:
    """Draw one figure, or say in its place that the design lacks its cells."""

    def draw() -> Figure:
        try:
            return FIGURES[name].draw(Results(tables))
        except MissingCells:
            figure, axes = grid(1, 1, 0.5)
            axes[0, 0].set_axis_off()
            figure.text(0.5, 0.5, "This design has no cells for this figure.", ha="center")
            return figure

    save(draw, folder / f"{name}.svg")

"""Figures for a study of any design."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from qdf.report.figures.style import LIMIT, curve, grid, label, legend, log_axis, look
from qdf.report.results import factors, levels

MEASURES = {"error": "Error (%)", "cv": "CV across replicates (%)"}
COLUMNS, PANELS_A_PAGE, MAX_PAGES = 3, 12, 5

_ACROSS = ("n1", "autocorrelation", "delta", "covariance", "shift", "p")
_LINES = ("estimator", "rule", "distribution", "structure", "ratio", "delta", "p")


def general_figures(cells: pd.DataFrame) -> dict[str, Callable[[], Figure]]:
    """For each measure: one factor across, one as lines, and the others as pages of panels."""
    cells = _with_settings_in_names(cells)
    varying = [name for name in factors(cells) if cells[name].nunique() > 1]
    across = next((name for name in _ACROSS if name in varying), "n1")
    lines = next((name for name in (*_LINES, *varying) if name in set(varying) - {across}), "rule")
    others = [name for name in varying if name not in (across, lines)]
    panels = list(cells.groupby(others, sort=False)) if others else [((), cells)]
    titled = [("\n".join(_title(others, values)), rows) for values, rows in panels]
    pages = [titled[i : i + PANELS_A_PAGE] for i in range(0, len(titled), PANELS_A_PAGE)]
    return {
        f"{measure}-{number}-of-{len(pages)}" if len(pages) > 1 else measure: partial(
            _page, page, measure, across, lines, levels(cells, lines)
        )
        for measure in MEASURES
        for number, page in enumerate(pages[:MAX_PAGES], start=1)
    }


def _with_settings_in_names(cells: pd.DataFrame) -> pd.DataFrame:
    """Fold each setting that varies, such as `gap`, into the name of the level that has it."""
    names = factors(cells)
    settings = names[names.index("estimator") + 1 :]
    result = cells.drop(columns=settings)
    for setting in settings:
        if cells[setting].nunique() > 1:
            given = cells[setting].notna()
            owner = (
                "estimator"
                if setting in ("test_size", "folds", "gap", "resamples")
                else "distribution"
            )
            result.loc[given, owner] += cells.loc[given, setting].map(f", {setting} {{:g}}".format)
    return result


def _title(names: list[str], values: tuple[object, ...]) -> list[str]:
    parts = [label(name, value) for name, value in zip(names, values, strict=True)]
    return [", ".join(parts[i : i + 2]) for i in range(0, len(parts), 2)]


def _page(
    panels: list[tuple[str, pd.DataFrame]],
    measure: str,
    across: str,
    lines: str,
    present: list[object],
) -> Figure:
    columns = min(COLUMNS, len(panels))
    rows = -(-len(panels) // columns)
    figure, axes = grid(rows, columns, height=1.0 + 1.7 * rows, sharex=True)
    x = "n_total" if across == "n1" else across
    for panel, (title, cells) in zip(axes.flat, panels, strict=False):
        panel.set_title(title)
        for value, line in cells.groupby(lines, sort=False):
            style = look(lines, value, present)
            curve(panel, line, x, measure, label=label(lines, value), **style)
            if len(line) == 1:  # A band needs two points.
                panel.errorbar(line[x], 100 * line[measure], 200 * line[f"{measure}_mcse"], **style)
            if measure == "error" and line["bayes_error"].notna().any():
                line = line.sort_values(x)
                limit = {
                    "label": "Bayes error",
                    "color": "0.3",
                    "marker": "_",
                    "markeredgewidth": 0.7,
                }
                panel.plot(line[x], 100 * line["bayes_error"], **limit, **LIMIT)
    for unused in axes.flat[len(panels) :]:
        unused.set_axis_off()
    if across == "n1" and panels[0][1][x].nunique() > 1:
        log_axis(axes[0, 0])
    figure.supxlabel("Total sample size $N$" if across == "n1" else across)
    figure.supylabel(MEASURES[measure])
    legend(figure, columns=4)
    return figure

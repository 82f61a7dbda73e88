"""Where correlation between variables helps, and why."""

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from qdf.report.derived import MIDDLE_VARIANCE
from qdf.report.figures.style import BLUE, ORANGE, grid, label, legend, look
from qdf.report.results import MissingCells, Results, levels, select
from qdf.theory.two_variates import gain, threshold

_SHADES = "RdBu"
_MOST_POINTS = 8


def split(results: Results) -> Figure:
    table = results.table("split")
    table = select(table, shift=levels(table, "shift")[0], covariance=table["covariance"].max())
    figure, axes = grid(1, len(levels(table, "p")), 2.0, sharey=True)
    for panel, (p, rows) in zip(axes[0], table.groupby("p"), strict=True):
        x = np.arange(len(rows))
        distance, spread = 100 * rows["distance_benefit"], 100 * rows["spread_benefit"]
        panel.bar(x, distance, 0.6, color=BLUE, label="larger distance between the means")
        base = distance.where(distance * spread > 0, 0)
        panel.bar(x, spread, 0.6, base, color=ORANGE, label="larger difference in spread")
        panel.set_xticks(x, [f"{delta:g}" for delta in rows["delta"]])
        panel.set_title(label("p", p))
        panel.xaxis.grid(False)
    axes[0, 0].set_ylabel("Benefit (points)")
    figure.supxlabel(r"Separation $\delta$")
    legend(figure)
    return figure


def benefit_map(results: Results) -> Figure:
    table = results.table("sweep")
    if min(table["shift"].nunique(), table["covariance"].nunique()) < 2:
        raise MissingCells("no range of shifts and covariances")
    settings = table.groupby(["p", "delta"])
    figure, axes = grid(1, len(settings), 2.7, sharex=True)
    f = np.linspace(table["shift"].min(), table["shift"].max(), 200)
    for panel, ((p, delta), rows) in zip(axes[0], settings, strict=True):
        benefit = 100 * rows.pivot(index="covariance", columns="shift", values="benefit")
        x, y = benefit.columns, benefit.index
        steps = np.arange(-_MOST_POINTS, _MOST_POINTS + 1)
        shades = panel.contourf(x, y, benefit, steps, cmap=_SHADES, extend="both")
        # The benefit vanishes along covariance 0; dividing by it leaves only the other boundary.
        ratio = benefit.div(y, axis=0).drop(index=0.0, errors="ignore")
        if len(ratio) > 1 and ratio.min(axis=None) < 0 < ratio.max(axis=None):
            panel.contour(x, ratio.index, ratio, [0], colors="k", linewidths=1.0)
        panel.axhline(0, color="k", linewidth=1.0)
        panel.plot(f, MIDDLE_VARIANCE * threshold(f, p), "k--")
        panel.set(ylim=(y.min(), y.max()), title=f"{label('p', p)}, {label('delta', delta)}")
        panel.xaxis.set_major_formatter("{x:g}")
        panel.grid(False)
    axes[0, 0].set_ylabel("Covariance $c$")
    figure.supxlabel("Shift in the other variables, $f$")
    figure.colorbar(
        shades, ax=axes, label="Benefit (points)", aspect=25, pad=0.02, ticks=steps[::4]
    )
    lines = [Line2D([], [], color="k"), Line2D([], [], color="k", linestyle="--")]
    names = ["no benefit", "threshold from distance alone"]
    figure.legend(lines, names, loc="outside upper center", ncols=2)
    return figure


def two_variates(_: Results) -> Figure:
    figure, ((left, right),) = grid(1, 2, 2.5)
    rho = np.linspace(-0.98, 0.98, 393)
    powers = [0.0, 0.3, 0.5, 0.7, 1.0]
    for f in powers:
        style = look("shift", f, powers)
        left.plot(rho, gain(f, rho), label=label("shift", f), markevery=28, **style)
    left.set(ylim=(0, 2), xlabel=r"Correlation $\rho$", ylabel=r"Gain $G(f, \rho)$")
    f_values = np.linspace(0, 1, 101)
    change = gain(f_values[:, None], rho) - f_values[:, None] ** 2
    steps = np.linspace(-1, 1, 21)
    shades = right.contourf(
        rho, f_values, change, steps, cmap=_SHADES, norm=Normalize(-1, 1), extend="max"
    )
    right.plot(threshold(f_values), f_values, "k--", label=r"$\rho = 2f/(1+f^2)$")
    right.axvline(0, color="k", linewidth=1.0)
    for x, y, text in [(-0.3, 0.2, "helps"), (0.33, 0.5, "hurts"), (0.55, 0.08, "helps")]:
        right.text(x, y, text, ha="center")
    right.set(xlim=(-1, 1), xlabel=r"Correlation $\rho$", ylabel="Relative power $f$")
    right.grid(False)
    figure.colorbar(shades, label=r"$G(f, \rho) - f^2$", aspect=25, ticks=steps[::5])
    legend(figure)
    return figure

"""The worked example."""

from matplotlib.figure import Figure

from qdf.report.figures.style import BLUE, grid, legend
from qdf.report.results import Results


def variables(results: Results) -> Figure:
    table = results.table("example_variables").sort_values("added")
    figure, ((panel,),) = grid(1, 1, 0.6 + 0.125 * len(table))
    places = range(len(table))
    panel.hlines(places, table["alone"], table["added"], color="0.6", linewidth=1)
    dots = {"color": BLUE, "markersize": 4.5, "markeredgewidth": 0.8}
    panel.plot(table["alone"], places, "o", mfc="white", label="alone", **dots)
    panel.plot(table["added"], places, "o", label="added to the others", **dots)
    panel.set_yticks(places, table["variable"].str.replace("_", " "))
    panel.set(xlabel="Squared Mahalanobis distance", xlim=(0, None))
    legend(figure)
    return figure

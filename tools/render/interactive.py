"""The scripts and data behind the HTML paper's explorer and calculator."""

import csv
import json
from importlib.resources import files
from pathlib import Path

from tools.project import BuildError

TABLE = "data/tables/replication.csv"
SCRIPTS = ("widgets.js", "explorer.js", "calculator.js")


def interactive_html(root: Path) -> str:
    """Script elements for the end of the page: plotly.js, the replication's cells, our code."""
    plotly = files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8")
    ours = [(root / "paper/interactive" / name).read_text(encoding="utf-8") for name in SCRIPTS]
    cells = f"const REPLICATION = {json.dumps(_read_rows(root), separators=(',', ':'))};"
    return "".join(f"<script>\n{script}\n</script>\n" for script in (plotly, cells, *ours))


def _read_rows(root: Path) -> list[list[str]]:
    if not (root / TABLE).is_file():
        raise BuildError(f"The explorer needs {TABLE}. Run: make paper")
    with (root / TABLE).open(encoding="utf-8", newline="") as table:
        return list(csv.reader(table))

"""Where the paper's figures and tables come from, and what built them."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import pandas as pd

from qdf.report.formats import listed, whole
from qdf.report.results import Results


def source_note(code: Callable[..., Any], *tables: str) -> str:
    """The end of a caption: links to the data, and to the module of the function that shows it."""
    path = f"{getattr(code, 'func', code).__module__.replace('.', '/')}.py"
    data = ", ".join(f"[{name}.csv](../data/tables/{name}.csv)" for name in tables)
    return f"[Data: {data}. Code: [{path.removeprefix('qdf/')}](../src/{path}).]{{.source}}"


def run_details(results: Results, params: dict[str, Any]) -> dict[str, str]:
    """The seeds, and the undefined replicates outside the bootstrap's cells."""
    seeds: dict[int, list[str]] = {}
    for name, block in params.items():
        if "seed" in block:
            seeds.setdefault(block["seed"], []).append(f"`{name}`")
    studies = pd.concat(results.table(name) for name, block in params.items() if "n1" in block)
    undefined = studies.loc[studies["estimator"] != "bootstrap632plus", "undefined_replicates"]
    return {
        "seeds": listed(f"{seed} ({', '.join(names)})" for seed, names in seeds.items()),
        "undefined": whole(undefined.sum()),
    }


def versions(timing: pd.Series) -> dict[str, str]:
    """The libraries in use, and the benchmark's measurement of a whole build."""
    names = ("NumPy", "SciPy", "Numba", "pandas", "Matplotlib", "scikit-learn")
    return {
        "software": ", ".join(f"{name} {version(name)}" for name in names),
        "running_time": f"{timing['seconds'] / 60:.1f} minutes on {timing['cores']} cores "
        f"({timing['processor']}), after set-up",
    }

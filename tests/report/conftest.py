import pandas as pd
import pytest

from qdf.report.results import Results
from tools.project import ROOT


@pytest.fixture
def altered(tmp_path):
    """Makes `Results` from the committed tables, passing each named one through a function."""

    def make(**changes):
        for path in (ROOT / "data/tables").glob("*.csv"):
            if path.stem in changes:
                changes[path.stem](pd.read_csv(path)).to_csv(tmp_path / path.name, index=False)
            else:
                (tmp_path / path.name).symlink_to(path)
        return Results(tmp_path)

    return make

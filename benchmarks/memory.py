"""`qdf run` on the published design, at the usual replicates and at ten times as many."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import command_usage


def run() -> pd.DataFrame:
    rows = []
    for replicates in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as name:
            study = Path(name) / "study.yaml"
            study.write_text(f"replicates: {replicates}")
            command = [Path(sys.executable).with_name("qdf"), "run", study, "--out", name]
            rows.append({"replicates": replicates, **command_usage(command)._asdict()})
    return pd.DataFrame(rows)

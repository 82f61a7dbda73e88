"""What the text takes for granted about each study's design, without printing it."""

from typing import Any

from qdf.report.findings.registry import Finding, Values
from qdf.report.formats import level, listed
from qdf.report.results import USUAL, Results, levels


def _except(*varied: str, **others: Any) -> dict[str, Any]:
    return {name: value for name, value in USUAL.items() if name not in varied} | others


PREMISES = {
    "replication": _except(),
    "readings": _except(),
    "split": {name: USUAL[name] for name in ("covariance", "shift")},
    "serial": _except("autocorrelation", "estimator", ratio="1:1:1"),
    "rules": _except("rule", ratio="1:1:1", estimator="actual"),
    "shapes": _except("distribution", "rule", ratio="1:1:1", estimator="actual"),
    "estimators": _except("estimator", ratio="1:1"),
}


def _premises(study: str) -> Finding:
    def finding(results: Results) -> Values:
        table = results.table(study)
        changes = [
            f"{name} {listed(levels(table, name))} in place of {level(assumed)}"
            for name, assumed in PREMISES[study].items()
            if assumed not in levels(table, name)
        ]
        warning = f"This run has {listed(changes)}, so the text misdescribes its design."
        return {"check": f" [{warning}]{{.unsupported}}" if changes else ""}

    finding.__name__ = f"{study}_premises"
    return finding


FINDINGS = tuple(map(_premises, PREMISES))

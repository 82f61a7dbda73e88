"""The few numbers that `dvc metrics diff` shows."""

import pandas as pd

from qdf.report.results import Results


def metrics(
    results: Results, claims: pd.DataFrame, unsupported: int
) -> dict[str, dict[str, float]]:
    """Mean errors by the factor that each study is about, the verdicts, and the failed checks."""

    def means(study: str, factor: str, measure: str = "error") -> dict[str, float]:
        table = results.table(study)
        values = table.groupby(factor)[measure].mean().dropna() if measure in table else {}
        return {str(level): round(value, 6) for level, value in values.items()}

    return {
        "replication_error": means("replication", "structure"),
        "replication_bayes_error": means("replication", "structure", "bayes_error"),
        "replication_cv": means("replication", "structure", "cv"),
        "readings_error": means("readings", "structure"),
        "serial_error": means("serial", "estimator"),
        "serial_rules_error": means("serial_rules", "rule"),
        "rules_error": means("rules", "rule"),
        "shapes_error": means("shapes", "distribution"),
        "estimators_rmse": means("estimators", "estimator", "rmse"),
        "claims": claims["verdict"].value_counts().sort_index().to_dict(),
        "text": {"unsupported_findings": unsupported},
    }

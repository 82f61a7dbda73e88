"""An assessment as plain data, for `--json`."""

import math
from typing import Any

from qdf.assess.assessment import Assessment
from qdf.assess.choice import Choice
from qdf.assess.evidence.errors import baseline, group_errors
from qdf.classifiers.validation import Validation
from qdf.rules.catalogue import unordered_rules


def document(found: Assessment, posteriors: bool = False) -> dict[str, Any]:
    """Rows count from 1 below the header. Matrices follow the order of "groups"."""
    table, training, serial = found.table, found.training, found.serial
    labels, rows = training.classes.tolist(), len(table.labels)
    usual, repeats = found.usual, found.repeats
    cause = repeats.question.candidate if repeats.question else repeats.subject
    rules: dict[str, dict[str, Any]] = {
        name: {"method": usual.holdout.method(name), **_result(found, result, posteriors)}
        if (result := usual.results.get(name))
        else {"refused": usual.refused[name]}
        for name in unordered_rules()
    }
    if "rdf" in usual.results:
        rules["rdf"] |= found.rdf_settings
    parts = {"variables": found.variables, "forecast": found.forecast}
    omitted = {name: reason for name, reason in parts.items() if isinstance(reason, str)}
    variables = [] if isinstance(found.variables, str) else found.variables
    forecasts = {} if isinstance(found.forecast, str) else found.forecast
    content = {
        "rows": rows,
        "dropped_rows": list(table.dropped_rows),
        "dropped_columns": list(found.dropped_columns),
        "groups": dict(zip(labels, training.sample.sizes.tolist(), strict=True)),
        "priors": dict(zip(labels, training.priors.tolist(), strict=True)),
        "costs": training.cost_matrix.tolist(),
        "reliable": found.trusted is not None,
        "subjects": None if found.subjects is None else int(found.subjects.max()) + 1,
        "duplicated_rows": found.copied_rows,
        "repeated_by": [cause.column] if cause else [],
        "error_for_subjects_seen": found.seen and found.seen.error,
        "dependence": [
            {
                "column": each.candidate.column,
                "category": each.candidate.category,
                **each.contrast._asdict(),
            }
            for each in found.dependence
        ],
        "serial": {
            "correlated": serial.correlated,
            "autocorrelation": serial.autocorrelation,
            "p_value": serial.p_value,
            "sorted_by": serial.sorted_by,
            "explained_by_sorting": serial.explained_by_sorting,
            "drifting": serial.drifting,
            "matters": found.ordering.matters,
            "blocks": found.ordering.contrast and found.ordering.contrast._asdict(),
            "remedy": _remedy(found, posteriors),
        },
        "rules": rules,
        "recommendation": found.choice and _recommendation(found.choice),
        "baseline": baseline(training)._asdict(),
        "rows_per_variable": found.rows_per_variable,
        "tails": _tails(found),
        "categories": {each.column: each.levels for each in table.categories},
        "predictive_categories": [each._asdict() for each in found.predictive],
        "uneven_loss": found.uneven_loss and found.uneven_loss._asdict(),
        "variables": [each._asdict() for each in variables],
        "forecast": [
            {"rule": name, **each._asdict(), "rows": math.prod(each) * rows, "expected_cost": cost}
            for name, curve in forecasts.items()
            for each, cost in curve.items()
        ],
        "better_buy": found.buy and found.buy.name.lower(),
        "intraclass": found.intraclass,
        "subject_errors": found.spread and found.spread._asdict(),
        "reasons": {
            "dropped_rows": table.dropped_rows,
            "dropped_columns": found.dropped_columns,
            **omitted,
        },
        "notes": table.notes,
    }
    return _without_nan(content)


def _recommendation(choice: Choice) -> dict[str, Any]:
    return {
        "use": choice.use,
        "choice": choice.rule,
        "contenders": choice.contenders,
        "beats_guessing": choice.beats_guessing,
        "wins": [win._asdict() for win in choice.wins],
    }


def _remedy(found: Assessment, posteriors: bool) -> dict[str, Any] | None:
    if not (found.blocked and found.ordering.remedy):
        return None
    rules = {name: _result(found, each, posteriors) for name, each in found.blocked.results.items()}
    return {**found.ordering.remedy._asdict(), "rules": rules}


def _tails(found: Assessment) -> dict[str, Any] | None:
    if (tails := found.tails) is None:
        return None
    outliers = found.table.numbers[tails.outliers].tolist()
    return {"heavy": tails.heavy, "beyond": tails.beyond, "outliers": outliers}


def _result(found: Assessment, result: Validation, posteriors: bool) -> dict[str, Any]:
    numbers, allocations = found.table.numbers, result.allocations
    wrong = (allocations >= 0) & (allocations != found.training.codes)
    content = {
        "errors": result.errors,
        "classified": result.classified,
        "error": result.error,
        "interval": found.interval(result),
        "group_errors": group_errors(result).tolist(),
        "expected_cost": result.expected_cost,
        "confusion": result.confusion.tolist(),
        "undefined_rows": numbers[result.undefined_rows].tolist(),
        "misclassified_rows": numbers[wrong].tolist(),
    }
    if posteriors:
        content["posteriors"] = dict(zip(numbers.tolist(), result.posteriors.tolist(), strict=True))
    return content


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so it becomes null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value

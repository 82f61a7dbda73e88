"""Everything that `qdf assess` finds out about a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import ndarray

from qdf.analysis.assess import forecast
from qdf.analysis.assess.comparison import Verdict, compare
from qdf.analysis.assess.remedy import Blocking, blocking, inflation
from qdf.analysis.assess.seriality import UNTESTED, SerialFinding, serial_finding
from qdf.analysis.assess.variables import Contribution, contributions
from qdf.analysis.choice import SETTINGS, chosen_rule
from qdf.analysis.reading.table import NO_GROUP, Table
from qdf.analysis.training import Training, prepare
from qdf.analysis.validation import Validation, fit_work, held_out, left_out
from qdf.analysis.wording import counted, listed, omissions
from qdf.errors import InputError
from qdf.rules.folds import Fold, consecutive_folds
from qdf.rules.gaussian import Gaussian

MAX_VARIABLES, MAX_GROUPS = 500, 100
FOLDS = 10
MAX_TUNING_WORK = 1e12  # In the units of `fit_work`, over all the folds; under a minute.
_FORECAST_WORK = 5e9  # The same units; about a second.


@dataclass(frozen=True)
class Assessment:
    table: Table
    training: Training
    rules: dict[str, Validation]  # Leave-one-out; for the RDF, nested 10-fold.
    refused: dict[str, str]
    serial: SerialFinding
    blocking: Blocking | None
    blocked: dict[str, Validation]  # The remedy's results, where it applies.
    repeated_by: list[str]  # Left-out columns, such as subjects, whose rows are alike.
    reliable: bool  # False if rows are repeated, or serially correlated with no remedy.
    verdict: Verdict | None
    variables: list[Contribution]
    forecasts: dict[str, ndarray]  # The expected cost at each of `forecast.MULTIPLES`.
    omitted: dict[str, str]  # Why "variables" or "forecast" is empty.

    @property
    def dropped_columns(self) -> dict[str, str]:
        return self.table.dropped_columns | self.training.dropped

    @property
    def measure(self) -> str:
        """What `expected_cost` amounts to under these priors and costs."""
        if self.training.costs is not None:
            return "expected cost"
        by_sample = np.array_equal(self.training.priors, self.training.sample.proportions)
        return "error" if by_sample else "prior-weighted error"


def assess_table(
    table: Table, priors: Any = None, costs: Any = None, *, ordered: bool = True, seed: int = 0
) -> Assessment:
    """`ordered=False` declares that the order of the rows means nothing."""
    _check_extent(table)
    try:
        training = prepare(
            table.values, table.names, table.labels, priors, costs
        ).without_redundant()
        rules, refused = _validate(training, _random_folds(training, seed), by_row=("qdf", "ldf"))
        if not rules:
            raise InputError("\n".join(["No rule can be assessed.", *refused.values()]))
    except InputError as error:
        raise InputError("\n".join([str(error), *_lost_rows(table)])) from None

    sample = training.sample
    serial = _serial(table, training) if ordered else UNTESTED
    blocked: dict[str, Validation] = {}
    plan, trusted, widening = None, rules, 1.0
    if serial.correlated:
        if plan := blocking(sample.sizes, sample.p, serial.autocorrelation):
            blocked, _ = _validate(training, consecutive_folds(sample.sizes, *plan), by_row=())
            blocked = {name: result for name, result in blocked.items() if name in rules}
        trusted, widening = blocked, inflation(serial.autocorrelation)
    if repeated_by := _repeated_by(table, training, serial):
        trusted = {}

    verdict = compare(trusted, training, widening) if trusted else None
    variables, forecasts, omitted = [], {}, {}
    if verdict is None or "ldf" not in trusted:
        reason = "it needs the LDF's pooled covariance" if trusted else "no estimate is reliable"
        omitted = {"variables": reason, "forecast": reason}
    else:
        try:
            variables = contributions(training, widening)
        except InputError:
            omitted["variables"] = "the variables are too nearly collinear to tell apart"
        try:
            forecasts = _forecasts(training, trusted, verdict.beats_guessing, widening, seed)
        except InputError as error:
            omitted["forecast"] = str(error)
    return Assessment(
        table=table,
        training=training,
        rules=rules,
        refused=refused,
        serial=serial,
        blocking=plan if blocked else None,
        blocked=blocked,
        repeated_by=repeated_by,
        reliable=bool(trusted),
        verdict=verdict,
        variables=variables,
        forecasts=forecasts,
        omitted=omitted,
    )


def _lost_rows(table: Table) -> list[str]:
    """The rows that were left out, which are often why too few remain."""
    lines = list(omissions("row", table.dropped_rows))
    if unlabelled := list(table.dropped_rows.values()).count(NO_GROUP):
        lines.append(
            f"{counted(unlabelled, 'row')} had no label. If a label is written once for a block "
            "of rows, as in merged cells, fill it down to every row."
        )
    return lines


def _check_extent(table: Table) -> None:
    if len(table.names) > MAX_VARIABLES:
        raise InputError(
            f"There are {len(table.names):,} variables, and the limit is {MAX_VARIABLES}. "
            "Use fewer, or qdf.RDF in Python."
        )
    if len(labels := sorted(set(table.labels))) > MAX_GROUPS:
        raise InputError(
            f"The --group column has {len(labels):,} different values ({listed(labels, 3)}), and "
            f"the limit is {MAX_GROUPS}. Check that it is the column of groups."
        )


def _validate(
    training: Training, folds: list[Fold], by_row: tuple[str, ...]
) -> tuple[dict[str, Validation], dict[str, str]]:
    """Leave-one-out for the rules in `by_row`, and the folds for the rest; then the refusals."""
    results, refused = {}, {}
    for name, settings in SETTINGS.items():
        rule = chosen_rule(*settings, training.costs)
        try:
            if name in by_row:
                results[name] = left_out(name.upper(), rule, training)
            elif len(folds) * fit_work(rule, training) > MAX_TUNING_WORK:
                refused[name] = (
                    f"The {name.upper()} would take too long to tune in every fold. Use fewer "
                    "rows or variables, or cross-validate qdf.RDF in Python."
                )
            else:
                results[name] = held_out(name.upper(), rule, training, folds)
        except InputError as error:
            refused[name] = str(error)
    return results, refused


def _random_folds(training: Training, seed: int) -> list[Fold]:
    """Stratified folds, dealt from the sorted rows so that the file's order has no effect."""
    dealt = []
    for rows in training.sample.groups:
        size = rows.shape[2]
        turns = np.random.default_rng(seed).permutation(size) % FOLDS
        # A lone member always trains: testing it would leave its whole fold undefined.
        dealt.append(turns[np.lexsort(rows[0]).argsort()] if size > 1 else np.array([-1]))
    return [
        [(np.flatnonzero(turns != fold), np.flatnonzero(turns == fold)) for turns in dealt]
        for fold in range(min(FOLDS, training.sample.sizes.max()))
    ]


def _serial(table: Table, training: Training) -> SerialFinding:
    members = [training.codes == k for k in range(len(training.classes))]
    redundant = {name: table.values[:, table.names.index(name)] for name in training.dropped}
    others = (table.others | redundant).items()
    return serial_finding(
        [rows[0] for rows in training.sample.groups],
        training.names,
        [{name: column[cases] for name, column in others} for cases in members],
    )


def _repeated_by(table: Table, training: Training, serial: SerialFinding) -> list[str]:
    """The left-out sort keys with repeated values that make neighbouring rows alike."""
    if not serial.explained_by_sorting:
        return []
    keys, rng = [], np.random.default_rng(0)
    for key in filter(table.others.__contains__, serial.sorted_by):
        columns = [table.others[key][training.codes == k] for k in range(len(training.classes))]
        runs = [np.cumsum(np.append(True, each[1:] != each[:-1])) for each in columns]
        if 2 * sum(each[-1] for each in runs) > len(table.labels):
            continue
        # Likeness that is due to a further sort key does not survive shuffling within the runs.
        shuffled = [
            rows[0][:, np.lexsort([rng.random(len(each)), each])]
            for rows, each in zip(training.sample.groups, runs, strict=True)
        ]
        if serial_finding(shuffled, training.names).correlated:
            keys.append(key)
    return keys


def _forecasts(
    training: Training, results: dict[str, Validation], signal: bool, widening: float, seed: int
) -> dict[str, ndarray]:
    sample = training.sample
    estimates = {
        name: results[name].expected_cost
        for name in forecast.RULES
        if name in results and np.isfinite(results[name].expected_cost)
    }
    if not estimates:
        raise InputError("some group has no classified row to start from")
    g, p = len(sample.sizes), sample.p
    work = sum(forecast.MULTIPLES) * fit_work(Gaussian(0.0), training) / g
    tests = max(100, 2000 // g)
    work += len(forecast.MULTIPLES) * g * g * tests * (p + 10) ** 2
    effort = (int(np.clip(_FORECAST_WORK / work, 4, 400)), tests)
    populations = forecast.fitted_populations(sample, widening)
    rng = np.random.default_rng(seed)
    curves = forecast.learning_curves(
        populations, sample.sizes, training.priors, training.costs, effort, rng
    )
    return {
        name: forecast.anchored(curves[name], value, signal) for name, value in estimates.items()
    }

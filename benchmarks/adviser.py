"""The forecast and the serial alarm of `qdf assess`, against the truth: docs/adviser-checks.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from numpy import ndarray
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from qdf.assess.choice import HARMLESS, Record, judge_order, promising
from qdf.assess.evidence.blocks import block_contrasts
from qdf.assess.evidence.comparison import compare
from qdf.assess.evidence.errors import Errors, Holdout
from qdf.assess.evidence.learning import Growth
from qdf.assess.evidence.plan import TODAY, forecast
from qdf.assess.evidence.serial import lag_one_test
from qdf.classifiers.training import prepare
from qdf.experiments.real import LABELS, read
from qdf.rules.decision import allocate

SCENARIOS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
_POOLS = Path(__file__).parents[1] / "data/external"
_TESTED = 400  # New rows of each simulated group.
_REPLICATES = 8  # For each forecast: fewer than the command's, as their noise averages out.


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A `file` of real subjects, or else populations. A list is repeated to the length needed."""

    draws: int = 200
    rules: Sequence[str] = ("qdf", "ldf")
    subjects: int = 12  # In each group of a pilot.
    rows: int | list[int] = 1  # From each. With 1, the adviser is told of no subjects.
    times: int = 4  # How much larger a study is forecast.
    file: str | None = None
    logs: bool = False
    groups: int = 3
    p: int = 4
    distance: float = 2  # The root mean square of the Mahalanobis distances between means.
    spread: float = 2  # The greatest ratio of two groups' standard deviations.
    correlation: float = 0  # Of neighbouring variables.
    df: float | None = None  # For the tails of Student's t.
    intraclass: float | list[float] = 0
    shared: float = 0  # The part of that which crosses the groups.
    autocorrelation: float | list[float] = 0
    sorted_by: int = 0  # So many variables. Those that come first in the order are rounded.

    @cached_property
    def _populations(self) -> tuple[ndarray, ndarray, ndarray]:
        rng, places = np.random.default_rng(1), np.arange(self.p)
        means = rng.normal(size=(self.groups, self.p))
        means *= self.distance / np.sqrt(2 * means.var(axis=0, ddof=1).sum())
        mixing = np.linalg.cholesky(self.correlation ** abs(places - places[:, None]))
        return means, self.spread ** rng.uniform(-0.5, 0.5, means.shape), mixing

    def coloured(self, z: ndarray, groups: ndarray, rng: Generator) -> ndarray:
        means, scales, mixing = self._populations
        if self.df:
            z = z * np.sqrt((self.df - 2) / rng.chisquare(self.df, (len(z), 1)))
        return (means[groups] + scales[groups] * z) @ mixing.T

    def new_rows(self, rng: Generator) -> tuple[ndarray, ndarray]:
        groups = np.arange(self.groups).repeat(_TESTED)
        return self.coloured(rng.normal(size=(len(groups), self.p)), groups, rng), groups


# Values, groups and subjects; then the least multiples of subjects and of rows that include a row.
Largest = tuple[ndarray, ndarray, ndarray, ndarray, ndarray]


def simulated(s: Scenario, rng: Generator) -> Iterator[tuple[Largest, tuple[ndarray, ndarray]]]:
    """The largest study, in which the others are nested, and new rows to test them on."""
    count = s.times * s.subjects
    sizes = np.resize(s.rows, (s.groups, s.subjects)).repeat(s.times, axis=1).ravel()
    cells = np.arange(len(sizes)).repeat(s.times * sizes)
    groups, ranks = np.divmod(cells, count)
    rho, turns = np.resize(s.intraclass, s.p), np.arange(len(cells)) % s.times
    while True:
        carried, own, noise = (rng.normal(size=(n, s.p)) for n in (count, len(sizes), len(cells)))
        effects = np.sqrt(s.shared) * carried[ranks] + np.sqrt(1 - s.shared) * own[cells]
        values = s.coloured(np.sqrt(rho) * effects + np.sqrt(1 - rho) * noise, groups, rng)
        subjects = ranks if s.shared else cells
        yield (values, groups, subjects, 1 + ranks % s.times, 1 + turns), s.new_rows(rng)


def subsampled(s: Scenario, rng: Generator) -> Iterator[tuple[Largest, tuple[ndarray, ndarray]]]:
    """The same from a real pool. The subjects that no study uses give the new rows."""
    table, most = read(_POOLS, s.file), s.times * s.rows
    table = table[table.groupby(["group", "subject"]).subject.transform("size") >= most]
    values = table.drop(columns=LABELS).to_numpy(float)
    values = np.log(values) if s.logs else values
    groups, subjects = (pd.factorize(table[name])[0] for name in ("group", "subject"))
    while True:
        lots = pd.Series(rng.random(subjects.max() + 1)[subjects])
        ranks = lots.groupby(groups).rank("dense").to_numpy()
        turns = pd.Series(rng.random(len(lots))).groupby([groups, subjects]).rank().to_numpy()
        new = (ranks > s.times * s.subjects) & (turns <= most)
        needed = np.ceil(ranks / s.subjects), np.ceil(turns / s.rows)
        yield (values, groups, subjects, *needed), (values[new], groups[new])


def forecast_check(s: Scenario, rng: Generator) -> pd.DataFrame:
    """For each pilot and rule: today's error and each fall from it, as forecast and in truth."""
    growths = [Growth(s.times), Growth(1, s.times)][: 1 if s.rows == 1 else 2]
    draws, rows = (subsampled if s.file else simulated)(s, rng), []
    for seed in range(s.draws):
        (values, groups, subjects, multiples, turns), new = next(draws)
        studies = {}
        for growth in [TODAY, *growths]:
            at = (multiples <= growth.multiple) & (turns <= growth.rows_multiple)
            codes = None if s.rows == 1 else pd.factorize(subjects[at])[0]
            studies[growth] = _holdout(values[at], groups[at], seed, codes)
        pilot = studies[TODAY]
        results = {name: pilot.validate(name) for name in s.rules}
        errors, comparison = Errors(pilot, results, {}), compare(results, pilot.training)
        signal = promising(errors, beats_guessing=bool(comparison.informative))
        curves = forecast(errors, s.rules[0], signal=signal, replicates=_REPLICATES)
        rows.append(("signal", signal, np.nan))
        for name, curve in {} if isinstance(curves, str) else curves.items():
            true = {growth: _true_error(study, name, *new) for growth, study in studies.items()}
            rows.append((f"{name} today", curve[TODAY], true[TODAY]))
            for each, way in zip(growths, ("more", "longer"), strict=False):
                rows.append((f"{name} {way}", curve[TODAY] - curve[each], true[TODAY] - true[each]))
    return _summary(rows)


def serial_check(s: Scenario, rng: Generator) -> pd.DataFrame:
    """How often correlation is `detected`, sets leave-one-out aside, and has the remedy `offered`.

    Also the QDF's estimates: by leave-one-out, and by the remedy where that is offered.
    """
    phi, groups, rows = np.resize(s.autocorrelation, s.p), np.arange(s.groups).repeat(s.rows), []
    for seed in range(s.draws):
        z = rng.normal(size=(s.groups, s.rows, s.p))
        for t in range(1, s.rows):
            z[:, t] = phi * z[:, t - 1] + np.sqrt(1 - phi**2) * z[:, t]
        values = s.coloured(z.reshape(-1, s.p), groups, rng)
        keys = [values[:, a].round(0 if a else 15) for a in range(s.sorted_by)]
        values[:, : len(keys)] = np.reshape(keys, (-1, len(values))).T
        holdout = _holdout(values[np.lexsort([*keys, groups])], groups, seed, None)
        training, sample = holdout.training, holdout.training.sample
        test = lag_one_test([each[0] for each in sample.groups], training.names)
        ordering = HARMLESS
        if test.correlated:
            contrasts = partial(block_contrasts, training, seed)
            ordering = judge_order(Record(sample.sizes, training.priors, s.p), test, contrasts)
        flags = {"detected": test.correlated, "alarm": ordering.matters, "offered": ordering.remedy}
        rows += [(name, bool(flag), np.nan) for name, flag in flags.items()]
        true = _true_error(holdout, "qdf", *s.new_rows(rng))
        rows.append(("leave-one-out", holdout.validate("qdf").error, true))
        if blocks := ordering.remedy:
            rows.append(("remedy", holdout._replace(blocks=blocks).validate("qdf").error, true))
    return _summary(rows)


def check(kind: str, name: str, **changes: Any) -> pd.DataFrame:
    """One scenario of adviser.yaml."""
    scenario, rng = (
        Scenario(**SCENARIOS[kind][name] | changes),
        np.random.default_rng([*name.encode()]),
    )
    with threadpool_limits(1):
        return (serial_check if kind == "serial" else forecast_check)(scenario, rng)


def run() -> pd.DataFrame:
    tables = {(kind, name): check(kind, name) for kind in SCENARIOS for name in SCENARIOS[kind]}
    return pd.concat(tables, names=["check", "scenario"]).reset_index()


def _holdout(values: ndarray, groups: ndarray, seed: int, subjects: ndarray | None) -> Holdout:
    names = list(map(str, range(values.shape[1])))
    return Holdout(prepare(values, names, groups, None, None), seed, subjects)


def _true_error(study: Holdout, name: str, values: ndarray, groups: ndarray) -> float:
    training, rows = study.training, values.T.copy()
    training.units.convert(rows)
    fit = study.rule(name).fit(training.sample, training.priors)
    wrong = allocate(fit.deviances(rows[None]))[0] != groups
    return float(training.priors @ (np.bincount(groups, wrong) / np.bincount(groups)))


def _summary(rows: list[tuple[str, float, float]]) -> pd.DataFrame:
    """Means in per cent. `mcse` is that of `found` less `truth`, and `sd` is that of `found`."""
    table = 100 * pd.DataFrame(rows, columns=["figure", "found", "truth"]).set_index(
        "figure"
    ).astype(float)
    table["miss"] = table.found - table.truth.fillna(0)
    return table.groupby("figure", sort=False).agg(
        draws=("found", "size"),
        found=("found", "mean"),
        truth=("truth", "mean"),
        mcse=("miss", "sem"),
        sd=("found", "std"),
    )

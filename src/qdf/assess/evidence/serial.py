"""Whether successive rows of a group resemble each other more than their sorting explains."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.special import chdtrc, ndtr

from qdf.assess.evidence.blocks import inflation
from qdf.assess.evidence.control import probes
from qdf.assess.evidence.sorting import Sorting, find_sorting, normal_scores, unsorted
from qdf.classifiers.training import Training
from qdf.rules.sample import Sample
from qdf.rules.serial import autocorrelation
from qdf.tabular.table import Table

LEVEL = 0.01
NEGLIGIBLE = 0.1  # A weaker autocorrelation moves leave-one-out by far less than its own noise.
_MIN_GROUP, _MIN_ROWS = 5, 15
_LONGER = 2  # Times the memory of an AR(1) series: more than its estimate varies by chance.


class LagOneTest(NamedTuple):
    autocorrelation: float  # NaN if the rows could not be tested
    p_value: float  # two-sided
    sorted_by: list[str]
    explained_by_sorting: bool  # Neighbours are alike, but no more than the sorting makes them.
    own: dict[str, float]  # The variables whose correlation stands out, the strongest first.
    strongest: float = 0  # A correlation that the pooled one dilutes, though the scores hide it.

    @property
    def drifting(self) -> list[str]:
        """The variables whose own correlation this is, if it is not that of all."""
        return [] if self.strongest else list(self.own)

    @property
    def correlated(self) -> bool:
        return _alarming(self.autocorrelation, self.p_value)


UNTESTED = LagOneTest(np.nan, np.nan, [], False, {})


class _Lags(NamedTuple):
    """Sums of the products of neighbours, whose ratio to `weights` is the lag-one correlation."""

    totals: ndarray
    variances: ndarray
    weights: ndarray

    def tested(self) -> tuple[ndarray, ndarray]:
        """The correlations, and their p-values for independent rows. NaN where nothing varies."""
        with np.errstate(divide="ignore", invalid="ignore"):
            z = abs(self.totals) / np.sqrt(self.variances)
            return (self.totals / self.weights).clip(-1, 1), 2 * ndtr(-z)


def serial_test(table: Table, training: Training) -> LagOneTest:
    """A counter or a clock only restates the order, so it explains nothing."""
    columns = zip(table.names, table.values.T, strict=True)
    others = {name: column for name, column in columns if name in training.dropped}
    for name, column in table.others.items():
        excluded = table.dropped_columns.get(name) == "excluded"
        if column.dtype == object or (excluded and np.diff(column, 2).any()):
            others[name] = column
    members = [training.codes == k for k in range(len(training.classes))]
    return lag_one_test(
        [rows[0] for rows in training.sample.groups],
        training.names,
        [{name: column[cases] for name, column in others.items()} for cases in members],
    )


def lag_one_test(
    groups: list[ndarray], names: list[str], others: list[dict[str, ndarray]] | None = None
) -> LagOneTest:
    """Test each group's (p, n_k) rows, in their order. `others` has its remaining columns.

    The variables are pooled, unless the rules lean on some that are far more correlated.
    """
    long = [k for k, rows in enumerate(groups) if rows.shape[1] >= _MIN_GROUP]
    sortings = [
        find_sorting(dict(zip(names, groups[k], strict=True)) | (others[k] if others else {}))
        for k in long
    ]
    keys = list(dict.fromkeys(key for sorting in sortings for key in sorting.keys))
    if sum(groups[k].shape[1] for k in long) < _MIN_ROWS:
        return UNTESTED._replace(sorted_by=keys)

    # A key is explained by its own order, and so is left out of the test.
    scores = [
        normal_scores(groups[k].T) * [name not in sorting.keys for name in names]
        for k, sorting in zip(long, sortings, strict=True)
    ]
    products = list(map(_products, scores, sortings))
    phi, p_value = _pooled(products)
    if _alarming(phi, p_value) and phi > 0:
        # Removing trends also removes some true autocorrelation, so the remedy is sized without.
        phi = max(phi, float(autocorrelation(Sample([each.T[None] for each in scores]))[0]))

    free, hidden = [name not in keys for name in names], UNTESTED._replace(autocorrelation=0)
    if any(free) and (margins := _margins(Sample([rows[None, free] for rows in groups]))):
        leads = [normal_scores(margins[k]) for k in long]
        drift = _drift(products, leads, sortings, phi, names)
        if drift.autocorrelation and drift.p_value < LEVEL:
            return drift._replace(sorted_by=keys)
        suspects = [name in drift.own for name in names]
        if not any(suspects) or _apart([rows[suspects] for rows in groups]):
            hidden = drift
    alike = bool(keys) and not _alarming(phi, p_value)
    alike = alike and _alarming(*_pooled([_products(x, unsorted(len(x))) for x in scores]))
    return LagOneTest(phi, p_value, keys, alike, hidden.own, hidden.autocorrelation)


def _alarming(phi: float, p_value: float) -> bool:
    return p_value < LEVEL and abs(phi) >= NEGLIGIBLE


def _apart(groups: list[ndarray]) -> bool:
    """Whether the groups' means would clearly differ in some variable, for independent rows."""
    rows = np.hstack(groups)
    between = sum(each.shape[1] * (each.mean(axis=1) - rows.mean(axis=1)) ** 2 for each in groups)
    return bool(chdtrc(len(groups) - 1, between / rows.var(axis=1)).min() < LEVEL)


def _margins(sample: Sample) -> list[ndarray]:
    """For each group, (n_k, rules): how far each row's score is from being misallocated."""
    fits = [rule.fit(sample, sample.proportions) for rule in probes(sample).values()]
    margins = []
    for k, rows in enumerate(sample.groups):
        deviances = np.concatenate([fit.deviances(rows) for fit in fits])
        leads = np.delete(deviances, k, axis=1).min(axis=1, initial=np.inf) - deviances[:, k]
        margins.append(np.nan_to_num(leads.T, posinf=0, neginf=0))
    return margins


def _products(columns: ndarray, sorting: Sorting) -> tuple[ndarray, ndarray]:
    """The (n - 1, m) products of neighbouring standardised residuals, and each column's weight.

    With hat matrix H, independent rows of unit variance have E[e_t e_{t+1}] = -H_{t,t+1}, which is
    added back.
    """
    residuals, (own, beside) = sorting.residuals(columns), sorting.leverages()
    squares, freedom = (residuals**2).sum(axis=0), (1 - own).sum()
    varying = (squares > 1e-9) & (freedom >= _MIN_GROUP - 1.5)
    residuals *= np.sqrt(max(freedom, 0) / np.where(varying, squares, np.inf))
    return residuals[1:] * residuals[:-1] + np.outer(beside, varying), varying * (freedom - 1)


def _summed(products: ndarray, weights: ndarray) -> _Lags:
    """The variance comes from the products, so the spread may change along the file."""
    return _Lags(products.sum(axis=0), products.var(axis=0, ddof=1) * len(products), weights)


def _pooled(groups: list[tuple[ndarray, ndarray]]) -> tuple[float, float]:
    """Over groups and variables, which may be correlated."""
    each = [_summed(products.sum(axis=1), weights.sum()) for products, weights in groups]
    phi, p_value = _Lags(*np.sum(each, axis=0)).tested()
    return float(phi), float(p_value)


def _singly(groups: list[tuple[ndarray, ndarray]]) -> _Lags:
    """(g + 1, m): each column in each group, and then in all of them."""
    sums = np.stack([_summed(*each) for each in groups], axis=1)
    totals, variances, weights = np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1)
    # The products of a rare value understate their own variance.
    return _Lags(totals, np.maximum(variances, weights), weights)


def _drift(
    variables: list[tuple[ndarray, ndarray]],
    leads: list[ndarray],
    sortings: list[Sorting],
    pooled: float,
    names: list[str],
) -> LagOneTest:
    """The strongest correlation that stands out from the pooled one, or 0, and the scores' test."""
    margins = list(map(_products, leads, sortings))
    residuals = [each.residuals(x) for each, x in zip(sortings, leads, strict=True)]
    chances = np.append(_singly(margins).tested()[1], _trend_chances(residuals))
    p_value = float(np.nan_to_num(chances, nan=1).min() * chances.size)
    lags = _Lags(*np.concatenate([_singly(variables), _singly(margins)], axis=2))
    phis = np.nan_to_num(lags.tested()[0])
    # The arcsine of an AR(1) coefficient has variance 1/n.
    z = (np.arcsin(abs(phis)) - np.arcsin(abs(np.nan_to_num(pooled)))) * np.sqrt(lags.weights)
    phis[2 * ndtr(-z) * z.size >= LEVEL] = 0
    phi = float(phis.flat[abs(phis).argmax()])
    lasting = _lasting(residuals)
    if inflation(lasting) > _LONGER * inflation(np.nanmax(np.abs([phi, pooled]))):
        phi = lasting
    strengths = abs(phis[:, : len(names)]).max(axis=0)
    order = np.argsort(-strengths, kind="stable")
    own = {names[a]: float(strengths[a]) for a in order if strengths[a]}
    return LagOneTest(phi, p_value, [], False, own)


def _trend_chances(groups: list[ndarray]) -> ndarray:
    """For each of the (n_k, m) centred columns, the p-value of straight trends within groups."""
    statistic = 0.0
    for each in groups:
        places, squares = np.linspace(-1, 1, len(each)), (each**2).sum(axis=0)
        explained = (places @ each) ** 2 / (places @ places)
        statistic += (len(each) - 1) * explained / np.where(squares > 1e-9, squares, np.inf)
    return chdtrc(len(groups), statistic)


def _lasting(groups: list[ndarray]) -> float:
    """The φ of an AR(1) series with as long a memory as any of the (n_k, m) centred columns.

    A slow drift under much noise has a weak lag-one correlation, but keeps it over many lags.
    """
    length = 2 * max(map(len, groups))
    power = sum(abs(np.fft.rfft(each, length, axis=0)) ** 2 for each in groups)
    covariances = np.fft.irfft(power, axis=0)[: length // 2]
    # Beyond the first that is not positive, they are mostly noise.
    total = (covariances * np.minimum.accumulate(covariances > 0)).sum(axis=0)
    return float(np.nan_to_num(1 - covariances[0] / np.where(total > 0, total, np.nan)).max())

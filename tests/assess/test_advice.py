"""The statistical advice, by simulation. Bounds are nominal levels or Monte Carlo errors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.adviser import SCENARIOS, check
from qdf.assess.choice import Record
from qdf.assess.evidence import plan
from qdf.assess.evidence.blocks import Blocking
from qdf.assess.evidence.control import weighted_error
from qdf.assess.evidence.serial import LEVEL, lag_one_test
from qdf.assess.evidence.variables import contributions
from qdf.classifiers.training import prepare

TRIALS = 200


def sorted_group(kind, rng, size=60):
    """Independent rows in some order, and the columns that are not variables."""
    key = rng.normal(size=size)
    if kind == "text":
        key = key.round().astype(int)
    rows = key + 0.5 * rng.normal(size=(3, size))
    others = {"text": {"site": key.astype(str).astype(object)}, "dropped": {"mass": key}}
    if kind in ("variable", "curved"):
        rows[0] = key
    if kind == "curved":
        rows[1:] = np.exp(rows[1]), rows[2] - key + key**2
    order = np.argsort(-key, kind="stable")
    if kind == "two":
        rows[0] = rng.integers(4, size=size)
        order = np.lexsort([rows[1], rows[0]])
    return rows[:, order], {name: each[order] for name, each in others.get(kind, {}).items()}


@pytest.mark.parametrize("kind", ["variable", "curved", "two", "text", "dropped"])
def test_sorting_is_not_taken_for_serial_correlation(kind):
    rng, findings = np.random.default_rng(0), []
    for _ in range(TRIALS):
        groups, others = zip(*(sorted_group(kind, rng) for _ in range(2)), strict=True)
        findings.append(lag_one_test(groups, ["a", "b", "c"], others))
    assert sum(each.correlated for each in findings) <= stats.binom.ppf(0.999, TRIALS, LEVEL)
    # The control: without the allowance, these rows would have raised the alarm.
    assert np.mean([each.explained_by_sorting for each in findings]) > 0.9


def serial(name, draws=40):
    return check("serial", name, draws=draws)


def test_independent_or_sorted_rows_seldom_sound_the_serial_alarm():
    names = [name for name in SCENARIOS["serial"] if name.startswith(("independent", "sorted"))]
    detected = sum(serial(name).found.detected for name in names) * 40 / 100
    assert detected <= stats.binom.ppf(0.999, 40 * len(names), LEVEL)


@pytest.mark.parametrize("name", ["AR 0.5, 30", "AR 0.9, 30", "AR 0.7, 100", "AR 0.9, 300"])
def test_the_serial_alarm_sounds_where_leave_one_out_flatters(name):
    table = serial(name)
    bias = table.found - table.truth
    assert table.found.detected > 90
    assert bias["leave-one-out"] < -3 * table.mcse["leave-one-out"]
    assert table.found.alarm > 90 or bias["leave-one-out"] > -6
    if not name.endswith(" 30"):
        assert table.found.offered > 90
        assert bias.remedy > -3.5 * table.mcse.remedy


def test_drift_in_one_variable_is_detected():
    assert serial("drift in one of 4, 100", 20).found.detected > 90


def misses(table):
    """How far each mean fall is beyond the target: a quarter of the truth, or one point."""
    falls = table.filter(regex="more|longer", axis=0)
    return abs(falls.found - falls.truth) - np.maximum(abs(falls.truth) / 4, 1) - 2 * falls.mcse


@pytest.mark.parametrize(
    ("kind", "name", "draws"),
    [
        ("developed", "three groups", 60),
        ("revised", "unequal subjects", 60),
        ("revised", "unequal correlations", 60),
        ("revised", "crossed with gaps", 60),
        ("independent", "no signal", 60),
        ("independent", "few rows a variable", 60),
        ("independent", "regularised", 20),
        ("real", "japanese vowels", 20),
    ],
)
def test_the_forecast_falls_as_the_true_error_does(kind, name, draws):
    table = check(kind, name, draws=draws)
    assert len(misses(table))
    assert (misses(table) < 0).all()
    today = table.filter(like="today", axis=0)
    assert (today.found - today.truth > -3.5 * today.mcse).all()


def test_a_forecast_that_ignores_subjects_misses(monkeypatch):
    real = plan.fitted_model
    monkeypatch.setattr(
        plan, "fitted_model", lambda x, parts, tau: real(x, parts._replace(between=0 * parts.total))
    )
    assert misses(check("developed", "three groups", draws=60))["qdf more"] > 0


@pytest.mark.parametrize(("kind", "name"), [("real", "schools"), ("serial", "AR 0.7, 30")])
def test_checks_are_deterministic(kind, name):
    pd.testing.assert_frame_equal(*(check(kind, name, draws=3) for _ in range(2)))


def test_the_remedy_needs_enough_effective_rows():
    def remedy(sizes, shared=False, shares=None):
        priors = np.divide(shares or sizes, sum(shares or sizes))
        return Record(np.array(sizes), priors, 1, shared).trusted_blocks(0.7)

    assert remedy([100, 100]) == Blocking(folds=10, gap=6)
    assert remedy([30, 1000]) == Blocking(folds=10, gap=6)
    assert remedy([25, 1000], shares=[1, 1]) is None
    assert remedy([30, 60]) is None
    assert remedy([30, 40], shared=True) == Blocking(folds=10, gap=3)


def linear_contributions(X, names, y):
    return contributions(prepare(X, names, y, None, None), np.zeros(X.T.shape), curved=False)


def test_contributions_equal_refitting_without_each_variable(normal_groups):
    X, y = normal_groups(0, p=4)
    means = np.array([X[y == k].mean(axis=0) for k in range(3)])
    within, total = (X - means[y]).T @ (X - means[y]), np.cov(X.T) * 59

    def distance_and_wilks(kept):
        gaps, part = (means - np.roll(means, 1, axis=0))[:, kept], np.ix_(kept, kept)
        distance = np.vecdot(gaps @ np.linalg.inv(within[part] / 57), gaps).mean()
        return distance, np.linalg.det(within[part]) / np.linalg.det(total[part])

    whole, wilks = distance_and_wilks([0, 1, 2, 3])
    for each in linear_contributions(X, [0, 1, 2, 3], y):
        rest, rest_wilks = distance_and_wilks(np.delete(range(4), each.variable))
        assert each.added == pytest.approx(whole - rest)
        assert each.alone == pytest.approx(distance_and_wilks([each.variable])[0])
        assert each.p_value == pytest.approx(stats.f.sf((rest_wilks / wilks - 1) * 27, 2, 54))


def test_correlation_is_named_as_the_reason():
    signal, noise, own = np.random.default_rng(0).normal(size=(3, 2000))
    y = np.arange(2000) % 2
    X = np.column_stack([y + noise + 0.3 * signal, noise, y + own, y + own + 0.3 * signal[::-1]])
    found = linear_contributions(X, ["x", "covariate", "z", "echo"], y)
    roles = {each.variable: each.role for each in found}
    assert roles["covariate"] == "adds more through correlation"
    assert roles["echo"] in ("redundant through correlation", "adds, less through correlation")


def test_the_lag_one_p_value_is_two_sided():
    rng = np.random.default_rng(0)
    found = [lag_one_test([rng.normal(size=(2, 100))], ["a", "b"]) for _ in range(TRIALS)]
    assert stats.kstest([each.p_value for each in found], "uniform").pvalue > 0.001


def test_the_controls_error_follows_the_priors():
    counts = np.array([[90, 10], [5, 5]])
    assert weighted_error(counts, np.array([0.5, 0.5])) == pytest.approx(0.3)


def test_copying_a_subjects_row_adds_no_evidence_for_a_variable(normal_groups):
    X, y = normal_groups(0)

    def p_values(copies):
        who = np.arange(60).repeat(copies)
        training = prepare(X[who], list("abc"), y[who], None, None)
        found = contributions(training, 0 * X[who].T, curved=False, units=who)
        return np.log([each.p_value for each in found])

    # Taken for independent, four copies would make the logarithms about four times as large.
    assert p_values(4) == pytest.approx(p_values(1), rel=0.5)

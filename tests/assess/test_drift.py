"""Drift that one pooled lag-one correlation would miss, in populations that do not differ."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.signal import lfilter

from benchmarks.adviser import check
from qdf import InputError
from qdf.assess.choice import Record
from qdf.assess.evidence.blocks import Blocking, drift_is_shared
from qdf.assess.evidence.serial import LEVEL, lag_one_test
from qdf.classifiers.training import prepare
from qdf.rules.folds import consecutive_folds

SIZE = 150
Y = np.repeat([0, 1], SIZE)


def drifting(kind, rng):
    X, walk = rng.normal(size=(2 * SIZE, 10)), rng.normal(size=2 * SIZE).cumsum()
    ramp = np.arange(2 * SIZE) / SIZE
    X[:, 0] += {
        "one variable": walk + 20 * ramp,
        "a slow trend under noise": 3 * ramp,
        "a difference of two variables": 8 * X[:, 1] + 6 * ramp,
        "one group": 6 * (ramp - 1) * Y,
    }[kind]
    return X


KINDS = ["one variable", "a slow trend under noise", "a difference of two variables", "one group"]


@pytest.mark.parametrize("counter", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_drift_is_not_taken_for_a_difference(kind, counter, write_csv, run_json):
    columns = {"id": range(1, 2 * SIZE + 1)} if counter else {}
    report = run_json(write_csv(drifting(kind, np.random.default_rng(0)), Y, **columns))
    assert report["rules"]["qdf"]["error"] < 0.2
    assert (report["reliable"], report["recommendation"]) == (False, None)


def test_the_drifting_variable_is_named(write_csv, run_json, run_text):
    path = write_csv(drifting("one variable", np.random.default_rng(1)), Y)
    assert run_json(path)["serial"]["drifting"] == ["x0"]
    assert "in 'x0'" in run_text(path)
    assert run_json(path, "--exclude", "x0")["reliable"]


def test_a_drift_through_groups_that_take_turns_gets_advice(write_csv, run_json):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    X = rng.normal(size=(400, 3)) + np.outer(y, [2, 0, 0])
    X[:, 0] += 0.3 * rng.normal(size=400).cumsum()
    report = run_json(write_csv(X, y))
    assert report["serial"]["correlated"]
    assert report["reliable"]


def test_separate_records_in_alternate_rows_get_none(write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    X = rng.normal(size=(100, 2, 3)).cumsum(axis=0).reshape(200, 3)
    assert not run_json(write_csv(X, y), "--keep", "x1")["reliable"]


@pytest.mark.parametrize("rare", [False, True])
def test_independent_rows_are_seldom_said_to_drift(rare):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        groups = rng.normal(size=(3, 6, 40)) + np.arange(3)[:, None, None] / 2
        if rare:
            groups[:, :2] = groups[:, :2] > 1.5
        alarms += lag_one_test(list(groups), list("abcdef")).correlated
    assert alarms <= stats.binom.ppf(0.999, 300, 2 * LEVEL)


def test_a_drift_that_separates_nothing_gets_its_verdict(write_csv, run_json):
    X = np.random.default_rng(0).normal(size=(2 * SIZE, 2))
    X[:, 0] += 3 * np.sin(np.arange(2 * SIZE) * 2 * np.pi / SIZE)
    report = run_json(write_csv(X, Y))
    assert report["serial"]["autocorrelation"] > 0.7
    assert report["recommendation"]["beats_guessing"] is False


@pytest.mark.parametrize("rows", [6, 20])
@pytest.mark.parametrize("name", ["time", "z"])
def test_an_uneven_clock_that_restarts_is_not_used(name, rows, write_csv, run_json):
    rng, y = np.random.default_rng(0), np.tile(np.arange(rows) >= rows / 2, 6).astype(int)
    clock = rng.exponential(size=(6, rows)).cumsum(axis=1).ravel().round(2)
    path = write_csv(rng.normal(size=(len(y), 2)), y, **{name: clock})
    with suppress(InputError):
        assert name in run_json(path)["dropped_columns"]


def test_one_drifting_variable_gets_no_remedy_that_is_too_short_for_it():
    found = check("serial", "drift in one of 4, 100", draws=40)["found"]
    assert (found["alarm"], found["offered"]) == (100, 0)


def test_a_record_that_runs_on_through_a_change_of_group_is_shared():
    """As with frost and temperature: the groups lie apart, yet nothing jumps at a change."""
    warmth = lfilter([1], [1, -0.96], np.random.default_rng(0).normal(size=(600, 1)), axis=0)
    assert drift_is_shared(prepare(warmth, ["warmth"], warmth[:, 0] < 0, None, None), [])


def test_a_difference_beside_a_drift_is_advised_without_it(write_csv, run_json, run_text):
    X = drifting("one variable", np.random.default_rng(1))
    X[:, 1] += 2 * Y
    path = write_csv(X, Y)
    report, without = run_json(path), run_json(path, "--exclude", "x0")
    assert report["dropped_columns"] == ["x0"]
    assert (report["rules"], report["reliable"]) == (without["rules"], True)
    sorted_only = run_json(path, "--unordered")["rules"][report["recommendation"]["choice"]]
    assert f"with every column is {sorted_only['error']:.1%}" in " ".join(run_text(path).split())
    assert not run_json(path, "--keep", "x0")["reliable"]


def test_a_slight_difference_beside_a_drift_gets_no_advice(write_csv, run_json):
    X = drifting("one variable", np.random.default_rng(1))
    X[:, 1] += 0.7 * Y
    path = write_csv(X, Y)
    assert run_json(path, "--exclude", "x0")["recommendation"]["beats_guessing"]
    assert not run_json(path)["reliable"]


def test_new_rows_need_no_column_that_drifted(write_csv, run_text, tmp_path):
    X = drifting("one variable", np.random.default_rng(1))
    X[:, 1] += 6 * Y
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    pd.DataFrame(X[::10]).add_prefix("x").drop(columns="x0").to_csv(new, index=False)
    run_text(write_csv(X, Y), "--predict", new, "--out", out)
    assert pd.read_csv(out)["predicted"].tolist() == Y[::10].tolist()


def test_a_negative_correlation_is_not_called_likeness(write_csv, run_text):
    X = lfilter([1], [1, 0.95], np.random.default_rng(0).normal(size=(60, 3)), axis=0)
    y = np.arange(60) // 30
    assert "yet: successive rows swing" in run_text(write_csv(X + 9 * y[:, None], y))


@pytest.mark.parametrize(("rows", "p"), [(40, 60), (30, 300)])
def test_many_variables_do_not_carry_a_weak_correlation_across_the_gaps(
    rows, p, write_csv, run_json
):
    errors, y = [], np.repeat([0, 1], rows)
    for seed in range(6):
        noise = np.random.default_rng(seed).normal(size=(2, rows + 20, p))
        X = np.vstack(lfilter([1], [1, -0.5], noise, axis=1)[:, 20:])
        errors.append(run_json(write_csv(X, y))["serial"]["remedy"]["rules"]["rdf"]["error"])
    assert np.mean(errors) > 0.44


def test_a_random_walk_is_one_stretch_however_long():
    assert Record(np.array([50_000] * 2), np.array([0.5] * 2), 4).trusted_blocks(0.9999) is None


@pytest.mark.parametrize("sizes", [(30, 47), (8, 100, 60)])
def test_separate_records_are_cut_as_in_the_paper(sizes):
    folds = Blocking(10, 2).cut(np.repeat(range(len(sizes)), sizes))
    np.testing.assert_equal(folds, consecutive_folds(sizes, 10, 2))


def test_groups_that_take_turns_are_held_out_at_the_same_times():
    y = (np.random.default_rng(0).random(1000) < np.linspace(0.1, 0.9, 1000)).astype(int)
    for number, fold in enumerate(Blocking(10, 3).cut(y)):
        tested = [np.flatnonzero(y == k)[part] for k, (_, part) in enumerate(fold)]
        assert sorted(np.concatenate(tested)) == list(range(100 * number, 100 * number + 100))

"""Subjects, duplicated rows and sorted files: what is found, and what the reader is told."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from qdf import InputError
from qdf.assess.choice import choose_rule
from qdf.assess.evidence.comparison import compare
from qdf.assess.evidence.dependence import LEVEL, _shuffler, find_dependence
from qdf.assess.evidence.repeats import Candidate, duplicates
from qdf.classifiers.training import prepare
from qdf.classifiers.validation import left_out
from qdf.rules.folds import dealt_folds
from qdf.rules.gaussian import Gaussian

FILES = Path(__file__).parents[1] / "data" / "dependence"
KIND = ("--group", "kind")


def panel(subjects=24, rows=8, p=4, seed=0):
    """Each subject is in one group. The rows run year by year, so a subject's are far apart."""
    rng, who = np.random.default_rng(seed), np.tile(np.arange(subjects), rows)
    X = rng.normal(size=(subjects, p))[who] + 0.3 * rng.normal(size=(len(who), p))
    return X, who % 2, who


def verdict_of(*evidence, **units):
    return choose_rule(compare(*evidence, **units), None, 100)


def named(codes):
    return [f"s{each}" for each in codes]


def prose(text):
    return " ".join(text.split())


def test_a_file_pasted_twice(run_json, run_text):
    report = run_json(FILES / "pasted_twice.csv", *KIND)
    assert (report["reliable"], report["duplicated_rows"]) == (True, 30)
    assert (report["rows"], report["rules"]["qdf"]["errors"]) == (30, 14)
    assert report["dependence"][0]["error"] == pytest.approx(28 / 60)
    assert "30 rows that repeat" in prose(run_text(FILES / "pasted_twice.csv", *KIND))


def test_subjects_that_lie_apart_are_found_and_then_left_out(run_json, run_text):
    path = FILES / "subjects_apart.csv"
    report = run_json(path, *KIND)
    assert (report["reliable"], report["repeated_by"]) == (True, ["subject"])
    assert "the QDF's error is 62.0%, against" in prose(run_text(path, *KIND))
    report = run_json(path, *KIND, "--subject", "subject")
    counts = [(each["errors"], each["classified"]) for each in report["rules"].values()]
    assert counts[:2] == [(62, 100), (79, 100)]
    assert (report["reliable"], report["subjects"]) == (True, 20)
    assert "on each subject's error" in prose(run_text(path, *KIND, "--subject", "subject"))


@pytest.mark.parametrize("numeric", [False, True])
def test_the_subject_is_named_and_not_the_year_or_town(write_csv, run_json, numeric):
    X, y, who = panel()
    order = np.random.default_rng(0).permutation(len(y))
    code = (who * 37 % 101)[order] if numeric else named(who[order])
    path = write_csv(X[order], y[order], year=order // 24, town=named(who[order] // 4), unit=code)
    assert run_json(path)["repeated_by"] == ["unit"]
    assert run_json(path, "--subject", "year")["repeated_by"] == ["unit"]
    assert run_json(path, "--subject", "unit")["reliable"]


def test_subjects_are_found_with_more_variables_than_rows(write_csv, run_json):
    X, y, who = panel(subjects=12, rows=3, p=40)
    report = run_json(write_csv(X, y, unit=named(who)))
    assert (report["repeated_by"], report["dependence"][0]["rule"]) == (["unit"], "rdf")


def test_sex_limits_the_errors_but_leaves_them_reliable(write_csv, run_json, run_text):
    rng = np.random.default_rng(0)
    y, sex = rng.integers(2, size=(2, 300))
    X = rng.normal(size=(300, 2)) + np.outer(3 * y + 3 * sex, [1, 0]) + np.outer(4 * sex, [0, 1])
    path = write_csv(X, y, sex=["", "", "", *np.array(["f", "m"])[sex[3:]]])
    assert run_json(path)["reliable"]
    assert "With each 'sex' held out" in prose(run_text(path))


def test_false_alarms_are_rare_and_subjects_are_not_missed():
    rng, trials, alarms, found = np.random.default_rng(0), 60, 0, 0
    for seed in range(trials):
        X, y, who = panel(seed=seed)
        harmless = [Candidate(str(k), rng.permutation(len(y)) % k) for k in (3, 5, 12)]
        training = prepare(X, list("abcd"), y, None, None)
        alarms += bool(find_dependence(training, harmless, None, 0))
        found += bool(find_dependence(training, [Candidate("who", who)], None, 0))
    assert alarms <= stats.binom.ppf(0.999, trials, LEVEL)
    assert found > 0.9 * trials


def test_a_control_has_the_same_sizes_and_groups():
    rng = np.random.default_rng(0)
    units, groups = rng.integers(7, size=90), rng.integers(3, size=90)
    shuffled = _shuffler(units, groups, None, rng)()
    assert (shuffled != units).any()
    assert sorted(3 * shuffled + groups) == sorted(3 * units + groups)


@pytest.mark.parametrize(("p", "step"), [(1, 0.1), (2, 0.3), (4, 1.0), (8, 2.0)])
def test_coarse_rows_coincide_by_chance(p, step):
    rng = np.random.default_rng(0)
    X = ((rng.normal(size=(300, p)) + 2 * rng.normal(size=(300, 1))) / step).round()
    y = rng.integers(2, size=300)
    assert len(np.unique(X, axis=0)) < 290
    assert duplicates(X, y) is None
    assert duplicates(np.tile(X, (2, 1)), np.tile(y, 2)) is not None


def test_some_rows_copied(normal_groups):
    X, y = normal_groups(0)
    rows = np.r_[:60, :10]
    assert duplicates(X[rows], y[rows]).distinct == 60
    assert duplicates(X[rows[:61]], y[rows[:61]]) is None


def test_unequal_subjects_that_cross_groups_equal_refitting(write_csv, run_json, normal_groups):
    X, y = normal_groups(0)
    who = np.random.default_rng(0).geometric(0.15, len(y))
    wrong = []
    for row in range(len(y)):
        groups = [X[(y == k) & (who != who[row])] for k in range(3)]
        densities = [stats.multivariate_normal(x.mean(0), np.cov(x.T)).pdf(X[row]) for x in groups]
        wrong += [row + 1] * int(np.argmax(densities) != y[row])
    report = run_json(write_csv(X, y, who=who), "--subject", "who")
    assert report["rules"]["qdf"]["misclassified_rows"] == wrong

    training, tested = prepare(X, list("abc"), y, None, None), []
    for fold in dealt_folds(training.by_group(who), 10, 0):
        parts = list(zip(training.by_group(who), fold, strict=True))
        trains, tests = (np.concatenate([x[part[i]] for x, part in parts]) for i in (0, 1))
        assert not set(trains) & set(tests)
        tested += tests.tolist()
    assert sorted(tested) == sorted(who)


def test_a_subject_that_is_a_whole_group(write_csv, run_json, run_text):
    X, y, who = panel()
    path = write_csv(X, np.where(who == 0, "lone", y), who=who)
    for result in run_json(path, "--subject", "who")["rules"].values():
        assert result["undefined_rows"] == (np.flatnonzero(who == 0) + 1).tolist()
    assert "all the rows of group 'lone'" in prose(run_text(path, "--subject", "who"))


def test_unusable_subjects_are_refused(write_csv, run_text):
    X, y, who = panel()
    with pytest.raises(InputError, match="Each group has a single --subject"):
        run_text(write_csv(X, y, who=y), "--subject", "who")
    with pytest.raises(InputError, match="empty in 1 row: 1"):
        run_text(write_csv(X, y, who=["", *named(who[1:])]), "--subject", "who")


def test_copying_a_subjects_rows_adds_no_evidence():
    y = np.arange(400) // 10 % 2
    training = prepare(np.random.default_rng(0).normal(size=(400, 1)), ["x"], y, None, None)
    result = left_out("LDF", Gaussian(1.0), training)

    def wrong_on(rows):
        allocations = np.where(np.arange(400) < rows, 1 - y, y)
        return type(result)(**vars(result) | {"allocations": allocations})

    results = {"qdf": wrong_on(0), "ldf": wrong_on(30)}
    assert verdict_of(results, training).use == "qdf"
    assert verdict_of(results, training, units=np.arange(400) // 10).use is None


def test_no_rule_gives_way_to_one_that_did_worse():
    y = np.arange(400) % 2
    training = prepare(np.random.default_rng(0).normal(size=(400, 1)), ["x"], y, None, None)
    result, results = left_out("LDF", Gaussian(1.0), training), {}
    # The RDF beats the QDF, whose mistakes include its own, but not the LDF, which makes most.
    for name, rows in {"rdf": slice(40), "qdf": slice(48), "ldf": slice(100, 150)}.items():
        allocations = y.copy()
        allocations[rows] = 1 - y[rows]
        results[name] = type(result)(**vars(result) | {"allocations": allocations})
    verdict = verdict_of(results, training)
    assert [win[:2] for win in verdict.wins] == [("rdf", "qdf")]
    assert verdict.use is None


def test_an_order_without_consequence_leaves_leave_one_out(write_csv, run_json, run_text):
    """Males and females alternate, which makes neighbours unlike."""
    y = np.repeat([0, 1], 100)
    X = np.random.default_rng(0).normal(size=(200, 3)) + (np.arange(200) % 2 * 1.5)[:, None]
    path = write_csv(X + np.outer(y, [4, -4, 0]), y)
    report = run_json(path)
    serial = report["serial"]
    assert (serial["correlated"], serial["matters"], serial["remedy"]) == (True, False, None)
    assert report["reliable"]
    assert "optimistic" not in run_text(path)


def test_a_cross_section_sorted_by_a_hidden_column_is_told_what_to_do(write_csv, run_text):
    rng = np.random.default_rng(0)
    size, y = np.sort(rng.normal(size=(2, 40))).ravel(), np.repeat([0, 1], 40)
    text = prose(run_text(write_csv((2 * size + 5 * y)[:, None] + rng.normal(size=(80, 3)), y)))
    assert re.search("only sorted.*qdf assess .* --unordered", text)
    assert "series " not in text


@pytest.mark.parametrize("seed", range(3))
def test_subjects_are_found_with_nearly_as_many_variables_as_rows(seed, write_csv, run_json):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(80) // 4)
    X = 0.7 * rng.normal(size=(20, 74))[who] + rng.normal(size=(80, 74))
    assert run_json(write_csv(X, who % 2, unit=named(who)))["repeated_by"] == ["unit"]

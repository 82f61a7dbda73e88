"""A subject that nobody named is taken at once, and what is no subject is not."""

import shlex

import numpy as np
import pandas as pd
import pytest

import qdf
from qdf.assess.rerun import Command
from tools.project import ROOT


def prose(text):
    return " ".join(text.split())


def panel(seed=0, subjects=24, rows=8, spread=0.3):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.arange(subjects).repeat(rows))
    return (
        rng.normal(size=(subjects, 4))[who] + spread * rng.normal(size=(len(who), 4)),
        who % 2,
        who,
    )


def named(codes):
    return [f"s{each}" for each in codes]


@pytest.mark.parametrize("code", [named, lambda who: who + 1, lambda who: who * 37 % 101])
def test_it_acts_as_if_the_subject_were_given(code, write_csv, run_json):
    X, y, who = panel()
    path = write_csv(X, y, unit=code(who))
    found, given = run_json(path), run_json(path, "--subject", "unit")
    assert (found["repeated_by"], found["reliable"], found["subjects"]) == (["unit"], True, 24)
    assert found["rules"]["qdf"]["errors"] == qdf.leave_one_out(X, y, subjects=who).errors
    assert found["rules"] == given["rules"]


def test_the_error_for_subjects_already_seen_is_given_beside(write_csv, run_json, run_text):
    X, y, who = panel(subjects=120, rows=4)
    X[:, 0] += 2 * y
    path = write_csv(X, y, unit=who + 1)
    report = run_json(path)
    seen = qdf.leave_one_out(X, y, report["recommendation"]["choice"]).error
    assert report["repeated_by"] == ["unit"]
    assert report["error_for_subjects_seen"] == seen
    assert f"already seen it is {seen:.1%}" in prose(run_text(path))


def test_the_user_may_decline_it(write_csv, run_json):
    X, y, who = panel()
    order = who.argsort()
    report = run_json(write_csv(X[order], y[order], unit=named(who[order])), "--independent")
    assert (report["repeated_by"], report["reliable"], report["subjects"]) == ([], True, None)
    assert report["rules"]["qdf"]["errors"] == qdf.leave_one_out(X, y).errors


def rainfall(rng):
    rain = np.where(rng.random(600) < 0.4, 0, rng.geometric(0.1, 600))
    return rain, 3.0 * (rain > 0)


def age(rng):
    years = rng.integers(20, 45, 600)
    return years, ((years - 32) / 5) ** 2


def hour(rng):
    hours = rng.integers(24, size=600)
    return hours, 3 * np.sin(hours * np.pi / 6)


@pytest.mark.parametrize("measurement", [rainfall, age, hour])
@pytest.mark.parametrize("excluded", [(), ("--exclude", "m")])
def test_a_measurement_is_no_subject(measurement, excluded, write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    values, effect = measurement(rng)
    X = 0.5 * rng.normal(size=(600, 3)) + np.outer(effect * (1 + y), [1, -1, 0.5])
    report = run_json(write_csv(X, y, m=values), *excluded)
    assert (report["repeated_by"], report["reliable"]) == ([], True)


@pytest.mark.parametrize("levels", [["F", "M", ""], ["oak", "elm", "ash"]])
def test_a_few_values_across_the_groups_are_a_category(levels, write_csv, run_json, run_text):
    rng = np.random.default_rng(0)
    y, kind = rng.integers(2, size=300), rng.integers(3, size=300)
    X = rng.normal(size=(300, 2)) + np.outer(3 * y + 3 * kind, [1, 0]) + np.outer(4 * kind, [0, 1])
    X[kind == 1, 0] += 6
    path = write_csv(X, y, kind=np.take(levels, kind))
    report = run_json(path)
    assert (report["repeated_by"], report["reliable"], report["subjects"]) == ([], True, None)
    (limit,) = report["dependence"]
    said = f"from about {limit['control']:.1%} to {limit['error']:.1%}" in prose(run_text(path))
    assert said == all(levels)  # Of two values, no third is to be expected.


def test_the_vowels_run_as_they_are(run_json):
    path = ROOT / "data/external/vowels.csv"
    frame, report = pd.read_csv(path), run_json(path)
    X = frame.drop(columns=["group", "subject"]).select_dtypes("float")
    by_speaker = qdf.leave_one_out(X, frame.group, subjects=frame.subject)
    assert report["rules"]["qdf"]["errors"] == by_speaker.errors
    assert report["recommendation"]["beats_guessing"]


def sessions(rng, drift):
    who = np.arange(240) // 4
    means = rng.normal(size=(60, 3))
    means[:, 0] += drift(rng)
    return means[who] + 0.3 * rng.normal(size=(240, 3)), who // 30, named(who)


def test_a_drift_from_session_to_session_is_found(write_csv, run_json):
    X, y, who = sessions(np.random.default_rng(0), lambda _: np.arange(60) / 3)
    report = run_json(write_csv(X, y, session=who), "--subject", "session")
    assert report["rules"]["ldf"]["error"] < 0.15
    assert not report["reliable"]


def test_blocks_hold_out_whole_subjects(write_csv, run_json):
    from qdf.assess.evidence.blocks import Blocking
    from qdf.assess.evidence.errors import Holdout
    from qdf.classifiers.training import prepare

    X, y, who = panel(subjects=40)
    training = prepare(X, list("abcd"), y, None, None)
    for fold in Holdout(training, 0, who, Blocking(10, 1)).folds():
        for owners, (trains, tested) in zip(training.by_group(who), fold, strict=True):
            assert (len(tested), len(set(owners[tested]))) == (16, 2)
            assert len(set(owners[trains]) - set(owners[tested])) == len(trains) / 8 in (16, 17)


def test_a_rerun_keeps_the_other_options_and_runs(write_csv, run_text, run_json, tmp_path):
    X, y, who = panel()
    path = write_csv(X, y, **{"the year": np.arange(192) // 24, "unit's": named(who)})
    text = run_text(path, "--subject", "the year", "--prior", "equal")
    (line,) = (each for each in text.splitlines() if "qdf assess" in each and "unit" in each)
    words = shlex.split(line[line.index("qdf assess") :])
    report = run_json(*words[2:])
    assert (report["reliable"], report["subjects"], report["priors"]["0"]) == (True, 24, 0.5)
    assert words.count("--subject") == words.count("--prior") == 1


def test_a_rerun_writes_its_rows_to_a_new_file(tmp_path):
    command = Command("a b.csv", (("--out", str(tmp_path / "out.csv")),))
    (tmp_path / "out-2.csv").touch()
    assert shlex.split(command.text())[2:] == ["a b.csv", "--out", str(tmp_path / "out.csv")]
    assert shlex.split(command.text(("--unordered",)))[4] == str(tmp_path / "out-3.csv")


def countries(rng):
    """Sixty of them, whose rows are alike in a variable that does not part the groups."""
    country = np.arange(600) % 60
    X = rng.normal(size=(600, 2)) + np.c_[country % 2, 2 * rng.normal(size=60)[country]]
    return X, country % 2, country


def test_like_rows_within_groups_are_subjects_although_they_do_no_harm(write_csv, run_json):
    X, y, country = countries(np.random.default_rng(0))
    report = run_json(write_csv(X, y, country=[f"land {k}" for k in country]))
    assert (report["repeated_by"], report["dependence"]) == (["country"], [])


def test_a_few_zones_of_whole_subjects_only_limit_the_error(write_csv, run_json):
    rng = np.random.default_rng(0)
    X, y, country = countries(rng)
    X[:, 0] += np.take([0, 3, 6, 1, 2, 7], country % 6)
    zone = np.take(list("abcdef"), country % 6)
    report = run_json(write_csv(X, y, country=[f"land {k}" for k in country], zone=zone))
    assert (report["repeated_by"], report["dependence"][0]["column"]) == (["country"], "zone")


@pytest.mark.parametrize("name", ["weekday", "prompt"])
def test_weekdays_and_blanks_are_no_subjects(name, write_csv, run_json, run_text):
    rng, day = np.random.default_rng(0), np.arange(420) % 7
    y = rng.integers(2, size=420)
    X = rng.normal(size=(420, 4)) + 2 * rng.normal(size=(7, 2, 4))[day, y]
    cells = np.take(list("abcdefg"), day)
    assert run_json(write_csv(X, y, place=cells))["subjects"] == 7
    if name == "prompt":
        cells[rng.random(420) < 0.3] = ""
    assert run_json(write_csv(X, y, **{name: cells}))["subjects"] is None

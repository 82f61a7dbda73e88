"""What the terminal tells a reader. Each number is read back and checked against another source."""

import re
import shlex
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from ftfy.formatting import monospaced_width
from scipy.signal import lfilter

import qdf
from qdf.assess.assessment import assess_table
from qdf.assess.choice import Reason
from qdf.assess.evidence.comparison import Win
from qdf.assess.words.names import shell_line
from qdf.assess.words.verdict import which_rule
from qdf.tabular.table import Table

TITLES = {"qdf": "QDF", "ldf": "LDF", "rdf": "RDF", "robust": "robust QDF"}
LONG = "Patients with chronic disease of the {} kidney, treated at the regional centre"


def prose(text):
    return re.sub("[ \n]+", " ", text)


def opening(text):
    """All that comes before the description of the table."""
    return prose(re.split(r"\n\n[\d,]+ rows, ", text)[0])


def reruns(text):
    return [shlex.split(line)[2:] for line in text.splitlines() if line.startswith("  qdf assess")]


def lopsided(labels=("a", "b", "c")):
    """The second group is rare, and lies beside the third, not the commonest."""
    rng = np.random.default_rng(0)
    y = rng.permutation(np.repeat([0, 1, 2], [150, 20, 90]))
    return rng.normal(size=(260, 2)) + np.take([4, 0.6, 0], y)[:, None], np.take(labels, y)


def test_it_opens_with_the_answer_and_its_tables_are_the_jsons(write_csv, run_text, run_json):
    X, y = lopsided()
    text, report = run_text(path := write_csv(X, y)), run_json(path)
    name = report["recommendation"]["choice"]
    rule, (low, high) = report["rules"][name], report["rules"][name]["interval"]
    assert opening(text).startswith(
        f"Use the {TITLES[name]}. It clearly beats guessing. Expect the {TITLES[name]} to get "
        f"{rule['error']:.1%} of new rows wrong (95% interval {low:.1%} to {high:.1%}). "
        f"Guessing 'a' every time would get {110 / 260:.1%} wrong."
    )
    assert not re.search("McNemar|p [=<]|leave-one|rests on|left out", opening(text))
    assert not re.search("posterior|Mahalanobis|largest|in order of", text)
    for label, counts in zip("abc", rule["confusion"], strict=True):
        missed = 1 - counts["abc".index(label)] / sum(counts)
        assert f" {label} {' '.join(map(str, counts))} {missed:.1%}" in prose(text)
    for name, each in report["rules"].items():
        line = "{method} {errors}/{classified} {error:.1%} {interval[0]:.1%} to {interval[1]:.1%}"
        assert f"{TITLES[name]} {line.format(**each)}" in prose(text)
    for each in report["variables"]:
        line = (
            f"{each['variable']} {100 * each['worth']:+.1f} {each['alone']:.2f} {each['added']:.2f}"
        )
        assert line in prose(text)
    assert f"{report['tails']['beyond']} of 260 rows" in prose(text)
    assert f"correlation {report['serial']['autocorrelation']:.2f}, p" in prose(text)


def test_costs_are_judged_against_the_cheapest_guess(write_csv, run_text, run_json):
    path, options = write_csv(*lopsided()), ["--cost", "b:a=40"]
    report, text = run_json(path, *options), opening(run_text(path, *options))
    cost = report["rules"][report["recommendation"]["choice"]]["expected_cost"]
    said = re.search(r"expected cost, which is (\S+) \(95% interval (\S+) to (\S+)\)", text)
    assert said[1] == f"{cost:.3g}"
    assert float(said[2]) < cost < float(said[3])
    assert f"against {170 / 260:.3g} for guessing 'c'" in text


@pytest.mark.parametrize(
    "labels", [("a", LONG.format("left"), LONG.format("right")), ("a", "b\u00a0'x\\", "c\u3000人")]
)
def test_the_suggested_cost_is_for_the_real_mistake_and_runs(labels, write_csv, run_text, run_json):
    X, y = lopsided(labels)
    path = write_csv(X, y)
    text = run_text(path, "--seed", "3")
    (rerun,) = reruns(text)
    before, after = run_json(path, "--seed", "3"), run_json(*rerun)
    rare, taker = (list(before["groups"]).index(each) for each in labels[1:])
    counts = before["rules"][before["recommendation"]["choice"]]["confusion"][rare]
    assert f"misses {1 - counts[rare] / 20:.0%} of group" in opening(text)
    assert f"takes {counts[taker]} of the 20 rows of that group for '{labels[2]}'" in opening(text)
    assert (after["costs"][rare][taker], np.sum(after["costs"]), "--seed" in rerun) == (5, 10, True)
    assert all(label in opening(text) for label in labels)
    table = text[text.index("(true group down)") :].splitlines()[1:5]
    assert len({monospaced_width(line) for line in table}) == 1
    assert len({re.split("  +", line)[1] for line in table[1:]}) == 3


@pytest.mark.skipif(not shutil.which("bash"), reason="It needs bash.")
def test_a_command_spells_its_control_characters():
    line = shell_line(shlex.join(["printf", "%s", label := "a\x1b[31m'\tb"]))
    assert line.isprintable()
    assert subprocess.run(["bash", "-c", line], capture_output=True, text=True).stdout == label


def test_one_column_that_carries_the_result_is_named(write_csv, run_text):
    y = np.arange(400) % 2
    X = np.random.default_rng(0).normal(size=(400, 3)) + np.outer(y, [0.8, 3, 0])
    said = re.search(r"one column, 'x1'.* about ([\d.]+)%", opening(run_text(write_csv(X, y))))
    without = qdf.leave_one_out(X[:, [0, 2]], y, "ldf").error
    assert float(said[1]) / 100 == pytest.approx(without, abs=0.05)
    X[:, 2] += 3 * y
    assert "one column" not in opening(run_text(write_csv(X, y)))


def test_many_rows_left_out_are_said_first_and_briefly(write_csv, run_text):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    X = rng.normal(size=(300, 25)) + y[:, None]
    X[np.arange(100), np.arange(100).clip(max=24)] = np.nan
    text = run_text(write_csv(X, y))
    assert "100 of the 300 rows (33%) were left out. The commonest reason, in 76" in opening(text)
    assert "'x24'" in opening(text)
    assert text.count("Left out") == 4


def test_errors_by_subject_are_headed_so(write_csv, run_text):
    rng, who = np.random.default_rng(0), np.arange(160) // 8
    X = rng.normal(size=(20, 3))[who] + 0.3 * rng.normal(size=(160, 3))
    text = run_text(write_csv(X, who % 2, who=who, batch=np.arange(160) % 8), "--subject", "who")
    assert "from 20 subjects ('who')" in opening(text)
    assert "Errors on subjects that were held out" in text
    assert "were independent" not in text


def test_a_long_record_gives_both_readings_of_its_order(write_csv, run_text, run_json):
    y = np.repeat([0, 1], 200)
    X = lfilter([0.7], [1, -0.7], np.random.default_rng(0).normal(size=(400, 10)), axis=0)
    path = write_csv(X + 0.5 * y[:, None], y)
    report, text = run_json(path), opening(run_text(path))
    name = report["recommendation"]["choice"]
    blocked, usual = (each["rules"][name]["error"] for each in (report["serial"]["remedy"], report))
    assert blocked != usual
    assert f"to get {blocked:.1%} of new rows" in text
    assert f"(--unordered), it is {usual:.1%}" in text


def test_many_groups_get_each_rules_share_of_misses(write_csv, run_text, run_json):
    y = np.arange(260) % 13
    path = write_csv(np.random.default_rng(0).normal(size=(260, 2)) + y[:, None], y + 10)
    rules, text = run_json(path)["rules"], prose(run_text(path))
    assert f"group rows {' '.join(TITLES[name] for name in rules)} 10 20" in text
    for k in range(13):
        shares = " ".join(f"{each['group_errors'][k]:.1%}" for each in rules.values())
        assert f"{k + 10} 20 {shares}" in text


def test_a_column_that_nearly_spells_the_group_is_not_offered(write_csv, run_text):
    y = np.arange(200) % 2
    X, labels = (
        np.random.default_rng(0).normal(size=(200, 2)) + y[:, None],
        np.take(["ill", "fit"], y),
    )
    note = np.char.add(labels, " at entry")
    note[:3] = note[1:4]
    text = run_text(write_csv(X, labels, note=note))
    assert "'note' gives the group away" in opening(text)
    assert "--keep" not in text


def test_two_useful_columns_get_one_rerun(write_csv, run_text, run_json):
    rng, y = np.random.default_rng(0), np.arange(300) % 2
    columns = {name: np.take(["p", "q"], y ^ (rng.random(300) < 0.3)) for name in ("u", "v w")}
    path = write_csv(rng.normal(size=(300, 2)) + y[:, None], y, **columns)
    text = run_text(path)
    (rerun,) = reruns(text)
    assert set(run_json(*rerun)["categories"]) == {"u", "v w"}
    claims = re.findall(
        r"'(u|v w)' predicts.*?'(\d)' makes up (\S+) of the rows with '(.)'", prose(text)
    )
    assert len(claims) == 2
    for name, group, share, level in claims:
        assert share == f"{(y[columns[name] == level] == int(group)).mean():.1%}"


@pytest.mark.parametrize("options", [[], ["--prior", "equal", "--cost", "a:b=2"]])
def test_the_python_line_is_the_rule_that_predicts(options, write_csv, run_text, tmp_path):
    y = np.repeat(["a", "b"], [24, 16])
    X = np.random.default_rng(0).normal(size=(40, 4)) + 1.5 * (y == "b")[:, None]
    path, out = write_csv(X, y), tmp_path / "out.csv"
    (line,) = re.findall(r"qdf\.RDF.*", run_text(path, "--predict", path, "--out", out, *options))
    fitted, rows = eval(line, {"qdf": qdf, "X": X, "y": y}), pd.read_csv(out)
    assert fitted.predict_proba(X)[:, 0] == pytest.approx(rows.posterior_a, abs=1e-8)
    assert fitted.predict(X).tolist() == rows.predicted.tolist()


def test_a_rule_that_lost_a_test_and_stays_is_explained():
    X, y = lopsided()
    found = assess_table(Table(X, ["u", "v"], y.astype(object), np.arange(260)))
    vars(found)["choice"] = found.choice._replace(
        rule="ldf", reason=Reason.SIMPLEST, wins=[Win("qdf", "ldf", 0.04)], lower="qdf"
    )
    (text,) = which_rule(found)
    assert "the QDF beats the LDF (p = 0.040). That does not rule out the LDF" in text
    assert not re.search("no clear gain|in the running", text)

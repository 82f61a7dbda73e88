"""Ordinary untidy tables get advice at once, and any rerun that is offered works."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from qdf import InputError
from qdf.tabular.table import FileOptions, read_table

RNG = np.random.default_rng(0)
Y = np.arange(120) % 2
X = RNG.normal(size=(120, 3)) + 1.5 * Y[:, None]


@pytest.mark.parametrize("spelt", [lambda k: k + 1, lambda k: f"s{k}"], ids=["numbers", "names"])
def test_a_column_of_subjects_is_used_even_if_it_does_no_harm(spelt, write_csv, run_json):
    y = np.arange(120) // 60
    path = write_csv(X + y[:, None], y, subject=[spelt(row // 4) for row in range(120)])
    assert run_json(path)["repeated_by"] == ["subject"]


def test_a_column_that_a_whole_group_lacks_is_left_out(write_csv, run_json):
    report = run_json(write_csv(X, Y, salary=np.where(Y, RNG.normal(size=120), np.nan)))
    assert (report["rows"], list(report["dropped_columns"])) == (120, ["salary"])


def test_a_few_counts_with_an_open_end_are_a_category(write_csv, run_json):
    report = run_json(write_csv(X, Y, children=RNG.choice(["0", "1", "2", "3+"], 120)))
    assert (report["rows"], list(report["dropped_columns"])) == (120, ["children"])


def test_the_command_that_saves_rows_names_the_sparse_column(write_csv, run_text):
    patchy = np.where(np.arange(120) % 3, RNG.normal(size=120), np.nan)
    command = re.search(r"fewer\s+columns,\s+run:\s+(.*)", run_text(write_csv(X, Y, lab=patchy)))
    assert shlex.split(command[1])[-2:] == ["--exclude", "lab"]


def test_a_size_that_sorts_the_file_is_no_clock(write_csv, run_json):
    rng, y = np.random.default_rng(1), np.arange(200) // 100
    size = np.sort(rng.uniform(10, 20, (4, 50))).ravel()
    width = (np.exp(size / 5) / 2 + 0.7 * rng.standard_t(3, 200)).round(2)
    report = run_json(write_csv(width[:, None], y, length=(size + 3 * y).round(2)), "--unordered")
    assert report["dropped_columns"] == []


def test_few_rows_get_the_rdf_where_it_is_much_better(write_csv, run_json):
    rng, y = np.random.default_rng(2), np.arange(70) % 2
    report = run_json(write_csv(rng.standard_t(3, (70, 40)) + 0.5 * y[:, None], y))
    assert report["rules"]["rdf"]["error"] < 0.9 * report["rules"]["ldf"]["error"]
    assert report["recommendation"]["choice"] == "rdf"


def test_a_variable_that_one_row_has_does_not_stop_the_rdfs_ranking(write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(50) % 2
    values = rng.normal(size=(50, 30)) + 0.7 * y[:, None]
    report = run_json(write_csv(values, y, rare=(np.arange(50) == 7) * 1.0))
    assert report["recommendation"]["choice"] == "rdf"
    assert len(report["variables"]) == 31


def test_copies_do_not_flatter_the_error_for_subjects_already_seen(write_csv, run_json):
    rng, subject = np.random.default_rng(0), np.arange(90) // 3
    values = rng.normal(size=(90, 30)) + 0.2 * rng.normal(size=(30, 30))[subject]
    rows = np.tile(np.arange(90), 2)
    path = write_csv(values[rows], subject[rows] % 2, who=[f"p{k}" for k in subject[rows]])
    assert run_json(path, "--subject", "who")["error_for_subjects_seen"] > 0.35


def test_a_fraction_that_tags_subjects_is_found(write_csv, run_json):
    rng, subject = np.random.default_rng(0), np.arange(200) // 10
    values = 2 * rng.normal(size=(20, 5))[subject] + rng.normal(size=(200, 5))
    tags = (164 + rng.normal(size=20)).round(3)[subject]
    assert run_json(write_csv(values, subject % 2, tag=tags))["repeated_by"] == ["tag"]


def test_a_category_with_one_usual_value_is_no_subject(write_csv, run_json):
    rng = np.random.default_rng(0)
    setting, y = rng.choice(12, 600, p=[0.45] + [0.05] * 11), rng.integers(2, size=600)
    values = rng.normal(size=(600, 4)) + 1.5 * rng.normal(size=(12, 2, 4))[setting, y]
    report = run_json(write_csv(values, y, setting=[f"zone {'abcdefghijkl'[k]}" for k in setting]))
    assert report["subjects"] is None
    assert [each["category"] for each in report["dependence"]] == [True]


def test_among_thousands_of_genes_none_is_taken_for_an_identifier(write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(36) // 18
    values = rng.uniform(size=(36, 1500)) + rng.uniform(0, 1.2, 1500) * y[:, None]
    assert run_json(write_csv(values.round(4), y))["dropped_columns"] == []


def test_numbered_subjects_are_found_although_one_row_is_in_another_group(write_csv, run_json):
    rng = np.random.default_rng(0)
    subject = np.r_[np.arange(30), rng.binomial(29, 0.5, 270)]
    y = subject % 2
    y[-1] = 1 - y[-1]
    path = write_csv(rng.normal(size=(30, 4))[subject] + rng.normal(size=(300, 4)), y, ID=subject)
    assert run_json(path)["repeated_by"] == ["ID"]


def test_scattered_gaps_cost_columns_before_they_cost_every_row(write_csv, run_json):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 30)) + Y[:, None]
    values[:, 5:][rng.random((120, 25)) < 0.2] = np.nan
    report = run_json(write_csv(values, Y))
    assert report["rows"] >= 60
    assert 15 <= len(report["dropped_columns"]) <= 25


def test_unknown_among_numbers_and_na_among_numbered_groups_are_missing(write_csv, run_json):
    year = np.where(np.arange(120) < 12, "Unknown", RNG.normal(size=120).round(2))
    labels = np.where(np.arange(120) >= 117, "NA", Y)
    assert run_json(write_csv(X, labels, reading=year))["rows"] == 105


def test_of_several_sheets_the_longest_is_offered(tmp_path, run_text):
    table = pd.DataFrame(X).add_prefix("x").assign(group=Y)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, sheet in {"Key": table[:3], "Labels": table["group"], "Data": table}.items():
            sheet.to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r"(?s)2 sheets.*'Key', 'Data' with.*--sheet Data$"):
        run_text(tmp_path / "book.xlsx")


def test_a_constant_column_with_gaps_costs_no_rows(write_csv, run_json):
    assert run_json(write_csv(X, Y, trace=np.where(np.arange(120) % 3, 0, np.nan)))["rows"] == 120


def test_mistakes_in_long_runs_get_the_interval_of_blocks(write_csv, run_json):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=6000)
    level = lfilter([0.1], [1, -0.995], rng.normal(size=(6000, 1)), axis=0)
    report = run_json(write_csv(level + 0.3 * rng.normal(size=(6000, 1)) + y[:, None], y))
    low, high = report["serial"]["remedy"]["rules"]["ldf"]["interval"]
    assert high - low > 0.03  # Independent rows would give 0.023.


def test_a_stray_na_and_a_sheet_of_notes_need_no_question(tmp_path, run_json):
    labels = np.where(np.arange(120) == 5, "NA", np.where(Y, "oak", "elm"))
    table = pd.DataFrame(X).add_prefix("x").assign(group=labels)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table[:1].to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="Data", index=False)
    assert run_json(tmp_path / "book.xlsx")["rows"] == 119


def test_a_small_group_called_na_in_a_long_file_is_still_asked_about(write_csv, run_text):
    rng, labels = np.random.default_rng(0), ["EU", "AS"] * 1490 + ["NA"] * 20
    with pytest.raises(InputError, match="'NA', in 20 rows, may be a group"):
        run_text(write_csv(rng.normal(size=(3000, 2)), labels))


def first_screen(text):
    return " ".join(text.split("\n\n")[1].split())


def test_a_column_that_half_the_rows_lack_goes_unless_it_is_needed(write_csv, run_json, run_text):
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    values, lab = rng.normal(size=(400, 4)) + 0.5 * y[:, None], rng.normal(size=400)
    lab[::4] = lab[1::4] = np.nan
    path = write_csv(values, y, lab=lab)
    assert (run_json(path)["rows"], run_json(path, "--keep", "lab")["rows"]) == (400, 200)
    assert "Left out 'lab', which many rows lack" in first_screen(run_text(path))
    path = write_csv(values, y, lab=lab + 3 * y)
    assert run_json(path)["rows"] == 200
    assert "--exclude" not in run_text(path)


@pytest.mark.parametrize(
    ("groups", "gap", "asks"),
    [
        (["oak", "elm"], "NA", False),
        (["F", "M"], "", False),
        (["TRUE", "FALSE"], "", False),
        (["LW", "C"], "NA", False),
        (["Europe", "Asia"], "", True),
        (["EU", "APAC"], "NA", True),
    ],
)
def test_na_is_missing_where_the_file_shows_it(groups, gap, asks, write_csv, run_json):
    labels = np.where(np.arange(120) < 20, "NA", np.take(groups, Y))
    path = write_csv(X[:, 1:], labels, age=[*X[:-1, 0], gap])
    if asks:
        with pytest.raises(InputError, match="'NA', in 20 rows, may be a group"):
            run_json(path)
    else:
        assert run_json(path)["rows"] == 99


def test_tabs_and_spaces_may_align_columns_together(tmp_path, write_csv, run_json):
    rng, rows = np.random.default_rng(0), np.c_[X, Y].round(3).astype(str).tolist()
    lines = (
        "\t".join([row[0], "".join(cell + rng.choice(["\t", "  "]) for cell in row[1:]).strip()])
        for row in [["x0", "x1", "x2", "group"], *rows]
    )
    (tmp_path / "mixed.dat").write_text("\n".join(lines))
    clean = run_json(write_csv(X.round(3), Y))
    assert run_json(tmp_path / "mixed.dat")["rules"] == clean["rules"]


def test_a_row_of_small_counts_is_no_row_of_labels(tmp_path, run_text):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.c_[100 * X, rng.integers(2, size=(120, 12))].round().astype(int))
    table = table.assign(kind=Y).set_axis([f"land {k}" for k in range(120)])
    table.to_csv(tmp_path / "flags.data", header=False)
    assert len(read_table(tmp_path / "flags.data", "17", FileOptions()).labels) == 120


def test_free_text_that_is_often_a_number_is_asked_about_if_it_helps(write_csv, run_json):
    altitude = [f"{1000 + k}-{1200 + k} m" if k % 3 == 0 else 900 + k * k % 97 for k in range(120)]
    assert run_json(write_csv(X, Y, altitude=altitude))["dropped_columns"] == ["altitude"]
    telling = [each if k % 3 == 0 else each + 80 * Y[k] for k, each in enumerate(altitude)]
    with pytest.raises(InputError, match="40 such in all"):
        run_json(write_csv(X - Y[:, None], Y, altitude=telling))


def test_a_year_that_predicts_is_asked_about_only_if_all_depends_on_it(write_csv, run_text):
    rng, year = np.random.default_rng(0), np.repeat(range(2000, 2020), [5, 25, 9, 21] * 5)
    y = (year + 4 * rng.normal(size=300) > 2010).astype(int)
    noise = rng.normal(size=(300, 2))
    text = first_screen(run_text(write_csv(noise + y[:, None], y, year=year)))
    without, using = re.search(r"Left out 'year', whose.*? (\d+)% to (\d+)%", text).groups()
    assert int(without) > int(using)
    with pytest.raises(InputError, match="--exclude year"):
        run_text(write_csv(noise, y, year=year))


def test_the_settings_of_an_experiment_are_variables(write_csv, run_json):
    rng, distance = np.random.default_rng(0), np.tile(np.arange(10, 130, 10), 10)
    assert run_json(write_csv(X, rng.permutation(Y), distance=distance))["dropped_columns"] == []


def test_varieties_are_no_subjects(write_csv, run_json, run_text):
    rng, variety = np.random.default_rng(0), np.arange(240) % 12
    values = 2 * rng.normal(size=(12, 5))[variety] + rng.normal(size=(240, 5))
    names = np.take(list("abcdefghijkl"), variety)
    assert run_json(write_csv(values, variety % 2, plot=names))["repeated_by"] == ["plot"]
    path = write_csv(values, variety % 2, variety=names)
    assert run_json(path)["subjects"] is None
    assert "for the values of 'variety'" in first_screen(run_text(path))
    assert "--subject" not in run_text(path)


def test_a_group_that_two_columns_define_is_pointed_out(write_csv, run_text):
    home, away, *others = np.random.default_rng(0).poisson(2, size=(5, 400))
    path = write_csv(np.transpose(others), np.sign(home - away), home=home, away=away)
    assert re.search("rests on two columns, '(home|away)' and '(home|away)'", run_text(path))


def test_copies_of_coarse_rows_do_not_narrow_the_interval(write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(600) % 2
    values = (rng.normal(size=(600, 4)) + 0.5 * y[:, None]) * [12, 2, 2, 1] // 1
    rows = rng.permutation(np.repeat(range(600), rng.integers(1, 5, 600)))
    single, copied = (run_json(write_csv(values[at], y[at])) for at in (slice(None), rows))
    assert (single["duplicated_rows"], copied["rows"]) == (0, len(rows))
    widths = [np.ptp(each["rules"]["ldf"]["interval"]) for each in (single, copied)]
    assert widths[1] > 0.95 * widths[0]


def test_smooth_spectra_get_slight_shrinkage(write_csv, run_json):
    rng, y, place = np.random.default_rng(0), np.arange(40) % 2, np.linspace(-1, 1, 200)
    baselines = rng.normal(size=(40, 8)) @ np.cos(np.outer(range(8), 2 * place + 1))
    peak = 0.15 * np.outer(y, np.exp(-((place / 0.05) ** 2)))
    rdf = run_json(write_csv(baselines + peak + 0.01 * rng.normal(size=(40, 200)), y))["rules"][
        "rdf"
    ]
    assert rdf["shrinkage"] < 0.25
    assert rdf["error"] < 0.1


def test_true_and_false_are_one_and_nought(write_csv, run_json):
    flag = X[:, 0] > 0.5
    as_words, as_numbers = (run_json(write_csv(X[:, 1:], Y, flag=x)) for x in (flag, 1 * flag))
    assert as_words == as_numbers


@pytest.mark.parametrize(
    ("words", "asks"),
    [
        (["*"] * 4, False),
        (["no sample", "No sample"] * 2, False),
        (["<0.5"] * 4, True),
        (["one", "two", "two", "two"], True),
    ],
)
def test_a_word_among_numbers_is_a_gap_if_it_is_a_habit(words, asks, write_csv, run_json):
    path = write_csv(X[:, 1:], Y, count=[*words, *X[4:, 0]])
    if asks:
        with pytest.raises(InputError, match="4 such in all"):
            run_json(path)
    else:
        assert run_json(path)["dropped_rows"] == [1, 2, 3, 4]


def test_no_offered_command_loses_a_group(write_csv, run_text):
    path = write_csv(X[:, 1:], np.take(["1", "2+"], Y), count=["2+"] * 4 + [*X[4:, 0]])
    with pytest.raises(InputError, match=r"--exclude count$"):
        run_text(path)


def test_a_column_that_fills_whole_groups_is_no_subject(write_csv, run_json):
    rng, detail = np.random.default_rng(0), np.arange(400) % 10
    values = 2 * rng.normal(size=(10, 5))[detail] + rng.normal(size=(400, 5))
    y = np.take([0, 1, 2, 3, 3, 3, 3, 4, 4, 4], detail)
    report = run_json(write_csv(values, y, detail=np.take(list("abcdefghij"), detail)))
    assert (report["subjects"], report["rules"]["ldf"]["classified"]) == (None, 400)


@pytest.mark.parametrize("size", [1, 3])
def test_a_tiny_group_costs_no_block(size, write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(600) // 300
    values = lfilter([0.6], [1, -0.8], rng.normal(size=(600, 6)), axis=0) + 0.5 * y[:, None]
    y[:size] = 2
    remedy = run_json(write_csv(values, y))["serial"]["remedy"]
    assert remedy["gap"] > 5
    assert remedy["rules"]["ldf"]["classified"] >= 599


def test_a_group_without_a_complete_row_is_named_at_once(write_csv, run_text):
    lost = np.arange(120) < 2
    path = write_csv(np.where(lost[:, None], np.nan, X), np.where(lost, "rare", Y))
    assert "No complete row is left in group 'rare'" in first_screen(run_text(path))


def test_a_value_that_all_but_names_a_group_is_pointed_out(write_csv, run_text):
    reason = np.where(Y, 1, 2 + np.arange(120) % 7)
    assert "names a group" not in run_text(write_csv(X, Y, reason=np.where(X[:, 0] > 2, 3, reason)))
    reason[[0, 2]] = 1
    said = "'reason' all but names a group: it is 1 in 100% of the rows of '1', and in 3% of the"
    assert said in first_screen(run_text(write_csv(X, Y, reason=reason)))


def test_a_table_of_mostly_text_says_so_at_once(write_csv, run_text):
    splits = {f"split {k}": [f"0:{k}:{row}" for row in range(120)] for k in range(3)}
    text = first_screen(run_text(write_csv(X[:, :1], Y, **splits)))
    assert "for 'x0' alone: 3 other columns are text" in text


def test_stars_for_gaps_make_no_header(tmp_path):
    table = pd.DataFrame(X.round(3)).astype(str).assign(kind=Y)
    table.iloc[:4, :2] = "*"
    table.to_csv(tmp_path / "stars.tsv", sep="\t", header=False, index=False)
    read = read_table(tmp_path / "stars.tsv", "4", FileOptions())
    assert (read.names, list(read.dropped_rows)) == (["1", "2", "3"], [1, 2, 3, 4])


def test_a_wide_record_gets_blocks(write_csv, run_json):
    rng, y = np.random.default_rng(0), np.arange(100) // 50
    values = lfilter([1], [1, -0.5], rng.normal(size=(100, 150)), axis=0) + 0.2 * y[:, None]
    assert list(run_json(write_csv(values, y))["serial"]["remedy"]["rules"]) == ["rdf"]


def test_scattered_numbers_named_like_an_id_are_subjects(write_csv, run_json):
    numbers = np.random.default_rng(0).choice(10**6, 60, replace=False)
    assert run_json(write_csv(X, Y, RANDID=np.tile(numbers, 2)))["repeated_by"] == ["RANDID"]


def test_the_scale_that_the_groups_were_cut_from_is_left_out(write_csv, run_text):
    index = np.random.default_rng(0).uniform(size=120) + Y
    assert "Left out 'index', whose" in first_screen(
        run_text(write_csv(X - Y[:, None] / 2, Y, index=index))
    )

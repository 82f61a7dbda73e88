"""The HTML paper in a real browser."""

import shutil
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pytest

from qdf.theory.two_variates import error_from_distance, gain, optimal_error, threshold
from tools.project import ROOT

FACTORS = ["structure", "p", "ratio", "delta"]


@pytest.fixture(scope="module")
def visit(browser, draft, tmp_path_factory):
    """The page, opened away from every other file, and a list of what it does wrong."""
    alone = tmp_path_factory.mktemp("html") / "paper.html"
    shutil.copy(draft / "paper/paper.html", alone)
    faults = []

    def note_request(request):
        if request.url != alone.as_uri() and not request.url.startswith(("data:", "blob:")):
            faults.append(f"request for {request.url}")

    page = browser.new_page(offline=True)
    page.on("request", note_request)
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda line: faults.append(line.text) if line.type == "error" else None)
    page.goto(alone.as_uri())
    return page, faults


@pytest.fixture
def page(visit):
    """No test may end with a console error or a request."""
    page, faults = visit
    yield page
    found, faults[:] = faults[:], []
    assert found == []


@pytest.fixture(scope="module")
def cells(draft):
    table = draft / "data/tables/replication.csv"
    return pd.read_csv(table, dtype=dict.fromkeys(FACTORS, str), float_precision="round_trip")


def traces(page, widget):
    return page.locator(f"#{widget} .plot").evaluate("plot => plot.data")


def choose(page, **levels):
    for name, level in levels.items():
        page.select_option(f"#explorer select[name={name}]", value=level)


def test_maths_is_drawn(page):
    assert page.locator(".math .katex").count() == page.locator(".math").count() > 0
    assert page.locator(".katex-error").count() == 0
    fonts = page.evaluate(
        "document.fonts.ready.then(all => [...all].map(font => [font.family, font.status]))"
    )
    assert ["KaTeX_Math", "loaded"] in fonts


def test_figures_are_drawn_and_described(page):
    images = page.locator("img").evaluate_all("all => all.map(i => [i.naturalWidth, i.alt])")
    assert {bool(width and alt) for width, alt in images} == {True}


def test_it_has_contents_and_a_draft_mark(page):
    assert page.locator("#TOC a").first.is_visible()
    assert "DRAFT" in page.locator(".draft-mark").inner_text()


def test_every_local_link_leads_somewhere(page, draft):
    links = page.locator("a[href]").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    ids = page.locator("[id]").evaluate_all("all => all.map(element => element.id)")
    anchors = {unquote(link[1:]) for link in links if link.startswith("#")}
    assert anchors - set(ids) == set()

    files = {unquote(link).partition("#")[0] for link in links if ":" not in link} - {""}
    assert "../data/tables/replication.csv" in files
    trees = (draft, ROOT)
    assert {f for f in files if not any((tree / "paper" / f).exists() for tree in trees)} == set()


@pytest.mark.parametrize("measure", ["error", "cv", "group_cv"])
@pytest.mark.parametrize("row", [0, -1])
def test_the_explorer_plots_the_tables_values(page, cells, measure, row):
    levels = cells.iloc[row][FACTORS]
    expected = cells[(cells[FACTORS] == levels).all(axis=1)].sort_values("n_total")

    choose(page, **levels, measure=measure)

    curve, *asymptotes = traces(page, "explorer")
    assert curve["x"] == expected["n_total"].tolist()
    np.testing.assert_array_equal(np.array(curve["y"], dtype=float), expected[measure])
    mcse = np.array([point[0] for point in curve["customdata"]], dtype=float)
    np.testing.assert_array_equal(mcse, expected[f"{measure}_mcse"])
    limits = [expected["bayes_error"].tolist()] if measure == "error" else []
    assert [asymptote["y"] for asymptote in asymptotes] == limits


def test_the_explorer_reaches_every_cell(page, cells):
    varied = [factor for factor in FACTORS if cells[factor].nunique() > 1]
    choose(page, **dict.fromkeys(varied, "all"), measure="sd")
    curves = traces(page, "explorer")
    assert len(curves) == len(cells.groupby(FACTORS))
    assert sorted(value for curve in curves for value in curve["y"]) == sorted(cells["sd"])


def test_hovering_gives_the_value_and_its_monte_carlo_error(page, cells):
    cell = cells.loc[cells["n_total"].idxmin()]
    choose(page, **cell[FACTORS], measure="error")
    page.locator("#explorer .scatterlayer .point").first.hover(force=True)
    lines = page.locator("#explorer .hovertext tspan.line")
    lines.first.wait_for()
    value, mcse = (float(line.split()[-1]) for line in lines.all_text_contents()[-2:])
    assert value == pytest.approx(cell["error"], rel=1e-3)
    assert mcse == pytest.approx(cell["error_mcse"], rel=0.05)


@pytest.mark.parametrize(
    ("f", "rho", "distance", "effect"),
    [(0, 0.63, 1.05, "helps"), (0.5, 0.4, 2.56, "hurts"), (-0.7, 0.99, 5, "helps")],
)
def test_the_calculator_agrees_with_the_library(page, f, rho, distance, effect):
    for name, value in {"f": f, "rho": rho, "distance": distance}.items():
        page.fill(f"#calculator input[name={name}]", str(value))

    def shown(name):
        return page.locator(f"#calculator output[name={name}]").inner_text()

    assert shown("effect") == effect
    assert shown("gain") == f"{gain(f, rho):.4f}"
    assert shown("threshold") == f"{threshold(f):.4f}"
    assert shown("alone") == f"{error_from_distance(distance):.2%}"
    assert shown("uncorrelated") == f"{optimal_error(distance, f, 0):.2%}"
    assert shown("correlated") == f"{optimal_error(distance, f, rho):.2%}"
    curve = traces(page, "calculator")[0]
    np.testing.assert_allclose(curve["y"], optimal_error(distance, f, curve["x"]), atol=1e-11)


def test_a_phone_never_scrolls_sideways(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    page.evaluate("document.fonts.ready")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

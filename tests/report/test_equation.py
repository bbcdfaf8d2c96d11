"""A prediction, worked out from nothing but the formulas and tables that a report shows."""

import html
import re

import numpy as np
import pandas as pd
import pytest

import geoml
from geoml.report.page import write_report
from tests.support import graded, study, table

FUNCTIONS = {"exp": np.exp, "tanh": np.tanh, "abs": abs, "sqrt": np.sqrt}


@pytest.fixture
def reported(run, tmp_path, monkeypatch):
    monkeypatch.setattr("geoml.report.figures.saving.draw_figures", lambda *_: ([], []))

    def report(frame=None, dataset=None, **settings):
        fitted = run(study(tmp_path, frame, dataset, split="ordered", **settings))
        write_report(fitted)
        return fitted

    return report


def cells(markup):
    rows = re.findall(r"<tr>(.*?)</tr>", markup, re.S)
    return [[html.unescape(c) for c in re.findall(r"<t[hd][^>]*>(.*?)</t", row)] for row in rows]


def as_python(formula):
    """The right side, with `z<sub>j</sub>` as `get('z', j)` and each Σ as a sum."""
    text = formula.split(" = ")[1].replace("−", "-").replace("·", "*").replace("√", "sqrt")
    text = re.sub(r"\|(.*?)\|", r"abs(\1)", re.sub(r"<sup>(\d+)</sup>", r"**\1", text))
    while found := re.search(r"Σ<sub>(.)</sub> (?!.*Σ)", text):  # it reaches to its bracket's end
        rest = text[found.end() :]
        depths = np.cumsum([(c == "(") - (c == ")") for c in f"{rest})"])
        end = int(np.argmax(depths < 0))
        summed = f"sum({rest[:end]} for {found[1]} in every['{found[1]}'])"
        text = text[: found.start()] + summed + rest[end:]
    text = re.sub(r"(?<=>)([ijk])([ijk])(?=<)", r"\1, \2", text)
    variable = r"(\w′*)<sub>(.*?)</sub>|\b([zuvhpqrtgf]′*)(?![\w'])"
    return re.sub(variable, r"get('\1\3', \2)", text)


def number_of(name):
    return int(re.sub(r"\D", "", name) or 0)


def worked_out(formula, rows, variables):
    """The step's variables by their numbers; a lone one has the number 0."""
    if not re.search(r"\b[a-z]", formula.split(" = ")[1]):
        return {0: float(formula.split(" = ")[1])}
    header, *rows = rows or [[]]
    by_name = {number_of(row[0]): dict(zip(header, row, strict=True)) for row in rows}
    used = [
        variables[v]
        for v in re.findall(r"\b([a-z]′*)(?![a-z])", formula.split(" = ")[1])
        if v in variables
    ]

    def get(letter, i=0, j=None):
        if letter in variables:
            return variables[letter][i if i in variables[letter] else 0]
        return float(by_name[i][f"{letter}{j or ''}"])

    def columns(letter):
        return [number_of(name) for name in header if name.startswith(letter)]

    summed = columns("c") or (columns("w") if "b" in header else list(by_name) or list(used[0]))
    outputs = columns("w") if "i" in header else list(by_name) or list(used[0])
    index = re.match(r"\S+?(?:<sub>(.)</sub>)? = ", formula)[1]
    if "F" in header:
        lines = {j: np.array([r[1:] for r in rows if number_of(r[0]) == j], float) for j in by_name}
        return {j: np.interp(used[0][j], *line.T) for j, line in lines.items()}
    names = FUNCTIONS | {"get": get, "every": {"i": list(by_name), "j": summed}}
    return {n: eval(as_python(formula), names | {index: n}) for n in (outputs if index else [0])}


def by_hand(page, row):
    """The y of each step-by-step formula, and of the direct one if there is one."""
    page = page[page.index("final model, fitted on all rows") :]
    symbols = cells(re.search(r"<table>.*?</table>", page, re.S)[0])[1:]
    x = {}
    for symbol, name, _ in (own for own in symbols if own[0].startswith("x")):
        column, _, label = name.partition("=")
        x[number_of(symbol)] = float(row[column] == label) if label else row[column]
    tables = dict(
        re.findall(r'<h4>(\d+)\. .*?<table class="coefficients">(.*?)</table>', page, re.S)
    )
    variables = {"x": x}
    for n, formula in enumerate(re.findall(r'<li class="formula">(.*?)</li>', page), 1):
        letter = re.match(r"\w′*", formula)[0]
        variables[letter] = worked_out(formula, cells(tables.get(str(n), "")), variables)
    direct = re.search(r'<p class="formula">(.*?)</p>', page)
    if direct:
        value = eval(as_python(direct[1]), {"get": lambda _, j: x[j]})
        direct = np.exp(value) if direct[1].startswith("ln y") else value
    return list(variables["y"].values()), direct


def page_of(fitted):
    """The report, or the page that it links to."""
    report = (fitted.path / "report.html").read_text("utf-8")
    linked = "equation.html" in report
    return (fitted.path / "equation.html").read_text("utf-8") if linked else report


@pytest.mark.parametrize(
    ("settings", "is_linear"),
    [
        ({"learner": "linear"}, True),
        ({"learner": "ridge", "reducer": "pca", "log_target": True}, True),
        ({"learner": "stepwise", "scale": "minmax"}, True),
        ({"learner": "linear", "scale": "rank"}, False),
        ({"learner": {"name": "elm", "hidden": 30, "C": np.inf}, "scale": "minmax"}, False),
        ({"learner": "kelm", "trend": True}, False),
        ({"learner": {"name": "kelm", "kernel": "laplacian"}, "reducer": "kpca"}, False),
        ({"learner": {"name": "stepwise", "enter": 1e-30}}, True),  # it keeps no input
        ({"learner": "rvm"}, False),
        ({"learner": "rvm", "reducer": {"name": "pca", "components": 1}}, False),
        ({"learner": {"name": "gp", "width": 4, "noise": 0.1}}, False),
    ],
    ids=str,
)
def test_a_prediction_can_be_worked_out_by_hand(settings, is_linear, reported):
    fitted, rows = reported(**settings), table(3, seed=1)
    predicted = geoml.load(fitted).predict(rows.drop(columns="y"))["y_predicted"]
    for (_, row), expected in zip(rows.iterrows(), predicted, strict=True):
        (y,), direct = by_hand(page_of(fitted), row)
        assert y == pytest.approx(expected, abs=1e-3)
        assert direct == (pytest.approx(expected, abs=1e-3) if is_linear else None)


@pytest.mark.parametrize("learner", ["linear", "kelm"])
def test_so_can_a_class(learner, reported):
    classes = ["low", "mid", "high"]
    fitted, rows = reported(graded(), {"classes": classes}, learner=learner), table(8, seed=1)
    expected = geoml.load(fitted).predict(rows.drop(columns="y"))["y_predicted"]
    found = [np.argmax(by_hand(page_of(fitted), row)[0]) for _, row in rows.iterrows()]
    assert [classes[k] for k in found] == list(expected) and len(set(found)) > 1


def test_so_can_a_dam_from_its_date_and_level(reported):
    days = pd.date_range("2020-01-01", periods=60, freq="14D")
    level = 180 + 20 * np.sin(np.arange(60) / 3)
    frame = pd.DataFrame({"day": days, "level": level, "y": (level / 50) ** 3 + days.month})
    features = {"name": "hst", "level": "level", "datum": 100, "arch": True}
    fitted = reported(frame, {"time": "day"}, features=features)
    assert "less 100, or 0 below that. With t the days since 2020-01-01 plus 1" in page_of(fitted)
    H, t = level[-1] - 100, (days[-1] - days[0]).days + 1
    w = 2 * np.pi * t / 365
    row = {"H": H, "H^2": H**2, "H^3": H**3, "H^4": H**4, "theta": t / 100}
    row |= {"sin w": np.sin(w), "cos w": np.cos(w), "sin 2w": np.sin(2 * w)}
    row |= {"cos 2w": np.cos(2 * w), "ln theta": np.log(t / 100)}
    dam = geoml.load(fitted).saved.targets["y"]
    expected = dam.model.causes.fit.predict(dam.known)["predicted"].iloc[-1]
    (y,), direct = by_hand(page_of(fitted), row)
    assert [y, direct] == pytest.approx([expected] * 2, abs=1e-3)


def test_the_example_is_right_and_the_report_holds_no_training_row(reported):
    fitted = reported(learner="kelm")
    *inputs, (_, _, y) = cells(re.search(r"<table>.*?</table>", page_of(fitted), re.S)[0])[1:]
    row = {name: float(value) for _, name, value in inputs} | {"soil": "clay"}
    assert row["soil=clay"] == 1
    assert by_hand(page_of(fitted), row)[0] == pytest.approx([float(y)], abs=1e-3)
    report = (fitted.path / "report.html").read_text("utf-8")
    assert '<li class="formula">' in report and '<table class="coefficients">' not in report


def test_a_forest_has_no_equation(reported):
    fitted = reported(learner={"name": "random_forest", "trees": 2})
    assert "Equation" not in page_of(fitted)

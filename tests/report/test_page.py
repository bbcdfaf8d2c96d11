import re
import subprocess
import sys
import warnings
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from geoml.report.figures import style
from geoml.report.page import write_report
from tests.report.conftest import site


def page(run):
    return (run.path / "report.html").read_text("utf-8")


def labels(run, figure):
    tree = ElementTree.parse(run.path / "figures" / f"{figure}.svg")
    return [text.text for text in tree.iterfind(".//{*}text")]


def numbers(run, figure):
    return pd.read_csv(run.path / "figures" / f"{figure}.csv", encoding="utf-8-sig")


FIGURES = {
    "table_run": "test_rows predicted_measured residuals spread convergence components loadings "
    "importance shap dependence",
    "class_run": "confusion test_rows class_scores importance shap dependence",
    "series_run": "forecast forecast-horizon1 record points horizons predicted_measured",
    "dam_run": "forecast record dam_parts learning_curve residuals",
}


@pytest.mark.parametrize("name", FIGURES)
def test_each_kind_of_run_has_its_figures_and_needs_no_network(name, request):
    run = request.getfixturevalue(name)
    text = page(run)
    for figure in FIGURES[name].split():
        assert labels(run, figure) and len(numbers(run, figure))
        assert f'id="figure-{figure}"' in text
    addresses = re.findall(r'(?:src=|href=|url\()"?([^")]*)', text)
    assert all(address.startswith("#") for address in addresses)  # so the file can be sent alone
    assert len(text) < 1_000_000


def test_the_page_leads_with_the_verdict(table_run):
    text = page(table_run)
    order = ["verdict", "scores", "figures", "equation", "data", "warnings", "settings"]
    assert re.findall(r'<h2 id="(\w+)"', text) == order
    assert re.search(r'class="lead better">[^<]* is better than [^<]*mean', text)
    assert text.index("The data is synthetic") < text.index("<h2")
    assert "Synthetic data" in labels(table_run, "residuals")


def test_the_page_opens_with_a_plain_answer(table_run, class_run, series_run):
    def opening(run):
        return re.sub(r"<.*?>", " ", page(run).partition('<h2 id="scores"')[0])

    tested = table_run.table("predictions").query("role == 'main' and part == 'test'")
    errors = (tested["predicted"] - tested["measured"]).abs()
    text = opening(table_run)
    mae, most = map(float, re.search(r"off by (\S+) mm .*? than (\S+) mm", text).groups())
    assert mae == pytest.approx(errors.mean(), rel=0.01)
    assert (errors <= most).mean() == pytest.approx(0.9, abs=0.011)
    assert f"on {tested['row'].nunique()} of the 80 rows, drawn at random" in text
    assert "mean: it always predicts the average" in text
    depth = site()["埋深(m)"]
    assert re.search(rf"埋深\(m\) +{depth.min()} to {depth.max()}", text)
    assert "majority: it always predicts the commonest class" in opening(class_run)
    assert "looked 3 steps ahead" in opening(series_run)
    assert "to 2020-03-20." in opening(series_run)


def test_users_text_stays_text(table_run, class_run):
    for run in (table_run, class_run):
        assert not re.search("<script|<b>", page(run)) and "&lt;script&gt;" in page(run)
    assert {"$a_$", "<script>", "埋深(m)"} <= set(labels(table_run, "importance"))
    assert "_[red]<b>&" in labels(table_run, "test_rows")
    assert {"=1+1", "<script>", "[red]", "$a_$"} <= set(labels(class_run, "confusion"))
    assert "'=1+1" in set(numbers(class_run, "confusion")["measured"])


def test_axes_carry_units(table_run, series_run):
    assert {"Measured 位移(mm)", "Predicted 位移(mm)"} <= set(
        labels(table_run, "predicted_measured")
    )
    named = labels(series_run, "points")
    assert "RMSE of Settlement (mm)" in named
    assert sum(label.startswith("DK12+") for label in named) == 30


def test_a_figures_numbers_are_the_stored_results(table_run, class_run):
    stored = table_run.table("predictions").query("role == 'main' and part == 'test' and seed == 0")
    drawn = numbers(table_run, "residuals")
    np.testing.assert_allclose(drawn["error"], stored["predicted"] - stored["measured"])
    counts = numbers(class_run, "confusion")
    tested = class_run.table("predictions").query("role == 'main' and part == 'test'")
    right = counts.query("measured == predicted")["count"].sum()
    assert (counts["count"].sum(), right) == (80, (tested["measured"] == tested["predicted"]).sum())


def test_a_report_is_rebuilt_exactly_from_a_moved_folder(class_run, copy_of, cli):
    moved = copy_of(class_run)
    (moved.path / "report.html").unlink()
    assert cli("report", moved.path).exit_code == 0
    assert page(moved) == page(class_run)
    assert cli("report", moved.path.parent).exit_code == 2


def test_chinese_needs_no_font_but_png_files_say_that_they_do(
    class_run, copy_of, monkeypatch, caplog
):
    monkeypatch.setattr(style, "CHINESE_SANS", ())
    run = copy_of(class_run)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        (note,) = write_report(run, "zh", png=True)
    assert "no installed font" in str(note) and not caplog.records
    assert '<html lang="zh">' in page(run) and ">结论</h2>" in page(run)
    assert "预测类别" in labels(run, "confusion")
    with Image.open(run.path / "figures" / "confusion.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


# Symbols and units, and the names of files and config keys, are the same in every language.
NOT_WORDS = r"<(style|title|pre|ol)\b.*?</\1>|<[^>]*>|&\w+;|`.*?`|\w+[._]\w[\w.]*|\b[0-9a-f]{16,}"
KEPT = {"figures", "kappa", "pearson", "bonferroni", "shapley"}


@pytest.mark.parametrize("name", FIGURES)
def test_a_chinese_report_has_no_english_but_the_users_own(name, request, in_chinese):
    def words(text):
        return {word.lower() for word in re.findall(r"[A-Za-z][a-z]{2,}", text)}

    run = in_chinese(request.getfixturevalue(name))
    data = request.getfixturevalue("folder") / run.info["data"]["name"]
    own = words(f"{data.name} {data.read_text('utf-8')}")
    text = re.sub(NOT_WORDS, " ", page(run), flags=re.S)
    assert words(text) - own - KEPT == set()
    assert "漂移" not in text


def test_labels_that_are_added_after_a_run_name_its_columns_everywhere(class_run, copy_of):
    run = copy_of(class_run)
    labels = "labels: {埋深: Depth, 等级: Grade, Ground: Soil, clay: Silt}"
    (run.path / "config.yaml").write_text(run.config_text.replace("labels: {}", labels), "utf-8")
    write_report(run)
    results = page(run).partition('<h2 id="data"')[0]  # the table of columns gives the headings
    assert all(label in results for label in ("Depth (m)", "Grade", "Soil"))
    assert re.findall("埋深|等级|Ground|clay", results) == []


def test_targets_get_files_of_their_own_with_legal_names(make_run):
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(30, 3)), columns=["x", "k/m?", "K:m*"]
    )
    run = make_run("two", frame, {"target": ["k/m?", "K:m*"]})
    names = sorted(file.name for file in run.path.glob("figures/residuals*.svg"))
    assert names == ["residuals-1-k_m.svg", "residuals-2-K_m.svg"]


def test_the_terminal_imports_no_drawing_and_no_scipy_stats():
    code = "import sys, geoml.cli.progress; print({'matplotlib', 'scipy.stats'} & {*sys.modules})"
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert found.stdout.strip() == "set()"


def test_the_report_imports_neither_scipy_stats_nor_scikit_learn():
    modules = "geoml.report.page, geoml.report.figures.saving"
    code = f"import sys, {modules}; print({{'sklearn', 'scipy.stats'}} & {{*sys.modules}})"
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert found.stdout.strip() == "set()"

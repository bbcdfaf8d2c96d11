"""`geoml report RUN --paper DIR`, as far as a program can judge it."""

import json
import re
import shutil
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
import yaml
from PIL import Image
from sklearn.metrics import r2_score

from geoml import registry
from geoml.messages import InputError
from geoml.report.figures import saving
from geoml.report.figures.canvas import Plot
from geoml.report.figures.style import print_style
from geoml.report.figures.taylor import taylor_points
from geoml.report.glossary import SETTINGS, WORDS, speaker_for
from geoml.report.labels import Labels
from geoml.report.language import speaker
from geoml.report.model_settings import UNREPORTED, stated
from geoml.report.paper import latex, office
from geoml.report.paper.descriptions import DESCRIPTIONS
from geoml.report.paper.methods import methods
from geoml.report.paper.references import Equation, _entries, cited, numbered, reference_list
from geoml.report.paper.tables import tables
from geoml.report.score_tables import roc_curves
from geoml.report.target_results import results_by_target, where
from geoml.store import format_1
from geoml.store.exported import RECORD, ExportFolder
from geoml.store.results import Run
from tests.report.conftest import run_on, site
from tests.support import ROOT, invoke

FORMAT_1 = ROOT / "tests/fixtures/format-1"
LONG = "Pressure of the grout behind the tail skin (kPa)"
ODD = "=1+1 [red]_&"


@pytest.fixture(scope="module")
def run(folder):
    return run_on(
        folder,
        site(),
        "paper",
        {"target": "位移(mm)", "synthetic": True},
        reducer={"name": "pca", "variance": 0.99},
        learner={"name": "elm", "hidden": 7},
        optimizer={"name": "hho", "population": 5, "evaluations": 20},
        split={"name": "kfold", "folds": 2},
        compare_with=[{"label": ODD, "learner": "linear"}],
    )


@pytest.fixture(scope="module")
def paper(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("paper")
    result = invoke("report", run.path, "--paper", path, "--width", "single", "--tiff")
    assert result.exit_code == 0, result.output
    return path


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(saving, "FIGURES", {})


def text_of(run, lang="en"):
    paragraphs = methods(run, speaker_for(run, lang), ())
    return " ".join(numbered(text, cited(paragraphs)) for text in paragraphs)


def table_of(run, title):
    say = speaker()
    table = next(t for t in tables(run) if say(t.title).startswith(title))
    return [[say(cell) for cell in row] for row in table.rows]


def test_each_figure_comes_in_every_format_at_the_width_and_resolution_asked_for(paper):
    names = "correlation convergence predicted_measured taylor error_distributions shap"
    for name in names.split():
        assert (paper / f"figures/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "<svg" in (paper / f"figures/{name}.svg").read_text("utf-8")
        for kind in ("png", "tiff"):
            with Image.open(paper / f"figures/{name}.{kind}") as picture:
                assert picture.info["dpi"] == pytest.approx((600, 600), abs=0.01)
                assert picture.width / 600 * 25.4 == pytest.approx(90, abs=1)
                grey = np.asarray(picture.convert("L"))
                assert min(grey[[0, -1]].min(), grey[:, [0, -1]].min()) == 255  # nothing is cut


def test_word_tables_have_three_lines_and_the_runs_scores(run, paper):
    document = docx.Document(paper / "paper.docx")
    for table in document.tables:
        rules = re.findall(r'<w:(top|bottom|left|right|inside.) w:val="single"', table._tbl.xml)
        assert rules == ["top", "bottom", *["bottom"] * len(table.columns)]
    captions = [p.text for p in document.paragraphs if p.text.startswith("Table ")]
    scores = document.tables[next(k for k, text in enumerate(captions) if "Test scores" in text)]
    shown = {row.cells[0].text: row.cells[1].text for row in scores.rows}
    tested = where(run.table("predictions"), model=ODD, part="test")
    rmse = np.sqrt(np.mean((tested["predicted"] - tested["measured"]) ** 2))
    assert float(shown[ODD]) == pytest.approx(rmse, rel=1e-3)
    assert len(document.inline_shapes) == len(list(paper.glob("figures/*.png")))
    assert sum("synthetic" in p.text for p in document.paragraphs) > len(document.tables)


def test_the_workbook_has_numbers_as_numbers_and_no_formula(paper):
    with zipfile.ZipFile(paper / "tables.xlsx") as book:
        assert not any(b"<f>" in book.read(name) for name in book.namelist())
    sheets = pd.read_excel(paper / "tables.xlsx", None, header=1, index_col=0, engine="calamine")
    assert sheets["1 Statistics of the data"].loc[LONG, "Mean"] == round(site()[LONG].mean(), 2)
    assert ODD in list(sheets.values())[-1].index


def test_latex_keeps_names_as_text_and_cites_what_the_bibliography_holds(paper):
    assert r"=1+1 {[}red]\_\& &" in (paper / "tables.tex").read_text("utf-8")
    assert latex.escape(r"\input{σ}%") == r"\textbackslash{}input\{$\sigma$\}\%"
    source, bibliography = ((paper / n).read_text("utf-8") for n in ("paper.tex", "references.bib"))
    keys = re.findall(r"@\w+\{(\w+),", bibliography)
    assert keys == re.findall(r"\\cite\{(\w+)\}", source)
    assert keys[:3] == ["hotelling1933", "huang2006", "heidari2019"]


def test_the_methods_give_the_runs_own_settings_in_both_languages(run, copy_of):
    copy = copy_of(run)
    (copy.path / "config.yaml").write_text("learner: changed since", "utf-8")
    expected = {
        "en": ["Harris hawks", "hidden nodes was 7", "population size was 5", "folds was 2"],
        "zh": ["哈里斯鹰优化算法", "隐含层节点数为 7", "种群规模为 5", "折数为 2"],
    }
    for lang, phrases in expected.items():
        text = text_of(copy, lang)
        assert [said for said in [*phrases, ODD, r"H^T H + I / C"] if said not in text] == []
        assert not re.search(r"[a-z_]{3,} = [a-z\d]", text)
    assert "standardized" in text_of(run) and "seeds" not in text_of(run)


def test_the_methods_say_what_stands_in_for_auto_on_a_series(make_run):
    days = np.arange(40)
    frame = pd.DataFrame({"Day": days, "S": np.sqrt(days) + np.sin(days) / 9})
    dataset = {"target": "S", "time": "Day"}
    text = text_of(make_run("mix", frame, dataset, features="lags", learner="auto", split="time"))
    assert "weighted by their recent errors" in text and "standardized" not in text


def test_a_setting_that_had_no_effect_is_not_reported():
    def keys(**block):
        return list(stated(block, Labels()))

    assert keys(kernel="gaussian", degree=3, C=None) == ["kernel"]
    assert keys(kernel=["linear", "mixed"], degree=3) == ["kernel", "degree"]
    assert keys(test=0.2, test_from="2010-01-01") == ["test_from"]


def test_tables_give_search_ranges_and_cost(run):
    assert table_of(run, "Search")[1][1:4] == [
        "hidden weights and biases",
        "optimizer",
        "[−1, 1], 49 values",
    ]
    assert table_of(run, "Cost")[0][:3] == ["PCA-HHO-ELM", "2", "20"]


def test_a_taylor_point_lies_at_the_centred_error_from_the_measured_one(run):
    ratio, r = taylor_points(results_by_target(run)[0]).loc["ridge"]
    rows = where(run.table("predictions"), model="ridge", part="test")
    centred = np.std(rows["predicted"] - rows["measured"]) / np.std(rows["measured"])
    assert np.hypot(ratio * r - 1, ratio * np.sqrt(1 - r**2)) == pytest.approx(centred)


def test_an_area_under_roc_is_the_share_of_pairs_in_the_right_order(class_run):
    results = results_by_target(class_run)[0]
    rows = where(results.tested, model="kelm")
    chances, truth = rows["p_[red]"].to_numpy(), (rows["measured"] == "[red]").to_numpy()
    pairs = (np.sign(chances[truth, None] - chances[~truth]).mean() + 1) / 2
    curve = where(roc_curves(results), model="kelm", **{"class": "[red]"})
    assert curve["auc"].iloc[0] == pytest.approx(pairs)


@pytest.mark.parametrize("name", ["table", "classes", "lags", "curve", "dam"])
def test_a_folder_of_format_1_gives_a_paper_and_says_what_it_lacks(name, tmp_path, monkeypatch):
    style, run = print_style(speaker()), Run.open(FORMAT_1 / name)
    with style.applied():
        plots = saving.plots(results_by_target(run)[-1], style)
        assert sum(isinstance(plot, Plot) for plot in plots) >= 3
    monkeypatch.setattr(saving, "FIGURES", {})
    assert "kept no statistics" in invoke("report", run.path, "--paper", tmp_path).stdout
    learner = yaml.safe_load(run.config_text)["learner"]["name"]
    assert str(WORDS["learner"][learner]) in (tmp_path / "methods.txt").read_text("utf-8")


def test_format_1_gives_each_model_its_own_block_of_the_config():
    config = yaml.safe_load((FORMAT_1 / "lags/config.yaml").read_bytes())
    config["compare_with"] = [
        {"learner": {"name": "elm", "hidden": hidden}, "optimizer": None} for hidden in (5, 9)
    ]
    plain = {"role": "comparator", "learner": "elm", "optimizer": None, "ablates": None}
    models = [plain | {"label": "a"}, plain | {"label": "b"}, plain | {"ablates": "optimizer"}]
    blocks = format_1.model_blocks(FORMAT_1, models, yaml.safe_dump(config))
    assert [block["learner"]["hidden"] for block in blocks] == [5, 9, 3]
    assert not any(block["optimizer"] for block in blocks)


def test_a_paper_replaces_its_own_files_but_never_an_edited_one(run, paper, tmp_path, no_figures):
    path = shutil.copytree(paper, tmp_path / "paper")
    (path / "figures/taylor.svg").write_text("retouched")
    assert invoke("report", run.path, "--paper", path, "--lang", "zh").exit_code == 0
    assert [file.name for file in (path / "figures").iterdir()] == ["taylor.svg"]
    (path / "paper.docx").write_text("my draft")
    result = invoke("report", run.path, "--paper", path)
    assert result.exit_code == 2 and "paper.docx" in result.output
    assert (path / "paper.docx").read_text() == "my draft"
    assert "主成分分析" in (path / "methods.txt").read_text("utf-8")


def test_a_file_that_geoml_did_not_write_is_left_alone(tmp_path):
    (tmp_path / "references.bib").write_text("mine")
    (tmp_path / RECORD).write_text(json.dumps(["damaged"]))
    with pytest.raises(InputError, match=r"references\.bib"):
        ExportFolder(tmp_path).write({"methods.txt": b"", "references.bib": b""})
    assert not (tmp_path / "methods.txt").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--paper", "{run}"], "a result of"),
        (["--paper", __file__], "is a file"),
        (["--paper", "{new}", "--width", "3in"], "single, double"),
        (["--paper", "{new}", "--font", "DejaVu Serf"], "Did you mean"),
        (["--paper", "{new}", "--font-size", "40"], "6 to 12"),
        (["--tiff"], "add --paper"),
    ],
)
def test_wrong_options_are_refused(run, tmp_path, options, message):
    given = [option.format(run=run.path, new=tmp_path / "new") for option in options]
    result = invoke("report", run.path, *given)
    assert result.exit_code == 2 and message in " ".join(result.output.split())
    assert not (tmp_path / "new").exists()


def test_every_component_has_words_and_every_source_can_be_listed():
    for kind in ("features", "reducer", "learner", "optimizer", "split"):
        assert set(registry.names(kind)) - set(WORDS[kind]) == set(), "add it to glossary.py"
        for name in registry.names(kind):
            settings = set(registry.parameters(registry.get(kind, name))) - set(UNREPORTED)
            assert settings - set(SETTINGS) == set(), "add them to glossary.py"
    sources = reference_list(["huang2006", *_entries()])
    assert sources[0] == (
        "[1] Huang GB, Zhu QY, Siew CK. Extreme learning machine: Theory and applications. "
        "Neurocomputing, 2006, 70(1–3), 489–501. doi:10.1016/j.neucom.2005.12.126"
    )


def test_chinese_references_follow_gb_t_7714():
    assert reference_list(["huang2012", "shi1998", "rasmussen2006"], "zh") == [
        "[1] HUANG G B, ZHOU H, DING X, et al. Extreme learning machine for regression and "
        "multiclass classification[J]. IEEE Transactions on Systems, Man, and Cybernetics, Part B "
        "(Cybernetics), 2012, 42(2): 513-529. DOI: 10.1109/TSMCB.2011.2168604.",
        "[2] SHI Y, EBERHART R. A modified particle swarm optimizer[C]//Proceedings of the IEEE "
        "International Conference on Evolutionary Computation. 1998: 69-73. "
        "DOI: 10.1109/ICEC.1998.699146.",
        "[3] RASMUSSEN C E, WILLIAMS C K I. Gaussian processes for machine learning[M]. "
        "MIT Press, 2006.",
    ]
    assert len(reference_list(_entries(), "zh")) == len(_entries())


def test_a_chinese_paper_has_english_only_in_its_second_captions(run, tmp_path, no_figures):
    assert invoke("report", run.path, "--paper", tmp_path, "--lang", "zh").exit_code == 0
    document = docx.Document(tmp_path / "paper.docx")
    captions = [p.text for p in document.paragraphs if p.style.name == "Caption"]
    assert "表 1　数据的统计特征\nTable 1. Statistics of the data" in captions
    assert all(text.count("\nTable ") == 1 for text in captions)
    cells = " ".join(c.text for table in document.tables for row in table.rows for c in row.cells)
    prose = (tmp_path / "methods.txt").read_text("utf-8").split("\n[1] ")[0]
    prose = re.sub(r"(?m)^    .*", "", prose)  # the equations
    theirs = " ".join([*site().columns, ODD, "paper.csv geoml clay"])
    words = set(re.findall(r"\b[a-z]{3,}", cells + prose))
    assert words - set(re.findall("[a-z]+", theirs)) == set()


def test_every_equation_keeps_its_letters_and_numbers_in_word():
    document = docx.Document()
    for own in DESCRIPTIONS.values():
        for equation in (each for each in own if isinstance(each, Equation)):
            office._add_equation(paragraph := document.add_paragraph(), equation, 1)
            shown = "".join(paragraph._p.xpath(".//m:t/text()"))
            written = re.sub(r"\\(?!exp|sin|cos|ln|tanh)[a-zA-Z]+", "", equation)
            assert re.findall("[a-zA-Z0-9]", shown) == re.findall("[a-zA-Z0-9]", written)
            assert len(paragraph._p.xpath(".//m:nary")) == equation.count(r"\sum")
            assert "\\" not in shown


def test_the_tables_of_components_and_cases_hold_the_runs_own_numbers(run):
    first = where(run.table("components"), fold=0)
    shown = table_of(run, "Eigenvalues")
    assert [float(row[2]) for row in shown] == pytest.approx(list(first["eigenvalue"]), rel=1e-3)
    tested = where(run.table("predictions"), role="main", part="test").sort_values("row")
    cases = np.array([row[:3] for row in table_of(run, "Each test row")], float)
    assert cases == pytest.approx(tested[["row", "measured", "predicted"]].to_numpy(), abs=0.006)
    relative = 100 * (tested["predicted"] / tested["measured"] - 1).abs()
    errors = [float(cell[:-1]) for cell in table_of(run, "Relative errors")[0][1:]]
    assert errors == pytest.approx(list(relative.agg(["min", "mean", "max"])), rel=0.01)


def test_a_value_on_its_bound_is_pointed_out(make_run):
    swarm = {"name": "pso", "population": 8, "iterations": 20, "bounds": {"C": [1e-4, 1e-3]}}
    learner = {"name": "kelm", "width": 20, "shrinkage": 0}
    run = make_run("tight", learner=learner, optimizer=swarm, split={"name": "kfold", "folds": 2})
    assert table_of(run, "Search")[0][-2:] == ["0.001", "2 of 2"]
    assert "In 2 of 2 fits the regularization parameter C rested on a bound" in text_of(run)


def test_a_score_that_pools_points_stands_beside_their_own(series_run):
    rows = where(results_by_target(series_run)[0].tested, role="main")
    own = [r2_score(each["measured"], each["predicted"]) for _, each in rows.groupby("point")]
    pooled, by_point = table_of(series_run, "Test scores")[0][3:5]
    assert float(pooled) == pytest.approx(r2_score(rows["measured"], rows["predicted"]), abs=1e-3)
    assert float(by_point) == pytest.approx(np.median(own), abs=1e-3)


def test_a_dam_is_scored_both_in_daily_use_and_from_the_loads_alone(dam_run):
    stored = where(dam_run.table("next_reading"), role="main").iloc[0]
    for title, column in ("(mm)", "next_reading"), ("(mm), from the loads alone", "loads_alone"):
        rmse = table_of(dam_run, f"Test scores: Crest {title}")[0][1]
        assert float(rmse) == pytest.approx(stored[column], rel=1e-3)
    assert stored["next_reading"] != pytest.approx(stored["loads_alone"], rel=2e-3)
    curve = where(dam_run.table("learning_curve"), role="main", metric="rmse")
    assert curve["loads_alone"].notna().all() and (curve["loads_alone"] != curve["value"]).all()


def test_format_1_gives_one_score_over_all_its_folds():
    keys = {"model": "m", "target": "y", "point": "", "horizon": np.nan}
    scores = [(0, "mse", 1), (0, "rmse", 1), (0, "r2", -5), (1, "mse", 7), (1, "rmse", 7**0.5)]
    table = pd.DataFrame(scores, columns=["fold", "metric", "value"]).assign(**keys)
    tested = pd.DataFrame({"row": range(4), "measured": [-4, -4, 4, 4], "part": "test", **keys})
    found = format_1.over_all_folds(table, tested).set_index("metric")["value"]
    assert found.to_dict() == pytest.approx({"mse": 4, "rmse": 2, "r2": 1 - 4 / 16})


def test_a_sweep_gives_its_scores_against_the_setting(run, tmp_path):
    options = ["--set", "optimizer=none", "--set", "interval=none", "--set", "compare_with=[]"]
    options += ["--vary", "learner.hidden=8,2", "--jobs", "1", "--out", tmp_path]
    assert invoke("sweep", run.path / "config.yaml", *options).exit_code == 0
    (sweep,) = tmp_path.glob("*-sweep")
    assert "add --paper" in " ".join(invoke("report", sweep).output.split())
    assert invoke("report", sweep, "--paper", tmp_path / "paper").exit_code == 0
    drawn = pd.read_csv(tmp_path / "paper/figures/sweep.csv").set_index("value")["mean"]
    for hidden in 8, 2:
        (folder,) = tmp_path.glob(f"*-paper-{hidden}")
        stored = where(Run.open(folder).table("summary"), role="main", metric="rmse")["mean"]
        assert drawn[hidden] == pytest.approx(stored.iloc[0])
    text = (tmp_path / "paper/methods.txt").read_text("utf-8")
    assert f"hidden nodes was {drawn.idxmin()}" in text and "optimistic" in text
    assert "at an end of those tried" in (tmp_path / "paper/tables.tex").read_text("utf-8")


def test_a_sweep_of_the_horizon_is_not_captioned_with_one_of_them(series_run, tmp_path):
    options = ["--set", "compare_with=[]", "--set", "seeds=1", "--vary", "horizon=3,2"]
    options += ["--jobs", "1", "--out", tmp_path]
    assert invoke("sweep", series_run.path / "config.yaml", *options).exit_code == 0
    (sweep,) = tmp_path.glob("*-sweep")
    assert invoke("report", sweep, "--paper", tmp_path / "paper").exit_code == 0
    text = "".join((tmp_path / "paper" / f).read_text("utf-8") for f in ("paper.tex", "tables.tex"))
    captions = re.findall(r"caption.*(?:against the setting|by setting).*", text)
    assert sorted("horizon 1" in own for own in captions) == [False, False, True, True]
    assert not any("horizon 3" in own for own in captions)


def test_the_catalogs_words_in_a_credit_are_translated(run):
    data = run.info["data"] | {"credit": "Zhang 2020; curated by umgeotech"}
    credited = Run(run.path, run.info | {"data": data})
    text = methods(credited, speaker_for(credited, "zh"), ())[0]
    assert "umgeotech" in text and "curated" not in text

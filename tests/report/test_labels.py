import pytest
import yaml

from geoml.config.schema import label_settings
from geoml.data import catalog
from geoml.messages import InputError, Note
from geoml.report.labels import Labels
from geoml.report.language import speaker
from geoml.report.page import write_report

EN, ZH = speaker("en"), speaker("zh")


def labels_in(folder, config, **units):
    (folder / "config.yaml").write_text(config, "utf-8")
    return Labels.of(folder, units)


def test_a_label_is_said_in_the_readers_language_with_its_unit(tmp_path):
    config = "labels: {MSS: {en: Settlement, zh: 沉降}, 3: Strong, 埋深: {en: Depth}}"
    labels = labels_in(tmp_path, config, MSS="mm", FP="kPa", **{"埋深 (m)": "m"})
    texts = [*map(labels.column, ["MSS", "FP", "埋深 (m)"]), labels.name("MSS"), labels.name("3")]
    assert list(map(EN, texts)) == [
        "Settlement (mm)",
        "FP (kPa)",
        "Depth (m)",
        "Settlement",
        "Strong",
    ]
    assert list(map(ZH, texts)) == ["沉降 (mm)", "FP (kPa)", "埋深 (m)", "沉降", "Strong"]
    note = labels.within(Note("{target} {count}", target="MSS", count=3).about("MSS"))
    assert ZH(note) == "沉降: 沉降 3"


def test_the_configs_labels_overrule_the_catalogs(tmp_path):
    labels = labels_in(tmp_path, "dataset: {name: changsha}\nlabels: {FP: {en: Pressure}}")
    assert (EN(labels.name("FP")), ZH(labels.name("FP"))) == ("Pressure", "掌子面压力")
    assert EN(labels.name("TO")) == "Torque"


@pytest.mark.parametrize("block", ["[a]", "{MSS: {cn: 沉降}}", "{MSS: [a, b]}", "{MSS: }"])
def test_a_wrong_block_is_refused_with_its_line(tmp_path, block):
    with pytest.raises(InputError, match="line 2: labels"):
        labels_in(tmp_path, f"seeds: 1\nlabels: {block}")


def test_the_catalogs_labels_are_valid():
    for name in catalog.names():
        labels = catalog.entry(name).labels
        assert label_settings(labels) == labels


def test_a_name_that_geoml_joined_is_labelled_part_by_part(tmp_path):
    config = "labels: {读数: {en: Reading}, 轴力: {en: Strut}, clay: {zh: 黏土}, IN3: North tube}"
    labels = labels_in(tmp_path, config, **{"读数: 轴力 (kN)": "kN"})
    assert EN(labels.column("读数: 轴力 (kN)")) == "Reading: Strut (kN)"
    assert ZH(labels.column("读数: 轴力 (kN)")) == "读数: 轴力 (kN)"
    assert ZH(labels.name("Ground=clay")) == "Ground=黏土"
    assert EN(labels.name("IN3 @ 12.5")) == "North tube @ 12.5"
    assert ZH(labels.name("reading")) == "读数"


def test_a_runs_page_has_its_labels_and_units_and_a_mistyped_key_is_named(series_run, copy_of):
    run = copy_of(series_run)
    point = max(run.table("summary")["point"])
    config = yaml.safe_load(run.config_text) | {"labels": {point: "North wall", "Tpyo": "x"}}
    (run.path / "config.yaml").write_text(yaml.safe_dump(config), "utf-8")
    assert [note.values for note in write_report(run)] == [{"key": "Tpyo"}]
    page = (run.path / "report.html").read_text("utf-8")
    for text in "North wall", "RMSE (mm)", "Bias (mm)", "RMSE by point (mm)":
        assert f">{text}<" in page

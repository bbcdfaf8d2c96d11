import pytest

from geoml.config.schema import label_settings
from geoml.data import catalog
from geoml.messages import InputError, Note
from geoml.report.labels import Labels
from geoml.report.language import speaker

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

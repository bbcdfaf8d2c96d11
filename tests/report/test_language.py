"""The Chinese catalog holds every note in the package, and nothing else."""

import ast
from pathlib import Path
from string import Formatter

import geoml
from geoml.messages import Note
from geoml.report.language import MODELS, catalog, speaker, speaker_of_models


def templates():
    trees = (ast.parse(file.read_bytes()) for file in Path(geoml.__file__).parent.rglob("*.py"))
    return {
        node.args[0].value
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "Note"
        and isinstance(node.args[0], ast.Constant)
    }


def fields(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0]}


def test_every_note_is_translated_with_the_same_fields():
    english, chinese = templates(), catalog("zh")
    assert sorted(english - set(chinese)) == [], "add these to geoml/report/zh/"
    assert sorted(set(chinese) - english) == [], "remove these from geoml/report/zh/"
    assert [text for text in english if fields(text) != fields(chinese[text])] == []


def test_a_note_keeps_its_subject_and_users_text_is_left_alone():
    say = speaker("zh")
    assert say(Note("{count} of {planned}", count=9, planned=10).about("Model")) == "Model: 9/10"
    assert say("Model\x1b[2J") == "Model [2J"
    assert say(Note("From a plug-in: {x}", x=1)) == "From a plug-in: 1"


def test_a_large_figure_is_rounded_without_an_exponent():
    template = "a lasting step of {size:+.3g} since {since}"
    for size, shown in (1234.5, "+1230"), (-999.9, "-1000"), (0.01234, "+0.0123"):
        note = Note(template, size=size, since="1e+03")
        assert str(note) == f"a lasting step of {shown} since 1e+03"
        assert speaker("zh")(note).endswith(shown)


def test_only_a_speaker_that_is_given_the_names_of_models_translates_them():
    note = Note("Verdict on {model}", model="ridge")
    assert speaker("zh")("mean") == "mean"  # a point or a remark may be called so
    assert "ridge" in speaker_of_models("en")(note)
    assert "岭回归" in speaker_of_models("zh")(note)
    mine = speaker("en", MODELS | {"my linear fit": "my linear fit"})
    assert mine(Note("{models}", models="my linear fit, linear")) == "my linear fit, Linear model"

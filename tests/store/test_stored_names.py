"""Stored names, plug-ins and migrations."""

import json
import shutil
import subprocess
import sys

import pytest

import geoml
from geoml import registry
from geoml.predictors import Affine
from geoml.saveable import Saveable
from geoml.store import classes
from geoml.store.codec import decode, encode
from geoml.store.format_1 import stored, upgraded
from tests.support import ROOT, invoke, saved_classes, study

PLUGIN = """
from dataclasses import dataclass
from geoml.saveable import Saveable

@dataclass(slots=True)
class {name}(Saveable):
    slope: float
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package with one saved class, which it offers as the learner `offer`."""
    packages = []

    def forget_plugins():
        for cached in (registry._entry_points, registry.plugins, classes._import_plugins):
            cached.cache_clear()

    def install(package, name="Line", offer="line", source=PLUGIN):
        folder = tmp_path / package
        info = folder / f"{package}-1.dist-info"
        info.mkdir(parents=True)
        (folder / f"{package}.py").write_text(source.format(name=name), "utf-8")
        (info / "METADATA").write_text(f"Name: {package}\nVersion: 1\n", "utf-8")
        (info / "entry_points.txt").write_text(
            f"[geoml.learners]\n{offer} = {package}:{name}\n", "utf-8"
        )
        monkeypatch.syspath_prepend(folder)
        packages.append(package)
        forget_plugins()

    yield install
    for package in packages:
        sys.modules.pop(package, None)
        for name in [name for name in Saveable.by_stored_name if name.startswith(f"{package}:")]:
            del Saveable.by_stored_name[name]
    forget_plugins()


def test_a_fresh_process_finds_every_saved_class_without_scipy_or_scikit_learn():
    script = """
import sys
from importlib import import_module
from geoml.store.classes import MODULES
for module in MODULES:
    import_module(module)
print(*sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert not done.stderr, "Correct MODULES in geoml/store/classes.py"
    imported = set(done.stdout.split())
    missing = {cls.__module__ for cls in saved_classes().values()} - imported
    assert not missing, f"Add {sorted(missing)} to MODULES in geoml/store/classes.py"
    assert not imported & {"scipy", "sklearn"}


@pytest.mark.parametrize(
    ("keywords", "message"), [({}, "needs saved_as"), ({"saved_as": "Affine"}, "both be saved")]
)
def test_a_class_of_geoml_needs_a_name_of_its_own(keywords, message):
    with pytest.raises(TypeError, match=message):
        type("Line", (Saveable,), {"__module__": "geoml.line"}, **keywords)


def test_plugins_collide_neither_with_each_other_nor_with_geoml(install):
    install("first", "Affine", "one")
    install("second", "Affine", "two")
    theirs = tuple(registry.get("learner", name)(2.0) for name in ("one", "two"))
    assert decode(encode(theirs, None), None) == theirs
    assert classes.stored_class("Affine") is Affine


def test_a_bare_name_of_format_1_finds_its_plugin_unless_two_have_it(install):
    old = upgraded(stored("Line", slope=2.0))
    with pytest.raises(geoml.InputError, match="'Line' from a plug-in, which is missing"):
        decode(old, None)
    install("broken", offer="other", source="import absent_library")
    install("first")
    assert decode(old, None) == sys.modules["first"].Line(2.0)
    install("second")
    with pytest.raises(geoml.InputError, match="first, second each define"):
        decode(old, None)


def test_a_missing_plugin_is_named_and_what_a_file_names_is_not_imported(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/format-1/table", tmp_path / "run")
    document = {"format": 2, "model": stored("tabnanny:Line", slope=2.0)}
    (run / "model/model.json").write_text(json.dumps(document), "utf-8")
    with pytest.raises(geoml.InputError, match="plug-in 'tabnanny', which is missing") as refusal:
        geoml.load(run)
    assert "damaged" not in str(refusal.value) and "tabnanny" not in sys.modules


@pytest.mark.parametrize(("name", "rival"), [("line", "first"), ("elm", "geoml")])
def test_two_offers_of_one_name_are_reported(install, tmp_path, name, rival):
    install("first")
    install("second", offer=name)
    refused = invoke("check", study(tmp_path, learner=name))
    assert refused.exit_code == 2
    assert f"offered by {rival}" in refused.stderr and "by second" in refused.stderr
    assert invoke("check", study(tmp_path)).exit_code == 0


def test_an_upgrade_reaches_objects_at_any_depth():
    def holding(inner):
        return stored("Chain", steps=[{"dict": {"form": inner}}])

    assert upgraded(holding(stored("Line"))) == holding(stored("*:Line"))

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pytest

from geoml.data import catalog
from geoml.data.load import load_dataset, with_catalog
from geoml.data.settings import DatasetSettings
from geoml.messages import InputError

CONTENT = "id,x,y\n1,1.5,2.5\n"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.server.refusals:
            self.send_error(self.server.refusals.pop())
        else:
            super().do_GET()


@pytest.fixture
def server(write, tmp_path, monkeypatch):
    """A data set named `site`, added as a plugin and served on loopback."""
    folder = write(CONTENT, "served/my site.csv").parent
    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    server.refusals = []
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    entry = {
        "description": "A site",
        "credit": "Its owner",
        "address": f"http://127.0.0.1:{server.server_port}",
        "files": {"my site.csv": hashlib.sha256(CONTENT.encode()).hexdigest()},
        "settings": {"target": "y"},
        "not_inputs": ["id"],
    }
    offer = SimpleNamespace(load=lambda: entry, dist=None, value="site:ENTRY")
    for module in ("geoml.data.catalog", "geoml.registry"):
        monkeypatch.setattr(f"{module}.plugins", lambda _: {"site": [offer]})
    monkeypatch.setenv("GEOML_DATA_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    stop(server)


def stop(server):
    server.shutdown()
    server.server_close()


def named(name, **settings):
    return load_dataset(DatasetSettings(name=name, **settings))


def test_a_file_is_downloaded_once_and_verified_each_time(server, tmp_path):
    assert "site" in catalog.names()
    assert named("site").inputs == ("x",)
    stop(server)
    assert named("site").credit == "Its owner"
    (tmp_path / "cache/site/my site.csv").write_text("x,y\n1,2\n", encoding="utf-8")
    with pytest.raises(InputError, match="not the published file"):
        named("site")


def test_a_busy_server_is_asked_again(server):
    server.refusals.append(503)
    assert named("site").inputs == ("x",)
    assert not server.refusals


def test_a_changed_download_is_not_kept(server, write, tmp_path):
    write("x,y\n1,2\n", "served/my site.csv")
    with pytest.raises(InputError, match="checksum differs"):
        named("site")
    assert not list((tmp_path / "cache/site").iterdir())


def test_without_a_network_the_error_says_which_file_to_put_where(server, tmp_path):
    stop(server)
    with pytest.raises(InputError) as error:
        named("site")
    assert f"/my%20site.csv and save it as {tmp_path / 'cache/site/my site.csv'}" in str(
        error.value
    )


def test_an_unknown_name():
    with pytest.raises(InputError, match="Did you mean 'changsha'"):
        named("chansha")


@pytest.mark.parametrize("name", catalog.names())
def test_filled_in_settings_survive_being_saved(name):
    settings = with_catalog(DatasetSettings(name=name))
    assert with_catalog(DatasetSettings(**settings.model_dump(mode="json"))) == settings


@pytest.mark.parametrize(
    ("name", "rows", "inputs"),
    [
        ("changsha", 294, 12),
        ("bangkok", 49, 10),
        ("rockburst", 246, 8),
        ("rockburst-letters", 246, 7),
        ("slump", 103, 7),
        ("compaction", 226, 7),
        ("squeezing", 117, 4),
        ("arch-dam", 8401, 4),
        ("rods", 94, 1),
        ("tunnel-points", 3588, 0),
        ("wuhan3-left", 453, 50),
        ("wuhan6", 447, 5),
        ("epb-rings", 195, 12),
        ("queens", 146, 6),
        ("clay-su", 3588, 15),
        ("pile-settlement", 443, 21),
        ("footing", 169, 5),
        ("geopolymer", 283, 8),
        ("lime-cement", 237, 11),
        ("rha", 137, 6),
        ("fragmentation", 101, 7),
        ("slope", 390, 6),
        ("liquefaction-cpt", 322, 6),
        ("stope", 426, 8),
        ("baishuihe", 201, 2),
        ("piezometers", 2391, 0),
    ],
)
def test_every_entry_loads_by_its_name_alone(real_data, name, rows, inputs):
    data = named(name)
    assert (len(data.frame), len(data.inputs)) == (rows, inputs)
    groups = {"clay-su": 344, "pile-settlement": 55, "lime-cement": 46, "slope": 325}
    if data.groups:
        assert len(data.frame.drop_duplicates(list(data.groups))) == groups[name]
    assert not data.along or data.frame[data.drive].nunique() == 1


def test_the_slopes_and_the_wall_are_tidied(real_data):
    surges = named("cleveland").frame.set_index("date")
    assert surges["mid_E1"]["1998-10-01"] == pytest.approx(67.4 + 0.2)  # the new zero is added on
    assert surges["mid_E2_B"].diff().min() > -3  # new zeros were falls of up to 236
    assert named("kabasan").frame["Time"].max().strftime("%X") == "06:50:27"
    wall = named("wall").frame
    assert wall["Tube"].nunique() == 15 and (wall["Largest"] > 0).all()
    assert (named("outang").frame["Date"].dt.day == 1).all()


def test_baishuihe_has_each_reading_beside_its_own_month(real_data):
    readings = named("baishuihe").frame.set_index(["Point", "Month"])
    assert readings["ΔF(mm)"]["ZG118", "2007-10-31"] == pytest.approx(1436.1, abs=0.1)
    assert readings["Level (m)"]["ZG93", "2007-02-28"] == pytest.approx(154.46, abs=0.01)


def test_other_outcomes_are_never_default_inputs(real_data):
    mix = named("slump").inputs
    assert named("slump", target="FLOW").inputs == mix
    assert named("slump", ignore="Cement").inputs == mix[1:]
    assert "CB2_236_196" not in named("arch-dam", target="CB3_195_161").inputs
    strain = named("squeezing", target="ε (%)")
    assert (strain.task, strain.inputs) == ("regression", named("squeezing").inputs)


def test_identical_points_are_pointed_out(real_data):
    assert "data-567-1, data-574-1" in str(named("tunnel-points").notes[0])

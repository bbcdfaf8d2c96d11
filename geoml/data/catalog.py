"""Published data sets by name. geoml holds their addresses and downloads them on first use.

Another package adds one through the entry-point group ``geoml.datasets``: an `Entry`, or a
mapping laid out like those in catalog.yaml.
"""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

import pandas as pd
import yaml
from pydantic import BaseModel, ConfigDict

from geoml.messages import InputError, suggestion
from geoml.registry import only_offer, plugins

RETRIES = 2  # a busy server often answers a second later


class Entry(BaseModel):
    """One data set of the catalog: where its files are, and how to read them."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    description: str
    credit: str
    address: str  # of the folder that holds the files
    files: dict[str, str]  # SHA-256, by path under that address
    settings: dict[str, Any]  # keys of a config's `dataset` block
    not_inputs: tuple[str, ...] = ()  # ids, leaks and outcomes, whichever is the target
    labels: dict[str, Any] = {}  # as a config's `labels`
    preparation: str | None = None  # one of PREPARATIONS, which makes one table of the files


def names() -> list[str]:
    """The names of all data sets, those of plug-ins included."""
    return sorted({*_built_in(), *plugins("dataset")})


def entry(name: str) -> Entry:
    """Look up a data set by its name."""
    if found := only_offer("dataset", name, _built_in().get(name)):
        return Entry.model_validate(found)
    raise InputError(f"the catalog has no data set '{name}'. {suggestion(name, names())}")


def fetch(name: str) -> list[Path]:
    """A data set's files, verified. Only those that are absent are downloaded."""
    source, folder = entry(name), cache_folder() / name
    paths = []
    for file, checksum in source.files.items():
        path, address = folder / Path(file).name, f"{source.address}/{quote(file)}"
        if not path.is_file():
            _download(address, checksum, path)
        elif hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
            raise InputError(
                f"{path} is not the published file: its checksum differs. Delete it, or replace "
                f"it with {address}. To use an edited copy, give that as dataset.path."
            )
        paths.append(path)
    return paths


@contextmanager
def table_files(name: str) -> Iterator[list[Path]]:
    """Yield the files to read: those published or, if they need tidying, a CSV of them."""
    paths, preparation = fetch(name), entry(name).preparation
    if preparation is None:
        yield paths
        return
    with TemporaryDirectory() as folder:
        tidy = Path(folder) / f"{name}.csv"
        PREPARATIONS[preparation](paths).to_csv(tidy, index=False, lineterminator="\n")
        yield [tidy]


def cache_folder() -> Path:
    """Where downloads are kept: GEOML_DATA_DIR, or else the user's cache."""
    if folder := os.environ.get("GEOML_DATA_DIR"):
        return Path(folder).expanduser().resolve()
    import pooch

    return pooch.os_cache("geoml")


def _download(address: str, checksum: str, path: Path) -> None:
    import pooch

    registry, urls = {path.name: f"sha256:{checksum}"}, {path.name: address}
    try:
        pooch.Pooch(path.parent, "", registry, urls, retry_if_failed=RETRIES).fetch(path.name)
    except (OSError, ValueError) as error:
        cause = "its checksum differs" if type(error) is ValueError else type(error).__name__
        raise InputError(
            f"could not download '{path.name}' ({cause}). Fetch it from {address} and save it as "
            f"{path}, or set GEOML_DATA_DIR to a folder that holds {path.parent.name}/{path.name}."
        ) from error


@cache
def _built_in() -> dict[str, Any]:
    text = files(__package__).joinpath("catalog.yaml").read_text("utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


# A few published files are not laid out as one table. Each function below takes an entry's files,
# in the entry's order, and returns the table.


def stack_files(paths: list[Path]) -> pd.DataFrame:
    """The authors' training and test files, as one."""
    return pd.concat(pd.read_csv(path, dtype=str, encoding="utf-8") for path in paths)


def clay_sites(paths: list[Path]) -> pd.DataFrame:
    """Keep the tests with a strength and an input. A site without a number goes by its name."""
    tests = _sheets(paths[0], sheet_name=0, dtype=object, na_values=[" "])
    tests = tests[pd.to_numeric(tests["su(mob) (kN/m2)"], errors="coerce").notna()]
    tests = tests.dropna(subset=list(tests.loc[:, "Depth (m)":"Bq"]), how="all")
    numbers = tests["Site id"].astype("str").str.partition(".")[0]  # 137.2 is a part of site 137
    return tests.assign(**{"Site id": numbers.fillna(tests["Site"])})


def pile_curves(paths: list[Path]) -> pd.DataFrame:
    """Stack three sheets that share their piles, without each curve's origin at zero load."""
    points = pd.concat(_sheets(paths[0], sheet_name=None).values()).rename(columns=str.strip)
    points = points[points["P-KN"] > 0]
    properties = list(points.loc[:, "Type of pile":"qc-bot-Mpa"])
    return points.assign(Pile=points.round(6).groupby(properties, sort=False).ngroup() + 1)


def baishuihe_months(paths: list[Path]) -> pd.DataFrame:
    """A row for each point and month's end, with that month's rain and mean reservoir level."""
    displacements, weather = paths
    months = pd.date_range("2007-01-31", "2012-12-31", freq="ME")
    rain = _sheets(weather, sheet_name="降雨量", usecols="A:B", index_col=0).iloc[:, 0]
    levels = _sheets(weather, sheet_name="长江水位", usecols="K", skiprows=8, nrows=len(months))
    drivers = pd.DataFrame(
        {
            "Rain (mm)": pd.to_numeric(rain, errors="coerce").resample("ME").sum().round(1),
            "Level (m)": levels.iloc[:, 0].set_axis(months),
        }
    )
    readings = []
    for year, sheet in _sheets(displacements, sheet_name=None, header=[0, 1]).items():
        for point, quantity in sheet if year.endswith("年") else ():
            name = point.removeprefix("点名:").partition("(")[0]
            if name in ("ZG93", "ZG118", "DX-01") and quantity == "ΔF(mm)":
                values = sheet[point, quantity].to_numpy()[1:13]  # after the December before
                own = drivers.loc[year.removesuffix("年")]
                readings.append(own.assign(**{"Point": name, quantity: values}))
    # March 2011 was pasted in from January 2008.
    return pd.concat(readings).drop(pd.Timestamp("2011-03-31")).reset_index(names="Month")


def kabasan_until_failure(paths: list[Path]) -> pd.DataFrame:
    """The clock time is not published, so the sprinkling is taken to begin at midnight."""
    readings = pd.read_csv(paths[0], skiprows=4, encoding="utf-8-sig").dropna(how="all")
    seconds = readings.pop("TIMER_(sec)")
    times = pd.Timestamp("2003-11-14") + pd.to_timedelta(seconds, "s")
    return readings.assign(Time=times)[seconds < 24627.5]


def cleveland_years(paths: list[Path]) -> pd.DataFrame:
    """Join the stations. Extensometers start from zero each October, so earlier years are added."""
    stations = (pd.read_csv(path, skiprows=3, index_col=0, parse_dates=True) for path in paths)
    named = (own.rename(columns=lambda name: name.rpartition("_cm_")[2]) for own in stations)
    days = pd.concat(named).groupby(level=0).first().filter(regex=r"^\w{3}_[EP]\d")
    moved, years = days.filter(like="_E"), pd.DatetimeIndex(days.index).to_period("Y-SEP")
    earlier = moved.groupby(years).last().fillna(0).cumsum().shift(fill_value=0)
    return days.assign(**(moved + earlier.loc[years].to_numpy()).round(2)).reset_index()


def wall_tubes(paths: list[Path]) -> pd.DataFrame:
    """Stack the tubes, without the profiles that are all zero or copy an earlier one."""
    tubes = {}
    for tube, sheet in _sheets(paths[0], sheet_name=None, index_col=1).items():
        profiles = sheet.iloc[:, 1:].select_dtypes("number").drop_duplicates()
        tubes[tube] = profiles[profiles.any(axis=1)]
    table = pd.concat(tubes, names=["Tube", "Date"]).copy()  # in one block, as pandas prefers
    return table.assign(Largest=table.abs().max(axis=1)).reset_index()


def outang_months(paths: list[Path]) -> pd.DataFrame:
    """Keep the first of each month, as the other days are interpolated. Rain is of 30 days."""
    days = pd.read_csv(paths[0], index_col="Date", parse_dates=True, encoding="utf-8-sig")
    days["Rainfall/mm"] = days["Rainfall/mm"].rolling("30D").sum().round(1)
    return days[pd.DatetimeIndex(days.index).day == 1].reset_index()


def _sheets(path: Path, **options: Any) -> Any:
    return pd.read_excel(path, engine="calamine", **options)


PREPARATIONS: dict[str, Callable[[list[Path]], pd.DataFrame]] = {
    step.__name__: step
    for step in (
        *(stack_files, clay_sites, pile_curves, baishuihe_months),
        *(kabasan_until_failure, cleveland_years, wall_tubes, outang_months),
    )
}

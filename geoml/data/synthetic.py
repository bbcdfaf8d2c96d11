"""Made-up tables for the guides, and for the five studies, none of whose data is public.

Each follows textbook mechanics plus noise, and none was adjusted to any model's score.
Write them with ``python -m geoml.data.synthetic data``.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from geoml.arrays import Floats

# The tunnel study's inputs: least, greatest, decimals, and loadings on its five components.
TUNNEL_INPUTS = {
    "Groundwater level (m)": (1.50, 1.92, 2, [0.897, 0.023, 0.086, 0.077, 0.052]),
    "Buoyant density (g/cm3)": (0.54, 0.77, 3, [0.937, -0.077, 0.043, 0.041, 0.051]),
    "Compression modulus (MPa)": (3.37, 4.42, 2, [-0.228, 0.586, 0.376, -0.460, -0.163]),
    "Poisson ratio": (0.28, 0.33, 3, [-0.271, -0.259, -0.724, 0.340, 0.105]),
    "Lateral pressure coefficient": (0.49, 0.59, 3, [0.956, -0.068, -0.130, -0.007, -0.028]),
    "Depth (m)": (18.4, 25.3, 1, [0.376, 0.335, 0.365, 0.492, 0.315]),
    "Earth pressure (bar)": (1.8, 2.7, 2, [0.683, -0.093, -0.116, -0.520, 0.060]),
    "Thrust (kN)": (8760, 16280, 0, [-0.078, 0.310, 0.425, -0.053, 0.748]),
    "Advance rate (mm/min)": (61, 94, 0, [-0.474, 0.530, -0.582, 0.019, 0.216]),
    "Muck volume (m3)": (45.8, 48.0, 2, [-0.227, 0.867, -0.247, 0.123, -0.128]),
    "Torque (kN m)": (1200, 2275, 0, [-0.809, -0.112, -0.056, -0.256, 0.188]),
    "Assembly time (h)": (0.35, 0.85, 2, [-0.790, -0.464, 0.277, -0.071, 0.080]),
    "Grout volume (m3)": (3.60, 4.40, 2, [-0.201, -0.636, 0.046, 0.019, 0.247]),
    "Grout pressure (bar)": (3.0, 3.8, 2, [-0.445, -0.011, 0.622, 0.384, -0.365]),
}
# Twelve first tests, and the ten that `geoml suggest` picks in docs/guides/laboratory.md.
MIXES = {
    "Cement (%)": "8 8 10 12 12 14 16 16 18 20 20 14 17 10 19 19 11 18 20 18 15 13",
    "Water (%)": "50 70 60 45 75 55 65 50 75 45 60 70 54 48 70 48 60 66 58 56 45 52",
    "Age (d)": "7 28 28 7 7 28 7 28 28 7 28 28 7 28 7 28 7 28 7 28 28 7",
}


def settlement(rng: Generator, rows: int = 200) -> pd.DataFrame:
    """Movement over a shield tunnel's axis, negative down as in the study."""
    low, high, decimals, loadings = map(np.array, zip(*TUNNEL_INPUTS.values(), strict=True))
    own_share = np.sqrt(1 - (loadings**2).sum(axis=1))
    z = rng.normal(size=(rows, 5)) @ loadings.T + own_share * rng.normal(size=(rows, len(low)))
    values = low + (high - low) * (z - z.min(axis=0)) / np.ptp(z, axis=0)
    table = pd.DataFrame(values, columns=list(TUNNEL_INPUTS))
    table = table.round(dict(zip(TUNNEL_INPUTS, decimals.tolist(), strict=True)))

    _, _, modulus, _, _, _, face, thrust, advance, muck, _, standstill, grout, grouting = z.T
    face_loss = 0.30 * muck - 0.35 * np.tanh(face) - 0.10 * thrust + 0.05 * advance**2
    tail_loss = 0.25 * np.exp(-0.5 * grout) - 0.10 * grouting + 0.10 * standstill
    volume_loss = (face_loss + tail_loss) * np.exp(-0.1 * modulus) / 100
    movement = -1000 * peck(volume_loss, table["Depth (m)"].to_numpy())
    table["Settlement (mm)"] = (movement + rng.normal(0, 1.2, rows)).round(2)
    table.insert(0, "Ring", 4 * np.arange(1, rows + 1))
    return table


def peck(volume_loss: Floats, depth: Floats, diameter: float = 6.2) -> Floats:
    """The depth of Peck's trough, in metres, when its width is half the tunnel's depth."""
    return volume_loss * (np.pi * diameter**2 / 4) / (np.sqrt(2 * np.pi) * 0.5 * depth)


def rockburst(rng: Generator, rows: int = 204) -> pd.DataFrame:
    """Grades from the classical stress, energy and brittleness indices, blurred by noise."""
    depth = rng.lognormal(np.log(600), 0.5, rows)
    stress = 0.027 * depth * rng.lognormal(np.log(2.8), 0.3, rows)
    compressive = rng.lognormal(np.log(115), 0.3, rows)
    brittleness = rng.lognormal(np.log(18), 0.35, rows)
    energy = 4.2 * np.sqrt(compressive / 115) * rng.lognormal(0, 0.4, rows)
    severity = (
        np.log(stress / compressive / 0.4)
        + np.log(energy / 4.2)
        + 0.3 * np.log(brittleness / 18)
        + rng.normal(0, 0.3, rows)
    )
    grades = np.array(["I", "II", "III", "IV"])[np.digitize(severity, [-0.75, -0.05, 0.75])]
    columns = {"σθ": stress, "σc": compressive, "σt": compressive / brittleness, "Wet": energy}
    return pd.DataFrame({"Depth (m)": depth.round(), **columns, "Intensity": grades}).round(2)


def conditioning(rng: Generator, rows: int = 40) -> pd.DataFrame:
    """Foam loosens and lubricates a sand, bentonite seals it, and both effects level off."""
    coarseness = rng.uniform(0, 1, rows)
    permeability = 10 ** (-2.3 + coarseness)
    friction = 31 + 5 * coarseness + rng.normal(0, 1, rows)
    resistivity = 60 + 90 * coarseness + rng.normal(0, 12, rows)
    foam, bentonite = rng.uniform(1, 6, rows).round(1), rng.uniform(4, 14, rows).round(1)
    foamed, sealed = 1 - np.exp(-foam / 3), 1 - np.exp(-bentonite / 8)
    slump = 40 + 130 * foamed + 70 * sealed - 4 * (friction - 33) + rng.normal(0, 5, rows)
    tightened = permeability * 10 ** (-0.6 * foamed - 2.2 * sealed + rng.normal(0, 0.05, rows))
    softened = friction * (1 - 0.22 * foamed - 0.12 * sealed) + rng.normal(0, 0.4, rows)
    return pd.DataFrame(
        {
            "Permeability (cm/s)": permeability.round(5),
            "Friction angle (deg)": friction.round(1),
            "Resistivity (ohm m)": resistivity.round(1),
            "Foam (%)": foam,
            "Bentonite (%)": bentonite,
            "Slump (mm)": slump.round(),
            "Permeability after (cm/s)": tightened.round(8),
            "Friction angle after (deg)": softened.round(1),
        }
    )


def points(rng: Generator) -> pd.DataFrame:
    """Four points that settle by Terzaghi's consolidation and by creep, positive down."""
    dates = pd.date_range("2022-06-01", "2023-10-01", freq="2D")
    days = (dates - dates[0]).days.to_numpy()
    roots = np.pi * (np.arange(200) + 0.5)
    table = pd.DataFrame({"Date": dates})
    for point, (final, scale) in enumerate([(10, 420), (14, 560), (8, 330), (18, 700)], start=1):
        degree = 1 - np.exp(-np.outer(days / scale, roots**2)) @ (2 / roots**2)
        readings = final * (degree + 0.03 * np.log1p(days / 100))
        readings += _wander(rng, len(days), 0.8, 0.06) + rng.normal(0, 0.06, len(days))
        spoiled = rng.choice(np.arange(5, len(days) - 1), 7, replace=False)
        readings[spoiled[:2]] += rng.choice([-1, 1], 2) * rng.uniform(1, 2, 2)
        readings[spoiled[2:]] = np.nan
        table[f"P{point} (mm)"] = readings.round(2)
    return table


def dam(rng: Generator, rows: int = 1200) -> pd.DataFrame:
    """A gravity dam that answers to its reservoir, to delayed air temperature and to age."""
    dates = pd.date_range("2005-06-01", periods=rows)
    day = np.arange(-365, rows)  # a year's lead lets the concrete forget how it started
    season = 2 * np.pi * day / 365.25
    level = 157.5 + 13 * np.sin(season - 1.2) + _wander(rng, len(day), 0.98, 2.5)
    air = 17 + 10 * np.sin(season + 0.7) + _wander(rng, len(day), 0.75, 2.2)
    concrete = pd.Series(air - 17).ewm(halflife=20).mean().to_numpy()[-rows:]
    level, air = level[-rows:], air[-rows:]
    head, age = (level - 100) / 75, 1 - np.exp(-np.arange(rows) / 600)
    along = 0.8 + 0.5 * head**2 + 0.035 * concrete + 0.3 * age + rng.normal(0, 0.03, rows)
    downstream = -3 + 2 * head**2 + 5 * head**3 - 0.14 * concrete + 1.2 * age
    return pd.DataFrame(
        {
            "Date": dates,
            "Water level (m)": level.round(2),
            "Air temperature (°C)": air.round(1),
            "X (mm)": along.round(3),
            "Y (mm)": (downstream + rng.normal(0, 0.12, rows)).round(3),
        }
    )


def dam_points(rng: Generator, count: int = 10) -> pd.DataFrame:
    """Points of such a dam, read every fourth day. The higher ones move more."""
    crest = dam(rng).iloc[::4]
    rows = crest.merge(pd.DataFrame({"height": np.arange(1, count + 1)}), how="cross")
    share = 0.3 + 0.7 * rows["height"] / count
    moved = share * rows["Y (mm)"] + (1 - share) * rows["X (mm)"] + rng.normal(0, 0.05, len(rows))
    columns = {"Point": rows["height"].map("P{:02}".format), "Y (mm)": moved.round(3)}
    return rows[["Date", "Water level (m)"]].assign(**columns)


def next_rings(rng: Generator) -> pd.DataFrame:
    """Rings that are planned but not built, to ask advice on."""
    planned = settlement(rng).drop(columns="Settlement (mm)").head(12)
    return planned.assign(Ring=801 + np.arange(len(planned)))


def next_soils(rng: Generator) -> pd.DataFrame:
    """Sands whose doses are still to be chosen."""
    return conditioning(rng, rows=6).iloc[:, :3]


def more_mixes(rng: Generator) -> pd.DataFrame:
    """A cemented clay whose strength is a power of its water-cement ratio, with 8% of scatter."""
    table = pd.DataFrame({name: values.split() for name, values in MIXES.items()}).astype(float)
    cement, water, age = table.to_numpy().T
    scatter = np.random.default_rng(8).lognormal(0, 0.08, len(table))  # the same in both files
    strength = 9000 * (cement / water) ** 1.3 * (0.1 + 0.27 * np.log(age)) * scatter
    return table.assign(**{"UCS (kPa)": strength.round()})


def mixes(rng: Generator) -> pd.DataFrame:
    """The same sheet before the last ten tests."""
    return more_mixes(rng).head(12)


def usable_mixes(rng: Generator) -> pd.DataFrame:
    """Mixes to choose among, without results."""
    return pd.DataFrame({"Cement (%)": [12, 14, 16, 24], "Water (%)": 60, "Age (d)": 28})


def site(rng: Generator, days: range = range(60)) -> pd.DataFrame:
    """Six marks beside an excavation, levelled daily. They settle ever more slowly."""
    final = {"S1": 9, "S2": 16, "S3": 27, "S4": 18, "S5": 12, "S6": 7}
    rows = pd.MultiIndex.from_product([days, final], names=["day", "Point"]).to_frame(index=False)
    settled = rows["Point"].map(final) * (1 - np.exp(-rows["day"] / 35))
    rows["Settlement (mm)"] = (settled + rng.normal(0, 0.15, len(rows))).round(1)
    rows.insert(0, "Date", pd.Timestamp("2026-03-01") + pd.to_timedelta(rows.pop("day"), "D"))
    return rows


def site_today(rng: Generator) -> pd.DataFrame:
    """The next day's survey, in which S2 has moved by 3 mm and S5 is typed without its point."""
    rows = site(rng, range(60, 61))
    rows["Settlement (mm)"] = rows["Settlement (mm)"] * [1, 1, 1, 1, 10, 1] + [0, 3, 0, 0, 0, 0]
    return rows


def _wander(rng: Generator, count: int, memory: float, deviation: float) -> Floats:
    """First-order autoregressive noise."""
    noise = rng.normal(0, deviation, count)
    for i in range(1, count):
        noise[i] = memory * noise[i - 1] + np.sqrt(1 - memory**2) * noise[i]
    return noise


def write_all(folder: Path) -> None:
    tables = [settlement, rockburst, conditioning, points, dam, next_rings, next_soils, dam_points]
    tables += [mixes, more_mixes, usable_mixes, site, site_today]
    for seed, generate in enumerate(tables):
        generate(np.random.default_rng(seed)).to_csv(
            folder / f"synthetic_{generate.__name__}.csv",
            index=False,
            float_format="%.10g",
            encoding="utf-8-sig",
            lineterminator="\n",
        )


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))

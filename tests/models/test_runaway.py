"""Times of failure on synthetic records whose inverse velocity is a straight line."""

import numpy as np
import pytest

from geoml.data.series import Series
from geoml.models.series.runaway import failures

SECOND = 1 / 86400


def failing(step=1.0, way=1, noise=0.002, seed=0, count=60, left=6):
    """It fails `left` steps after its last reading."""
    steps = np.arange(float(count))
    values = -way * np.log(count - 1 + left - steps)
    noise = np.random.default_rng(seed).normal(0, noise, count)
    return Series("", 20_000 + step * steps, values + noise)


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("step", [SECOND, 1, 30])
def test_the_time_of_failure_is_found_at_any_spacing_and_either_way(step, way):
    found = failures([failing(step, way, seed=seed) for seed in range(40)])
    left = np.array([[f.earliest, f.expected, f.latest] - f.day for f in found]) / step
    assert np.median(left[:, 1]) == pytest.approx(6, rel=0.15)
    assert np.mean((left[:, 0] <= 6) & (left[:, 2] >= 6)) >= 0.9
    assert np.median(left[:, 0]) > 0.3 * 6
    assert np.median([f.velocity * step for f in found]) == pytest.approx(way / 6, rel=0.15)


def test_the_plot_and_the_dates_follow_the_closed_form():
    (found,) = failures([failing(noise=0)])
    assert np.allclose(found.inverse_velocities, 20_065 - found.days, rtol=0.02)
    assert np.allclose(found.line(found.days), found.inverse_velocities, rtol=0.15)
    assert found.day_at(np.log(2), found.expected) - found.day == pytest.approx(3, rel=0.15)


def test_a_long_record_of_rounded_readings_shows_its_runaway():
    record = failing(SECOND, noise=0.005, count=25_000, left=600)
    (found,) = failures([Series("", record.days, record.values.round(2))])
    assert (found.expected - found.day) / SECOND == pytest.approx(600, rel=0.3)


@pytest.mark.parametrize("share_of_the_rate", [0, 0.5])
def test_it_is_withdrawn_when_the_point_slows(share_of_the_rate):
    records = [failing(seed=seed) for seed in range(20)]
    later = [Series("", r.days[-1:] + 1, r.values[-1:] + share_of_the_rate / 6) for r in records]
    assert all(failures(records))
    assert not any(failures([r.joined(own) for r, own in zip(records, later, strict=True)]))


def test_it_is_withdrawn_when_the_rate_stops_growing():
    records, later = [failing(seed=seed) for seed in range(40)], np.arange(1, 7)
    steady = [r.joined(Series("", r.days[-1] + later, r.values[-1] + later / 6.5)) for r in records]
    assert np.mean([bool(f) for f in failures(steady)]) <= 0.1


@pytest.mark.parametrize("error", [0.6, -0.6])
@pytest.mark.parametrize("row", [-2, -3, -6])
def test_a_bad_reading_hardly_moves_it(row, error):
    records = [failing(seed=seed) for seed in range(40)]
    for record in records:
        record.values[row] += error
    assert np.mean([bool(f) and 4 < f.expected - f.day < 9 for f in failures(records)]) >= 0.9


@pytest.mark.parametrize("readings_since", [2, 3, 5])
def test_the_earliest_time_holds_after_a_new_zero(readings_since):
    records = [failing(seed=seed) for seed in range(40)]
    for record in records:
        record.values[-readings_since:] -= np.ptp(record.values)
    assert np.mean([bool(f) and f.earliest - f.day < 6 for f in failures(records)]) >= 0.9


@pytest.mark.parametrize("readings_a_day", [24, 144])
def test_a_daily_cycle_seldom_gets_one(readings_a_day):
    rng, days = np.random.default_rng(0), np.arange(6 * readings_a_day) / readings_a_day
    cycles = [rng.normal(np.sin(2 * np.pi * (days + k / 200)), 0.005) for k in range(200)]
    assert np.mean([bool(f) for f in failures([Series("", days, own) for own in cycles])]) <= 0.01


@pytest.mark.parametrize("kind", ["noise", "wandering", "creep", "settling", "step"])
def test_other_movement_seldom_gets_one(kind):
    days, noise = np.arange(80.0), np.random.default_rng(0).normal(size=(500, 80))
    values = {
        "noise": noise,
        "wandering": noise.cumsum(axis=1),
        "creep": noise + 2 * days,
        "settling": noise - 100 * np.expm1(-days / 40),
        "step": noise + 30 * (days == 79),
    }[kind]
    assert np.mean([bool(f) for f in failures([Series("", days, own) for own in values])]) <= 0.01

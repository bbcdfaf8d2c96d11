"""A run's data, and the rows of it that each target can be trained and tested on."""

from dataclasses import replace

import numpy as np

from geoml.arrays import Mask
from geoml.config.schema import Config
from geoml.data.dataset import Dataset
from geoml.data.load import load_dataset
from geoml.data.register import read_register
from geoml.data.sample import FEWEST_ROWS, Sample
from geoml.data.site import as_site
from geoml.data.time_order import columns_as_points
from geoml.features.base import Features
from geoml.features.rockburst import contradiction_notes
from geoml.messages import InputError, Note
from geoml.models.forecaster import Forecaster
from geoml.models.recipe import is_series

NO_TARGET, NO_INPUT, NO_PAST = "no target", "missing input", "incomplete history"


def is_series_run(config: Config) -> bool:
    return is_series(config.features, config.learner)


def read_data(config: Config) -> Dataset:
    """Load the config's data, with any further columns that its features and split need."""
    models = (config, *config.compare_with)
    features = [config.features_of(model) for model in models]
    curves = [model.learner for model in models if isinstance(model.learner, Forecaster)]
    named = [name for part in (*features, *curves, config.split) if part for name in part.columns()]
    series = is_series_run(config)
    if not series and (config.step or config.horizon > 1):
        raise InputError("step and horizon are for a series: add `features: lags`, or remove them.")
    with_inputs = not series and not all(part and part.exclusive for part in features)
    marks = config.split.columns() if config.split else ()
    settings = config.dataset.model_copy(
        update={"categories": (*config.dataset.categories, *marks)}
    )
    contiguous = config.split is None or config.split.design == "blocks"
    data = load_dataset(settings, tuple(dict.fromkeys(named)), with_inputs, contiguous)
    if config.ahead > 1 and not data.along:
        raise InputError("ahead is for a drive: name dataset.along. A series has `horizon`.")
    if series and data.along:
        raise InputError("lags and settlement curves are for readings in time, not dataset.along.")
    if series and data.time is None:
        raise InputError("lags and settlement curves need dataset.time: name the date column.")
    if series and data.task != "regression":
        raise InputError("lags and settlement curves need a numeric target.")
    if series and len(data.targets) > 1 and data.point is None:
        data = columns_as_points(data, any_units=bool(config.points))
    if config.points or data.layout.kind or data.layout.unit:
        if data.along or not data.time or data.classes:
            raise InputError("points, dataset.kind and unit are for numbers that are read in time.")
        data = as_site(data, read_register(config.points, data.layout)[0] if config.points else ())
    marking = set(map(data.column, marks))
    return replace(data, inputs=tuple(name for name in data.inputs if name not in marking))


def sample_of(config: Config, data: Dataset, target: str) -> tuple[Sample, dict[str, int]]:
    """The sample, and how many rows were left out of it for each reason."""
    usable, dropped = np.ones(len(data.frame), bool), {}
    for reason, wanted in _conditions(config, data, target).items():
        if count := int(np.sum(usable & ~wanted)):
            dropped[reason] = count
        usable &= wanted
    fewest = 1 if is_series_run(config) else FEWEST_ROWS
    if usable.sum() < fewest:
        left_out = "".join(f"; {count} left out: {reason}" for reason, count in dropped.items())
        raise InputError(f"'{target}' has {usable.sum()} usable rows{left_out}. It needs {fewest}.")
    if data.task == "classification" and data.frame[target][usable].nunique() < 2:
        raise InputError(f"'{target}' holds a single class, so there is nothing to learn.")
    return Sample.of(data, target, usable), dropped


def sample_notes(sample: Sample, dropped: dict[str, int]) -> list[Note]:
    """Tell the user how many rows were left out, and how many blank cells are filled."""
    data = sample.data
    filled = int(data.frame[list(data.inputs)].iloc[sample.usable].isna().to_numpy().sum())
    counted = [
        Note("{count} rows have no measurement and are left out.", count=dropped.get(NO_TARGET, 0)),
        Note("{count} rows lack an input and are left out.", count=dropped.get(NO_INPUT, 0)),
        Note("{count} rows lack a full history and are left out.", count=dropped.get(NO_PAST, 0)),
        Note("{count} blank input cells are filled from the training rows.", count=filled),
    ]
    notes = [note.about(sample.target) for note in counted if note.values["count"]]
    return notes + contradiction_notes(data.frame, data.name_rows)


def _conditions(config: Config, data: Dataset, target: str) -> dict[str, Mask]:
    """Mark the rows that meet each condition for use. All models get the same rows."""
    has_past = np.ones(len(data.frame), bool)
    for model in (config, *config.compare_with):
        if isinstance(features := config.features_of(model), Features):
            has_past &= features.bind(data, target).complete(data.frame)
    return {
        NO_TARGET: data.frame[target].notna().to_numpy(),
        NO_INPUT: data.has_inputs(needs_all=config.dataset.missing == "drop"),
        NO_PAST: has_past,
    }

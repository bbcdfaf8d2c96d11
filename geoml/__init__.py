"""Machine-learning experiments for geotechnical data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geoml.messages import InputError

if TYPE_CHECKING:
    import pandas as pd

    from geoml.apply.loaded import LoadedModel
    from geoml.registry import Plugins
    from geoml.report.notebook import Results
    from geoml.store.results import Run

__all__ = ["InputError", "load", "results", "run"]


def run(
    config: str | Path | Mapping[str, Any],
    out: str | Path = "runs",
    jobs: int | None = None,
    overrides: Iterable[str] = (),
    *,
    data: pd.DataFrame | None = None,
    plugins: Plugins = (),
) -> Results:
    """Do what `geoml run` does, silently. The result has `path`, `info` and `table(name)`.

    `config` is a file, or a dict with the same keys. `data` takes the place of `dataset.path`,
    and is kept in the run folder. `plugins` are as for --plugin, or classes of components.
    """
    import warnings

    from geoml import registry
    from geoml.report.page import write_report
    from geoml.store.locking import locked
    from geoml.study.recipes import not_saved
    from geoml.study.runner import begin_from_python, complete
    from geoml.study.workers import Workers

    registry.use(plugins)
    with Workers(jobs) as workers:
        experiment = begin_from_python(config, overrides, data, Path(out))
        if not experiment.plan.saves_a_model:
            warnings.warn(str(not_saved(experiment.plan.recipes[0])), stacklevel=2)
        with locked(experiment.folder.path):
            return results(complete([experiment], workers, write_report)[0])


def results(run_folder: str | Path | Run) -> Results:
    """The results of an earlier run, as `run` returned them."""
    from geoml.report.notebook import Results

    return Results.open(Path(run_folder))


def load(run_folder: str | Path | Run, plugins: Plugins = ()) -> LoadedModel:
    """The final model of a run, with `predict(frame)` or, for a series, `forecast(steps)`."""
    from geoml import registry
    from geoml.apply.loaded import LoadedModel
    from geoml.store.updates import load_model

    registry.use(plugins)
    return LoadedModel(Path(run_folder), load_model(Path(run_folder)))

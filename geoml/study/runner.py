"""Running a plan until its run folder is finished, alone or as one run of a sweep."""

import math
import shutil
import traceback
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from geoml.config.load import (
    anchored,
    config_text,
    load_config,
    parse_assignment,
    read_document,
    validate,
)
from geoml.messages import InputError, Note
from geoml.models.curves.final_settlement import settlement_notes
from geoml.store.folder import RunFolder, claim
from geoml.store.migrations import FORMAT
from geoml.store.model import save_model
from geoml.store.results import Run, require_keys
from geoml.store.sweeps import Sweep
from geoml.study import versions
from geoml.study.final_model import final_model, with_explanations
from geoml.study.frames import with_frame
from geoml.study.plan import Plan, make_plan
from geoml.study.recipes import can_be_saved, not_saved
from geoml.study.records import coverage_notes, manifest, run_notes, run_tables
from geoml.study.trial import Outcome, Trial
from geoml.study.workers import Workers

Reporter = Callable[[Run], object]  # writes a finished run's report

MOST_RUNS = 2000


class Experiment:
    """A plan, its folder, and the outcomes of its trials so far."""

    def __init__(self, plan: Plan, folder: RunFolder) -> None:
        self.plan = plan
        self.folder = folder
        self.info = manifest(plan)
        self.outcomes: dict[int, Outcome] = folder.kept_outcomes()
        self.resume_notes: list[Note] = []

    @classmethod
    def begin(
        cls, plan: Plan, out: Path, sweep: Path | None = None, data: Path | None = None
    ) -> Self:
        """Make the run's folder in `out`.

        `sweep` is the folder of the sweep that it is part of. `data` is a file to keep in the run.
        """
        experiment = cls(plan, RunFolder(claim(out, plan.config.name)))
        experiment.info["sweep"] = sweep and sweep.name
        config = plan.config
        if data:
            shutil.copy(data, experiment.folder.path)
            dataset = config.dataset.model_copy(update={"path": data.name})
            config = config.model_copy(update={"dataset": dataset})
        experiment.folder.write_config(config_text(config))
        experiment._write_as_running()
        return experiment

    @classmethod
    def resume(cls, run: Run) -> Self:
        """Take up an unfinished run, and the failed trials of a partial one."""
        require_keys(run)
        began = run.info["versions"]
        if run.info["format"] != FORMAT or began["geoml"] != versions.installed()["geoml"]:
            raise InputError(
                f"cannot resume {run.path}: it was begun by geoml {began['geoml']}. Finish it with "
                "that version, or start a new run."
            )
        experiment = cls(make_plan(load_config(run.path / "config.yaml")), RunFolder(run.path))
        info = experiment.info
        for what, changed in {
            "the data": info["data"]["checksum"] != run.info["data"]["checksum"],
            "the test file": info["test_checksum"] != run.info.get("test_checksum"),
            "config.yaml": info["settings_checksum"] != run.info["settings_checksum"],
        }.items():
            if changed:
                raise InputError(
                    f"cannot resume {run.path}: {what} has changed since it began. Put it back as "
                    "it was, or start a new run."
                )
        note = Note(
            "It was resumed with other versions ({changes}), so the numbers may differ from those "
            "of an unbroken run.",
            changes=versions.differences(info["versions"], began),
        )
        info |= {key: run.info.get(key) for key in ("started", "versions", "sweep")}
        experiment.resume_notes = [old for old in run.notes if old.template == note.template]
        if note.values["changes"] and note not in run.notes:
            experiment.resume_notes.append(note)
            experiment.folder.write_info(experiment.folder.as_run(run.info, [*run.notes, note]))
        return experiment

    def ready(self) -> list[Trial]:
        """The trials still to do.

        In an ablation, random search waits for the main model, to spend as many evaluations.
        """
        spent = {
            (trial.method.sample.target, trial.seed, trial.fold): self.outcomes.get(trial.number)
            for trial in self.plan.trials
            if trial.method.recipe.role == "main" and trial.purpose == "score"
        }
        trials = []
        for trial in self.plan.trials:
            if trial.number in self.outcomes:
                continue
            if trial.method.recipe.ablates != "search":
                trials.append(trial)
            elif main := spent[trial.method.sample.target, trial.seed, trial.fold]:
                trials.append(_at_equal_cost(trial, main))
        return trials

    def record(self, trial: Trial, outcome: Outcome) -> None:
        """Keep a trial's outcome on disk, so that a stopped run can be resumed."""
        if outcome.model and self.plan.recipes[0].foreign_parts and not can_be_saved(outcome.model):
            outcome = Outcome(notes=(not_saved(self.plan.recipes[0]),))
        if outcome.error:
            self.folder.log_failure(str(trial), outcome.traceback)
        else:
            self.folder.keep_outcome(trial.number, outcome)
        self.outcomes[trial.number] = outcome

    @property
    def remaining(self) -> int:
        return len(self.plan.trials) - len(self.outcomes)

    def finish(self, report: Reporter) -> Run:
        """Write the run's tables, model and report, once every trial has an outcome."""
        results = [(trial, self.outcomes[trial.number]) for trial in self.plan.trials]
        model, model_notes = final_model(self.plan, results)
        tables = run_tables(self.plan, with_explanations(results, model) if model else results)
        # A partial run's checksums are about to be wrong, so it is unfinished again for now.
        self._write_as_running()
        self.info["files"] = self.folder.write_tables(tables)
        if model:
            self.info["files"] |= save_model(model, self.folder.path)
        done = sum(not outcome.error for _, outcome in results)
        self.info["trials"]["done"] = done
        self.info["status"] = "finished" if done == len(results) else "partial"
        notes = run_notes(self.plan, results) + model_notes + self.resume_notes
        notes += coverage_notes(self.plan, tables.get("summary"))
        notes += settlement_notes(tables.get("final_settlement"))
        run = self._reported(self.folder.as_run(self.info, list(dict.fromkeys(notes))), report)
        self.folder.write_info(run)
        if run.info["status"] == "finished":
            self.folder.drop_outcomes()
        return run

    def _write_as_running(self) -> None:
        notes = [*self.plan.notes, *self.resume_notes]
        self.folder.write_info(self.folder.as_run(self.info, notes))

    def _reported(self, run: Run, report: Reporter) -> Run:
        try:
            if not run.table_if_any("summary").empty:
                report(run)
        except OSError:
            raise
        except Exception as error:  # a fault in one figure must not cost the user their model
            self.folder.log_failure("report.html", traceback.format_exc())
            failure = Note("Failed with {error}", error=repr(error)).about("report.html")
            return self.folder.as_run(self.info | {"status": "partial"}, [*run.notes, failure])
        return run


def begin_from_python(
    config: str | Path | Mapping[str, Any],
    overrides: Iterable[str],
    frame: pd.DataFrame | None,
    out: Path,
) -> Experiment:
    """Plan a run from a config file or a dict, on a data frame if one is given."""
    document = read_document(config if isinstance(config, Mapping) else Path(config), overrides)
    with TemporaryDirectory() as scratch:  # no run folder is made until the plan holds
        file = None
        if frame is not None:
            document, file = with_frame(document, frame, Path(scratch))
        return Experiment.begin(make_plan(validate(document)), out, data=file)


def unfinished(paths: Iterable[Path]) -> list[Experiment]:
    """Open the runs that still have trials to do."""
    runs = [Run.open(path, unfinished=True) for path in paths]
    return [Experiment.resume(run) for run in runs if run.info["status"] != "finished"]


def complete(
    experiments: list[Experiment],
    workers: Workers,
    report: Reporter,
    advance: Callable[[], None] = lambda: None,
) -> list[Run]:
    """Do the trials of several runs in one pool, finishing each run as its last trial lands."""
    runs = {each: each.finish(report) for each in experiments if not each.remaining}
    while owned := [(each, t) for each in experiments if each not in runs for t in each.ready()]:
        for index, outcome in workers.run([trial for _, trial in owned]):
            experiment, trial = owned[index]
            experiment.record(trial, outcome)
            advance()
            if not experiment.remaining:
                runs[experiment] = experiment.finish(report)
                experiment.outcomes.clear()
    return [runs[each] for each in experiments]


def _at_equal_cost(trial: Trial, main: Outcome) -> Trial:
    """A trial of random search, given as many evaluations as the `main` model's optimizer used."""
    counts = [record["evaluations"] for record in main.records.values()]
    recipe = trial.method.recipe
    if not counts or recipe.optimizer is None:
        return trial
    each = max(1, round(fmean(counts) / max(1, len(recipe.reducers))))
    method = copy(trial.method)
    method.recipe = replace(recipe, optimizer=replace(recipe.optimizer, evaluations=each))
    return replace(trial, method=method)


def sweep_plans(path: Path, overrides: Iterable[str], varied: Iterable[str]) -> dict[str, Plan]:
    """A plan for each combination, by its label. One that is wrong stops all before training."""
    document = read_document(path, overrides)
    axes = {
        key: (values, document.place(("sweep", key)), path.parent)
        for key, values in _written_axes(document.tree.pop("sweep", None), path).items()
    }
    for text in varied:
        key, values = parse_assignment(text, "--vary", "[{}]")
        if len(values) == 1 and isinstance(values[0], list) and text.count("[") == 1:
            values = values[0]
        axes[key] = (values, f"--vary {text}", Path.cwd())
    count = math.prod(len(values) for values, _, _ in axes.values())
    if not axes or not 0 < count <= MOST_RUNS:
        raise InputError(
            f"{path}: a sweep needs 1 to {MOST_RUNS} combinations, and has {count * bool(axes)}. "
            "List values in a `sweep:` block, or with --vary learner.hidden=10,20,40."
        )
    plans = {}
    for combination in product(*(values for values, _, _ in axes.values())):
        variant, chosen = document, dict(zip(axes, combination, strict=True))
        for key, value in chosen.items():
            _, place, folder = axes[key]
            variant = anchored(variant.with_value(key, value, place), folder)
        label = ", ".join(f"{key}={_brief(value)}" for key, value in chosen.items())
        name = "-".join([str(variant.tree["name"]), *map(_brief, combination)]).replace(" ", "_")
        config = validate(variant.with_value("name", name, str(path)))
        try:
            plans[label] = make_plan(config)
        except InputError as error:
            raise InputError(f"with {label}: {error}") from None
    return plans


def begin_sweep(plans: dict[str, Plan], name: str, out: Path) -> tuple[Sweep, list[Experiment]]:
    """Make the sweep's folder, and a run folder for each of its plans."""
    folder = claim(out, f"{name}-sweep")
    experiments = [Experiment.begin(plan, out, folder) for plan in plans.values()]
    sweep = Sweep(
        folder, {e.folder.path: label for e, label in zip(experiments, plans, strict=True)}
    )
    sweep.write()
    return sweep, experiments


def _written_axes(block: Any, path: Path) -> dict[str, list[Any]]:
    if block is None:
        return {}
    if not isinstance(block, dict) or not all(isinstance(v, list) for v in block.values()):
        raise InputError(f"{path}: sweep: give each key a list, as in `learner.hidden: [10, 20]`.")
    return block


def _brief(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(_brief(v) if k == "name" else f"{k} {_brief(v)}" for k, v in value.items())
    if isinstance(value, list):
        return " ".join(map(_brief, value))
    return "none" if value is None else str(value)

"""Training with a progress bar, and what the user is told when it stops."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from geoml import registry
from geoml.cli.console import keep_traceback, printable, say, terminal
from geoml.report.compare_runs import print_ranking
from geoml.report.ranking import optimism
from geoml.report.terminal import print_run
from geoml.store.folder import ERROR_LOG
from geoml.store.results import Run
from geoml.store.sweeps import Sweep
from geoml.study.recipes import not_saved
from geoml.study.runner import Experiment, complete
from geoml.study.workers import WorkerLost, Workers

INTERRUPTED = 130


def train(experiments: list[Experiment], workers: Workers, folder: Path) -> list[Run]:
    """Run the experiments' remaining trials behind a progress bar."""
    say({not_saved(each.plan.recipes[0]) for each in experiments if not each.plan.saves_a_model})
    columns = ("Trials", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    total = sum(len(experiment.plan.trials) for experiment in experiments)
    done = total - sum(experiment.remaining for experiment in experiments)
    with _resumable(folder, workers), Progress(*columns, console=terminal(stderr=True)) as progress:
        bar = progress.add_task("", total=total, completed=done)
        return complete(experiments, workers, _report, partial(progress.advance, bar))


def close_run(run: Run) -> None:
    """Print a run's results. Exit with status 1 if any trial failed."""
    print_run(run, terminal())
    say([f"Run folder: {run.path}"])
    _exit_unless_finished([run])


def close_sweep(sweep: Sweep) -> None:
    """Print a sweep's ranking. Exit with status 1 if any trial failed."""
    runs = [Run.open(path) for path in sweep.labels]
    print_ranking(runs, terminal(), sweep.labels)
    failed = [f"Trials failed in {run.path}" for run in runs if run.info["status"] != "finished"]
    say([optimism(len(runs)), *failed, f"Sweep folder: {sweep.path}"])
    _exit_unless_finished(runs)


def _report(run: Run) -> None:
    from geoml.report.page import write_report  # slow to import, so the trials start first

    write_report(run)


def _exit_unless_finished(runs: list[Run]) -> None:
    if failed := [run.path / ERROR_LOG for run in runs if run.info["status"] != "finished"]:
        say(f"The tracebacks are in {log}" for log in failed if log.exists())
        raise typer.Exit(1)


@contextmanager
def _resumable(folder: Path, workers: Workers) -> Iterator[None]:
    """If training is interrupted or a worker is lost, tell the user how to resume it."""
    try:
        yield
    except (KeyboardInterrupt, OSError, WorkerLost) as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        cause = "Interrupted." if interrupted else f"Stopped: {printable(error)}"
        if isinstance(error, WorkerLost):
            cause += f"\n{keep_traceback(error)}"
        again = f" --scheduler {workers.scheduler}" if workers.scheduler else ""
        again += "".join(f' --plugin "{path}"' for path in registry.files_in_use())
        terminal(stderr=True).print(
            f'{cause}\nFinished trials are kept. To go on: geoml resume "{folder}"{again}',
            soft_wrap=True,
        )
        raise typer.Exit(INTERRUPTED if interrupted else 1) from None

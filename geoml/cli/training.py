"""Commands for setting up and running an experiment: init, check, run, sweep, resume and list."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from geoml.cli.console import say, terminal
from geoml.cli.options import ConfigFile, Jobs, Overrides, RunsFolder, Scheduler
from geoml.messages import InputError


def init(
    data: Annotated[
        list[Path] | None, Argument(metavar="[DATA]", help="A table, or files such as pts/*.csv.")
    ] = None,
    target: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help='What to predict; may be repeated, or be as "P*".'),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="CONFIG", help="Default: named after the data.")
    ] = None,
    example: Annotated[
        str | None, Option(metavar="NAME", help="Copy a shipped study, with its data.")
    ] = None,
    sheet: Annotated[str | None, Option(help="The sheet, if several would do.")] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="How to read it: dataset.header=3."),
    ] = None,
) -> None:
    """Write a first config for your table, or copy an example."""
    from geoml.config import starter

    if example and not (data or target or sheet or overrides):
        config = starter.copy_example(example, out)
    elif data and not example:
        config, decisions = starter.start_config(data, target or [], sheet, overrides or [], out)
        say(decisions)
    else:
        raise InputError("give either DATA and --target COLUMN, or --example NAME alone.")
    quoted = f'"{config}"' if " " in str(config) else config
    say([f"Wrote {config}", f"Next: geoml run {quoted}"])


def check(config: ConfigFile, overrides: Overrides = None) -> None:
    """Show what a config reads and plans, without training."""
    from geoml.cli.preview import print_plan
    from geoml.config.load import load_config
    from geoml.study.plan import make_plan

    print_plan(make_plan(load_config(config, overrides or ())), terminal())


def run(
    config: ConfigFile,
    out: RunsFolder = Path("runs"),
    jobs: Jobs = None,
    overrides: Overrides = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and score a config's models, and write a run folder."""
    from geoml.config.load import load_config

    settings = load_config(config, overrides or ())

    from geoml.cli.progress import close_run, train
    from geoml.store.locking import locked
    from geoml.study.plan import make_plan
    from geoml.study.runner import Experiment
    from geoml.study.workers import Workers

    plan = make_plan(settings)
    if settings.sweep:
        say(["The `sweep:` block is not used here; `geoml sweep` runs it."])
    with Workers(jobs, scheduler) as workers:
        experiment = Experiment.begin(plan, out)
        with locked(experiment.folder.path):
            (finished,) = train([experiment], workers, experiment.folder.path)
    close_run(finished)


def sweep(
    config: ConfigFile,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Values to try: learner.hidden=10,20,40."),
    ] = None,
    out: RunsFolder = Path("runs"),
    jobs: Jobs = None,
    overrides: Overrides = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every combination of some settings, and rank them."""
    from geoml.cli.progress import close_sweep, train
    from geoml.store.locking import locked
    from geoml.study.runner import begin_sweep, sweep_plans
    from geoml.study.workers import Workers

    plans = sweep_plans(config, overrides or (), vary or ())
    with Workers(jobs, scheduler) as workers:
        begun, experiments = begin_sweep(plans, config.stem, out)
        with locked(begun.path):
            train(experiments, workers, begun.path)
    close_sweep(begun)


def resume(
    folder: Annotated[Path, Argument(metavar="RUN", help="A run or sweep folder.")],
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Finish a run or sweep that was stopped, and try its failed trials again."""
    from geoml.cli.progress import close_run, close_sweep, train
    from geoml.store.locking import locked
    from geoml.store.results import Run
    from geoml.store.sweeps import Sweep, folder_to_lock
    from geoml.study.runner import unfinished
    from geoml.study.workers import Workers

    sweep = Sweep.find(folder)
    with locked(folder_to_lock(folder)):
        if experiments := unfinished(sweep.labels if sweep else [folder]):
            say(dict.fromkeys(note for each in experiments for note in each.resume_notes))
            with Workers(jobs, scheduler) as workers:
                train(experiments, workers, folder)
        else:
            say([f"{folder} is already finished."])
    if sweep:
        close_sweep(sweep)
    else:
        close_run(Run.open(folder))


def list_(
    markdown: Annotated[bool, Option("--markdown", help="As the config reference.")] = False,
) -> None:
    """List the data sets and components, with each parameter and its default."""
    from geoml.config.reference import as_markdown, as_text

    echo(as_markdown() if markdown else as_text(), nl=False)

"""Running trials: in this process, in local workers, or on a Dask cluster."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from joblib import Parallel, cpu_count, delayed, parallel_config

from geoml.experiment.trial import Outcome, Trial, run_trial
from geoml.messages import InputError

# Starting workers costs some seconds of imports, so less work than this is done without them.
WORTH_WORKERS_SECONDS = 6.0
PROBE_SECONDS = 0.5
MOST_PROBED_ROWS = 2000


class WorkerLost(RuntimeError):
    """A worker or the scheduler died, and took a trial with it."""


class Workers:
    """With `jobs` None, every core is used once the work proves long enough to repay it."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"--jobs {jobs}: give 1 or more, or -1 for every core.")
        self._jobs = cpu_count() if jobs == -1 else jobs
        self.scheduler = scheduler
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        if self.scheduler:
            from geoml.experiment.cluster import connect

            self._stack.enter_context(connect(self.scheduler))
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def run(self, trials: list[Trial]) -> Iterator[tuple[int, Outcome]]:
        """Each trial's index and outcome, as they finish."""
        tasks = list(enumerate(trials))
        if self._jobs is None and not self.scheduler:
            tasks = yield from self._while_short(tasks)
        if self._jobs == 1 and not self.scheduler:
            yield from map(_run_task, tasks)
        elif tasks:
            try:
                # One tuple a task: Dask would scatter array arguments, and lose them with a worker.
                yield from self._pool(len(tasks))(delayed(_run_task)(task) for task in tasks)
            except Exception as error:  # a trial's own errors come back in its outcome
                raise WorkerLost(f"{type(error).__name__}: {error}") from error

    def _while_short(self, tasks: list[tuple[int, Trial]]) -> Any:
        """Work alone until the rest looks long, and return that rest."""
        start = time.perf_counter()
        for done, task in enumerate(tasks):
            spent = time.perf_counter() - start
            rest = spent / max(done, 1) * (len(tasks) - done)
            large = len(task[1].training.rows) > MOST_PROBED_ROWS
            if large or (spent > PROBE_SECONDS and rest > WORTH_WORKERS_SECONDS):
                self._jobs = cpu_count()
                return tasks[done:]
            yield _run_task(task)
        return []

    def _pool(self, tasks: int) -> Parallel:
        if self.scheduler:
            return Parallel(n_jobs=-1, return_as="generator_unordered", batch_size=1)
        with parallel_config("loky", inner_max_num_threads=1):
            return Parallel(
                n_jobs=min(self._jobs or 1, tasks),
                return_as="generator_unordered",
                # Nothing is memory-mapped, but joblib still fails on a folder name beyond ASCII.
                max_nbytes=None,
                temp_folder=Path(sys.executable).anchor,
                initializer=_follow_parent,
                initargs=(os.getpid(),),
            )


def _run_task(task: tuple[int, Trial]) -> tuple[int, Outcome]:
    return task[0], run_trial(task[1])


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()

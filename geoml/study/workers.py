"""Running trials: in this process, in local workers, or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Self

from joblib import Parallel, cpu_count, delayed, parallel_config

from geoml import registry
from geoml.messages import InputError, Note
from geoml.study import versions
from geoml.study.trial import Outcome, Trial, run_trial

# A worker takes a second or two to import its libraries, so two repay only twice that much work.
WORTH_WORKERS_SECONDS = 4
MOST_ROWS_ALONE = 2000  # with more, even one trial may be too long to do alone

Task = tuple[int, Trial]
Done = tuple[int, Outcome]

CONNECT_SECONDS = 10
PATIENCE_SECONDS = 20  # without any worker; one that Dask restarts is back well within this
POLL_SECONDS = 1
QUEUED_PER_THREAD = 2  # each queued trial is a copy of the data on the scheduler


class WorkerLost(RuntimeError):
    """A worker or the scheduler died, and took a trial with it."""


class Workers:
    """Where trials run. Use it in a `with` block.

    jobs: the number of local processes, or -1 for one a core. With None, every core is used once
        the work proves long enough.
    scheduler: the address of a Dask scheduler, which then does every trial.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise InputError(f"--jobs {jobs}: give 1 or more, or -1 for every core.")
        self._jobs = cpu_count() if jobs == -1 else jobs
        self.scheduler = scheduler
        self._stack = ExitStack()
        self._client = None

    def __enter__(self) -> Self:
        if self.scheduler:
            self._client = self._stack.enter_context(connect(self.scheduler))
        return self

    def __exit__(self, *error: Any) -> None:
        self._stack.__exit__(*error)

    def run(self, trials: list[Trial]) -> Iterator[Done]:
        """Each trial's index and outcome, as they finish."""
        tasks = list(enumerate(trials))
        if self._jobs is None and not self.scheduler:
            tasks = yield from self._alone_while_short(tasks)
        if (self._jobs == 1 or len(tasks) <= 1) and not self.scheduler:
            yield from ((index, run_trial(trial)) for index, trial in tasks)
            return
        tasks.sort(key=lambda task: task[1].purpose != "final")  # the longest start first
        try:
            yield from run_on_cluster(self._client, tasks) if self.scheduler else self._pool(tasks)
        except InputError:
            raise
        except Exception as error:  # a trial's own errors come back in its outcome
            raise WorkerLost(str(error) or type(error).__name__) from error

    def _alone_while_short(self, tasks: list[Task]) -> Generator[Done, None, list[Task]]:
        """Run trials in this process until the rest would repay starting workers. Return the rest.

        Nothing in a config tells the cost: a trial takes from a millisecond to an hour.
        """
        left = Counter(trial.method.recipe.label for _, trial in tasks)
        taken: dict[str, list[float]] = defaultdict(list)
        for position, (index, trial) in enumerate(tasks):
            rest = sum(_pace(seconds) * left[model] for model, seconds in taken.items())
            if rest > WORTH_WORKERS_SECONDS or len(trial.training.rows) > MOST_ROWS_ALONE:
                self._jobs = cpu_count()
                return tasks[position:]
            model, start = trial.method.recipe.label, time.perf_counter()
            outcome = run_trial(trial)
            taken[model].append(time.perf_counter() - start)
            left[model] -= 1
            yield index, outcome
        return []

    def _pool(self, tasks: list[Task]) -> Iterator[Done]:
        with parallel_config("loky", inner_max_num_threads=1):
            pool = Parallel(
                n_jobs=self._jobs,
                return_as="generator_unordered",
                # Nothing is memory-mapped, but joblib still fails on a folder name beyond ASCII.
                max_nbytes=None,
                temp_folder=Path(sys.executable).anchor,
                initializer=_follow_parent,
                initargs=(os.getpid(),),
            )
        return pool(delayed(_run_task)(registry.for_workers(), task) for task in tasks)


def _pace(seconds: list[float]) -> float:
    """Estimate a trial's time. The first includes imports, so alone it counts only if long."""
    return min(seconds) if len(seconds) > 1 or seconds[0] > WORTH_WORKERS_SECONDS else 0


def _run_task(own_code: object, task: Task) -> Done:
    """Run one trial. Unpickling `own_code` has already imported the user's plug-in files."""
    return task[0], run_trial(task[1])


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        # joblib gives a worker a handle to wait on only on Windows, where ids never change.
        if sys.platform == "win32" and (process := multiprocessing.parent_process()):
            process.join()
        else:
            while os.getppid() == parent:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client, once the cluster has a worker with this version of geoml."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs the dask extra: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"{address} has no workers. Start some: dask worker {address}"
            ) from None
        for worker, theirs in client.run(version, "geoml", on_error="return").items():
            _require_our_geoml(worker, theirs if isinstance(theirs, str) else "not installed")
        yield client


def run_on_cluster(client: Any, tasks: list[Task]) -> Iterator[Done]:
    """Each trial's index and outcome, as they finish. Workers may come and go meanwhile."""
    from distributed import wait

    waiting, left = iter(tasks), len(tasks)
    running: dict[Any, int] = {}
    last_staffed = time.monotonic()
    while left:
        if threads := sum(client.nthreads().values()):
            last_staffed = time.monotonic()
        elif time.monotonic() - last_staffed > PATIENCE_SECONDS:
            raise ConnectionError(f"the cluster has had no workers for {PATIENCE_SECONDS} s.")
        room = max(1, QUEUED_PER_THREAD * threads) - len(running)
        for index, trial in islice(waiting, max(0, room)):
            running[client.submit(_run_there, registry.for_workers(), trial, pure=False)] = index
        try:
            finished = wait(list(running), POLL_SECONDS, "FIRST_COMPLETED").done
        except TimeoutError:
            continue
        except CancelledError as error:
            raise ConnectionError("the connection to the Dask scheduler was lost.") from error
        for future in finished:
            try:
                outcome, used = future.result(POLL_SECONDS)
            except TimeoutError:  # its worker was lost before the outcome was fetched
                continue
            left -= 1
            yield running.pop(future), _with_versions(outcome, used)


def _run_there(own_code: object, trial: Trial) -> tuple[Outcome, dict[str, str]]:
    return run_trial(trial), versions.installed()


def _with_versions(outcome: Outcome, used: dict[str, str]) -> Outcome:
    """Check a worker's versions. This is done for each trial, as a worker may join at any time."""
    _require_our_geoml("that joined", used["geoml"])
    if not (changes := versions.differences(used, versions.installed())):
        return outcome
    note = Note(
        "A Dask worker has other versions than this machine ({changes}), so the numbers may differ "
        "from those of a run here.",
        changes=changes,
    )
    return replace(outcome, notes=(*outcome.notes, note))


def _require_our_geoml(worker: str, theirs: str) -> None:
    if theirs != (ours := versions.installed()["geoml"]):
        raise InputError(
            f"on the Dask worker {worker}, geoml is {theirs}, but here it is {ours}. Install the "
            "same version on every machine."
        )

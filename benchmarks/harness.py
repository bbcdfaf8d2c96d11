"""Timing geoml beside its peers, each in a process and an environment of its own."""

import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    detail: str
    at_least: float = -inf
    at_most: float = inf

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def __str__(self) -> str:
        bound = f">= {self.at_least:g}" if self.at_least > -inf else f"<= {self.at_most:g}"
        target = f"{bound:8}{'met' if self.met else 'MISSED'}" if "inf" not in bound else ""
        return f"{self.what:62}{self.value:8.3f}  {target:15}({self.detail})"


def ratio(what: str, top: float, bottom: float, unit: str = " s", **target: float) -> Figure:
    return Figure(what, top / bottom, f"{top:.4g}{unit} / {bottom:.4g}{unit}", **target)


def python_for(module: str) -> Path:
    """Ours, or for `peers.NAME` that of an environment made from peers/NAME.txt on first use."""
    if not module.startswith("peers."):
        return Path(sys.executable)
    name = module.removeprefix("peers.")
    folder, wanted = ROOT / f".venv-peers-{name}", ROOT / "benchmarks" / "peers" / f"{name}.txt"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed = folder / wanted.name
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        print(f"Installing {wanted.name} into {folder.name}", file=sys.stderr)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        execute([python, "-m", "pip", "install", "--requirement", wanted])
        installed.write_bytes(wanted.read_bytes())
    return python


def execute(command: Command) -> str:
    """Run a command with one BLAS thread a process, and return what it printed."""
    done = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | ONE_THREAD | {"PYTHONUTF8": "1", "PYTHONPATH": str(ROOT)},
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def race(entrants: Sequence[str], cases: Sequence[dict], rounds: int = 1) -> list[pd.DataFrame]:
    """For each `module:function`, a row a case: its least CPU `seconds`, and what it returned.

    Entrants take turns, so that a busy spell of the machine falls on all of them.
    """
    results: dict[str, list[dict]] = {entrant: [] for entrant in entrants}
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{index}.npz") for index in range(len(cases))]
        for file, case in zip(files, cases, strict=True):
            np.savez(file, **case)
        for entrant in [*entrants] * rounds:
            module, function = entrant.split(":")
            command = [python_for(module), "-m", "benchmarks.job", module, function, *files]
            printed = execute(command)
            results[entrant] += json.loads(printed.splitlines()[-1])
    return [pd.DataFrame(rows).groupby("case").min() for rows in results.values()]


def wall_seconds(commands: Sequence[Command], rounds: int) -> list[float]:
    """The least time that each whole command took, as they take turns."""
    least = [inf] * len(commands)
    for index, command in [*enumerate(commands)] * rounds:
        start = time.perf_counter()
        execute(command)
        least[index] = min(least[index], time.perf_counter() - start)
    return least

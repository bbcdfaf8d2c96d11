"""Finding the runs that a command names, and ranking their models on each data set and target."""

import glob
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rich.console import Console

from geoml.evaluation.significance import Comparison, compare
from geoml.messages import InputError, Note, listing
from geoml.report.formatting import SYNTHETIC, ranking_metric
from geoml.report.language import speaker
from geoml.report.ranking import Entry, Ranking, best_first, comparison_count
from geoml.report.score_tables import fewer_rows
from geoml.report.target_results import TargetResults, results_by_target, where
from geoml.report.terminal import print_table
from geoml.report.verdict import weighted_by_class
from geoml.store.results import Run
from geoml.store.sweeps import Sweep

EQUAL_BUDGETS = 1.05  # a search may stop up to a population short of its budget


def print_ranking(
    runs: Sequence[Run], console: Console, labels: Mapping[Path, str] | None = None
) -> None:
    for ranking in rank_runs(runs, labels):
        print_table(ranking.table(brief=True), console, speaker())


def rank_runs(runs: Sequence[Run], labels: Mapping[Path, str] | None = None) -> list[Ranking]:
    """One ranking for each data set, target and horizon. `labels` rename some of the runs."""
    names = {**_names(runs), **(labels or {})}
    groups = defaultdict(list)
    for run in runs:
        for results in results_by_target(run):
            groups[_subject(results)].append(results)
    return [ranking for group in groups.values() if (ranking := _rank(group, names))]


def _subject(results: TargetResults) -> tuple[object, ...]:
    """What runs must share to be ranked together."""
    info, data = results.run.info, results.run.info["data"]
    # Two sheets of one workbook have the same checksum, but not the same values.
    values = [
        (c["distinct"], c["min"], c["max"]) for c in data["columns"] if c["name"] == results.target
    ]
    return data["checksum"], data["task"], results.target, *values, info["step"], results.horizon


def _names(runs: Sequence[Run]) -> dict[Path, str]:
    total, seen, names = Counter(run.info["name"] for run in runs), Counter[str](), {}
    for run in runs:
        name = run.info["name"]
        seen[name] += 1
        names[run.path] = name if total[name] == 1 else f"{name} ({seen[name]})"
    return names


def _rank(group: list[TargetResults], names: Mapping[Path, str]) -> Ranking | None:
    metric = ranking_metric(group[0].classes, any(results.balanced for results in group))
    sources = dict(_entries(group, names, metric))
    if not sources:
        return None
    results, data = group[0], group[0].run.info["data"]
    entries = sorted(best_first(sources, metric), key=lambda entry: entry.incomplete)
    comparisons = [_against_first(entry, entries, sources, metric) for entry in entries[1:]]
    remarks = [SYNTHETIC] if data["synthetic"] else []
    remarks += _cautions(entries, comparisons)
    remarks += fewer_rows(entry.name for entry in entries if entry.incomplete)
    remarks += [Note("in {folder}", folder=str(q.run.path)).about(names[q.run.path]) for q in group]
    title = Note("{target} in {data}", target=results.label, data=data["name"])
    if results.horizon is not None:
        title = Note(
            "{target} in {data}, horizon {horizon}", **title.values, horizon=results.horizon
        )
    return Ranking(title, metric, entries, comparisons, remarks, sources[entries[0]].design)


def _entries(
    group: list[TargetResults], names: Mapping[Path, str], metric: str
) -> Iterator[tuple[Entry, TargetResults]]:
    """Every model that has a score. A rival that several runs share is listed once."""
    found = defaultdict(list)
    for results in group:
        for model in results.run.info["models"]:
            ranked = results.scores.get((model["label"], metric))
            if ranked and ranked["count"]:
                own = results.run.path if model["role"] == "main" else None
                same = model["label"], ranked["mean"], str(results.run.info["split"]), own
                found[same].append((results, model))
    for (results, model), *others in found.values():
        in_all = len(others) == len(group) - 1
        yield _entry(results, model, "" if in_all else names[results.run.path], metric), results


def _entry(results: TargetResults, model: dict[str, str], name: str, metric: str) -> Entry:
    label, data = model["label"], results.run.info["data"]
    ranked = results.scores[label, metric]
    trials = where(results.table("trials"), model=label)
    finished = where(trials, status="ok")
    planned, failed = (
        len(own.groupby(["seed", "fold"])) for own in (trials, where(trials, status="failed"))
    )
    facts = {
        "role": model["role"],
        "run": str(results.run.path),
        "data": data["name"],
        "checksum": data["checksum"],
        "synthetic": data["synthetic"],
        "target": results.target,
        "horizon": results.horizon,
        "split": results.run.info["split"]["name"],
        "trials": planned - failed,
        "planned": planned,
        "evaluations": finished["evaluations"].mean() if model["optimizer"] else None,
    }
    scores = {key[1]: row["mean"] for key, row in results.scores.items() if key[0] == label}
    baseline, incomplete = model["role"] == "baseline", label in results.incomplete
    split = str(results.run.info["split"])
    return Entry(label, scores, ranked["sd"], name, facts, baseline, incomplete, split)


def _against_first(
    entry: Entry, entries: list[Entry], sources: dict[Entry, TargetResults], metric: str
) -> Comparison | None:
    """Compare an entry with the first. None if they were not tested on the same rows."""
    first = entries[0]
    ours, theirs = sources[entry], sources[first]
    split = ours.run.info["split"]
    rows = [side.run.info["data"]["rows_used"][side.target] for side in (ours, theirs)]
    # Whether sorting the rows changed the folds shows in the folds themselves.
    if split | {"sort": None} != theirs.run.info["split"] | {"sort": None}:
        return None
    if ours.run.info.get("test_checksum") != theirs.run.info.get("test_checksum"):
        return None
    # Different folds share rows only by chance. A split by time always tests the later rows.
    if split["design"] in ("resampled", "blocks") and not _same_folds(ours, theirs):
        return None
    errors = ours.errors[entry.model], theirs.errors[first.model]
    own, other = map(weighted_by_class, errors) if metric == "recall" else errors
    return compare(
        own,
        other,
        split["design"],
        rows=min(rows),
        classes=ours.classes,
        comparisons=comparison_count(entry, entries),
    )


def _same_folds(ours: TargetResults, theirs: TargetResults) -> bool:
    """Whether the trials that two runs share tested the same rows."""
    shared = ours.folds.keys() & theirs.folds.keys()
    return all(ours.folds[trial] == theirs.folds[trial] for trial in shared)


def _cautions(entries: list[Entry], comparisons: list[Comparison | None]) -> Iterator[Note]:
    apart = [e.name for e, found in zip(entries[1:], comparisons, strict=True) if not found]
    if apart:
        yield Note(
            "Not paired with the first, having other test rows or another split: {models}. "
            "Their places may owe as much to the rows as to the models.",
            models=listing(apart),
        )
    budgets = sorted((e.facts["evaluations"], e.name) for e in entries if e.facts["evaluations"])
    if budgets and budgets[-1][0] > EQUAL_BUDGETS * budgets[0][0]:
        (least, poorest), (most, richest) = budgets[0], budgets[-1]
        yield Note(
            "The searches had unequal budgets: from {least:.0f} evaluations a fit for {poorest} "
            "to {most:.0f} for {richest}.",
            least=least,
            poorest=poorest,
            most=most,
            richest=richest,
        )
    for entry in entries:
        if (count := entry.facts["trials"]) < (planned := entry.facts["planned"]):
            note = Note("scored on {count} of {planned} trials.", count=count, planned=planned)
            yield note.about(entry.name)


def find_runs(patterns: Sequence[str]) -> tuple[list[Run], dict[Path, str], list[Note]]:
    """Return the finished runs, the labels that sweeps give them, and notes on what was skipped."""
    paths: dict[Path, Path] = {}
    labels: dict[Path, str] = {}
    skipped = []
    for pattern in patterns:
        found = _expand(Path(pattern).expanduser())
        if not found:
            skipped.append(Note("Skipped {path}: nothing has that name.", path=pattern))
        for path in found:
            if sweep := Sweep.find(path):
                labels |= sweep.labels
                skipped.append(Note("Skipped {path}: a sweep; its runs are taken.", path=str(path)))
            for folder in sweep.labels if sweep else [path]:
                paths.setdefault(folder.resolve(), folder)
    runs = []
    for path in paths.values():
        if isinstance(opened := _open(path), Run):
            runs.append(opened)
        else:
            skipped.append(opened)
    named = {run.path: labels[run.path.resolve()] for run in runs if run.path.resolve() in labels}
    return runs, named, skipped


def _expand(path: Path) -> list[Path]:
    """Expand * and ?, which Windows shells leave to the program. Brackets are plain characters."""
    if path.is_dir() and not any(path.glob("*.json")) and any(path.glob("*/run.json")):
        return sorted(path.iterdir())  # a folder of runs
    if path.exists():
        return [path]
    return sorted(map(Path, glob.glob(str(path).replace("[", "[[]"))))  # noqa: PTH207


def _open(path: Path) -> Run | Note:
    if not (path / "run.json").is_file():
        return Note("Skipped {path}: not a run folder.", path=str(path))
    try:
        run = Run.open(path, unfinished=True)
    except InputError as error:
        return Note("Skipped: {reason}", reason=str(error))
    if run.info["status"] == "running":
        return Note("Skipped {path}: unfinished. `geoml resume` finishes it.", path=str(path))
    if run.table_if_any("summary").empty:
        return Note("Skipped {path}: it has no scores.", path=str(path))
    return run

"""The next batch of tests for a laboratory, from a list of candidates or from ranges."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geoml.apply.advice.search import split_control
from geoml.apply.assessment import assess
from geoml.apply.limits import limit_of_column, limits_of
from geoml.apply.new_data import Source, as_given, read_given
from geoml.apply.predict import beside_the_input, prediction_columns
from geoml.data.dataset import Layout
from geoml.data.limit import Limit
from geoml.learners.base import class_columns
from geoml.messages import InputError, Note, listing, suggestion
from geoml.models.encoding import Encoder, as_inputs
from geoml.models.table.model import WITHOUT_ROWS
from geoml.reading.names import closest, closest_columns, match_column
from geoml.tracking.saved import SavedModel

Goal = Literal["learn", "highest", "lowest", "limit"]

MOST_TESTS, MOST_CANDIDATES = 100, 20_000
DRAWN = 2000  # candidates, from the ranges of --vary
UNLIKELY = 0.1  # if no candidate has this chance of meeting the limits, the user is told


@dataclass(frozen=True)
class TestRequest:
    """What `geoml suggest` is asked for."""

    count: int
    goal: Goal | None = None  # `limit` where there are limits, and otherwise `learn`
    limits: Sequence[str] = ()
    target: str | None = None  # the one that the goal is about, if the model has several


def suggest(
    saved: SavedModel,
    request: TestRequest,
    source: Source | None,
    vary: Sequence[str],
    **options: str | None,
) -> tuple[pd.DataFrame, list[Note]]:
    """The picked candidates in order, each with its reason and the columns of `predict`."""
    if saved.axis != "cases":
        raise InputError("suggest is for a table of tests. This model follows a site or a drive.")
    if not all(tracker.has_rows for tracker in saved.targets.values()):
        raise InputError(WITHOUT_ROWS)
    if (source is None) == (not vary):
        raise InputError("give either --candidates FILE, or --vary for each input that you set.")
    if not 1 <= request.count <= MOST_TESTS:
        raise InputError(f"--count: found {request.count}. Give 1 to {MOST_TESTS}.")
    limits = limits_of(saved, request.limits)
    request = replace(request, goal=request.goal or ("limit" if limits else "learn"))
    targets = _targets(saved, request, limits)
    given = read_given(
        saved, _random_candidates(saved, vary) if source is None else source, **options
    )
    if len(given.new.frame) > MOST_CANDIDATES:
        raise InputError(f"there may be {MOST_CANDIDATES:,} candidates at most. Give fewer.")
    tests, cells = _tests(saved, targets), given.new.frame[_columns(saved)]
    # A candidate is worth nothing new if it has been tested for every target, or is listed twice.
    repeats = [pd.concat([own[list(cells)], cells]).duplicated()[len(own) :] for own in tests]
    fresh = np.flatnonzero(~np.all(repeats, axis=0) & cells.notna().all(axis=1))
    if not len(fresh):
        raise InputError(
            "every candidate has been tested already, or has a blank input. Give others, or "
            "wider ranges."
        )
    picks, notes = _picks(
        saved, request, limits, dict(zip(targets, tests, strict=True)), cells.iloc[fresh]
    )
    if source is not None and len(fresh) < len(cells):
        left_out = Note(
            "{count} candidates are left out, since they are tested, repeated or lack an input.",
            count=len(cells) - len(fresh),
        )
        notes.append(left_out)
    if len(picks) < request.count:
        notes.append(Note("Only {count} untested candidates are left.", count=len(picks)))
    new = given.new.take(fresh[list(picks)])
    given = as_given(saved, new.frame, new)
    assessments = {name: assess(own, given.rows[name]) for name, own in saved.targets.items()}
    added, told = prediction_columns(saved, given, assessments, limits)
    why = pd.DataFrame({"order": range(1, len(picks) + 1), "reason": map(str, picks.values())})
    listed = [*new.frame, *map(str, new.shown)]
    to_fill_in = [n for n in (*saved.layout.id, *saved.targets) if not closest_columns(n, listed)]
    table = beside_the_input(saved, given, why.reindex(columns=[*to_fill_in, *why]).join(added))
    if isinstance(source, pd.DataFrame) and len(source) == len(cells):
        table.index = source.index[fresh[list(picks)]]
    return table, [*saved.provenance(), *new.notes, *notes, *told]


def unlearned_results(saved: SavedModel, file: Path | None) -> int:
    """How many results stand in a file that the model has not been given."""
    with suppress(InputError):  # it is no table of this model's tests
        return sum(
            int(np.sum(np.isfinite(rows.measured) & ~saved.targets[name].has_learned(rows)))
            for name, rows in (read_given(saved, file).rows if file else {}).items()
        )
    return 0


def _targets(saved: SavedModel, request: TestRequest, limits: dict[str, Limit]) -> list[str]:
    """The targets that the goal is about, and then any others that have limits."""
    if request.goal not in get_args(Goal):
        raise InputError(f"--goal: {suggestion(str(request.goal), get_args(Goal))}")
    if request.goal == "limit" and not limits:
        raise InputError("--goal limit needs a --limit, as in --limit 1000: for at least 1000.")
    if request.goal == "learn" and limits:
        raise InputError("--goal learn takes no --limit. Leave out one of the two.")
    named = [match_column(request.target, saved.targets)] if request.target else [*saved.targets]
    if request.goal in ("learn", "limit"):
        return [*limits] or named
    free = [name for name in named if name not in limits] or named
    if len(free) > 1:
        raise InputError(f"say with --target which of {listing(free)} is to be {request.goal}.")
    if saved.targets[free[0]].model.classes and not saved.ordered:
        raise InputError(
            f"--goal {request.goal} needs classes in order: list them in dataset.classes."
        )
    return list(dict.fromkeys([*free, *limits]))


def _columns(saved: SavedModel) -> list[str]:
    """The columns that tell one test from another."""
    return [*filter(None, [saved.point]), *saved.inputs]


def _tests(saved: SavedModel, targets: Sequence[str]) -> list[pd.DataFrame]:
    """For each target, the rows in which it was measured, indexed by their results."""
    known = (saved.targets[name].known for name in targets)
    return [own.frame.set_axis(own.measured)[np.isfinite(own.measured)] for own in known]


def _picks(
    saved: SavedModel,
    request: TestRequest,
    limits: dict[str, Limit],
    tests: dict[str, pd.DataFrame],
    cells: pd.DataFrame,
) -> tuple[dict[int, Note], list[Note]]:
    """Choose the tests. Return each one's position in `cells` with its reason, and any warning."""
    from geoml.models.table.next_tests import Belief, most_informative, most_promising

    count, beliefs = min(request.count, len(cells)), {}
    for name, own in tests.items():
        inputs = as_inputs(pd.concat([own[list(cells)], cells]))
        X, candidates = np.split(Encoder.fit(inputs)(inputs), [len(own)])
        y, classes = own.index.to_numpy(), saved.targets[name].model.classes
        Y = class_columns(y, len(classes)) if classes and not saved.ordered else y[:, None]
        beliefs[name] = Belief.of(X, Y, candidates)
    if request.goal == "learn":
        return {
            pick: Note(
                "Teaches the most: it removes about {share:.1%} of the variance that is left "
                "among the candidates",
                share=share,
            )
            for pick, share in most_informative([*beliefs.values()], count).items()
        }, []
    within = [beliefs[name].chance_within(own.low, own.high) for name, own in limits.items()]
    promise, notes = np.prod([np.ones(len(cells)), *within], axis=0), []
    if promise.max() < UNLIKELY:
        notes.append(Note("No candidate is likely to meet the limits. Try other inputs."))
    reasons = [Note("Among the likeliest to meet the limits, and unlike the tests above it")]
    reasons *= len(cells)
    if request.goal != "limit":
        name, sign = next(iter(tests)), 1 if request.goal == "highest" else -1
        best = _best_result(saved, name, limits, sign)
        promise = promise * beliefs[name].improvement(best, sign)
        classes = saved.targets[name].model.classes
        edge = best - sign / 2 if classes else best  # a class reaches half-way to the next
        reasons = [
            Note(
                "Promises the most gain. Its chance to match or beat {best}, the best so far: "
                "{chance:.0%}",
                chance=min(chance, 0.99),  # so few tests make nothing certain
                best=classes[int(best)] if classes else f"{best:g}",
            )
            for chance in beliefs[name].chance_within(*sorted([edge, sign * np.inf]))
        ]
    picks = most_promising([*beliefs.values()], promise, count)
    return {pick: reasons[pick] for pick in picks}, notes


def _best_result(saved: SavedModel, target: str, limits: dict[str, Limit], sign: int) -> float:
    """A target's best result in a test that met every limit, or its worst one if none did."""
    by_case = {name: own.ledger.readings.set_index("case") for name, own in saved.targets.items()}
    results = pd.DataFrame({name: own["measured"] for name, own in by_case.items()})
    met = results.dropna(subset=target)
    for name, limit in limits.items():
        met = met[met[name].between(limit.low, limit.high)]
    return sign * np.max(sign * met[target].to_numpy(), initial=(sign * results[target]).min())


def _random_candidates(saved: SavedModel, vary: Sequence[str]) -> pd.DataFrame:
    """Random candidates. The inputs that are not varied are copied together from some test."""
    rng, columns = np.random.default_rng(0), _columns(saved)
    tests = pd.concat(_tests(saved, [*saved.targets]))[[*filter(None, [saved.time]), *columns]]
    varied: dict[str, NDArray[Any]] = {}
    for name, text in (split_control(each, columns) for each in vary):
        if name in varied:
            raise InputError(f"--vary: '{name}' is named twice.")
        try:
            varied[name] = _levels(name, text, tests[name].dropna(), saved.layout)
        except InputError as error:
            raise InputError(f"--vary {name}={text}: {error}") from None
    frame = tests.sample(DRAWN, replace=True, random_state=rng)
    for name, levels in varied.items():
        if levels.dtype == object:  # a soil brings its own properties, so its tests are copied
            frame = frame[frame[name].isin(levels)]
        else:
            frame = frame.assign(**{name: rng.choice(levels, len(frame))})
    if frame.empty:
        raise InputError("--vary: no test has those categories together. Use --candidates.")
    for name in frame.columns.intersection(saved.layout.per_cents):
        frame[name] = frame[name].map(lambda share: f"{100 * share:g}%", na_action="ignore")
    return frame.reset_index(drop=True)


def _levels(name: str, text: str | None, tested: pd.Series, layout: Layout) -> NDArray[Any]:
    """The values that an input may take: those listed, or round steps over a range."""
    listed = [each.strip() for each in re.split("[,、]", normalize("NFKC", text or ""))]
    if tested.dtype != float:
        known = list(tested.unique())
        if unknown := [each for each in listed if text and len(closest(each, known)) != 1]:
            raise InputError(f"no test has '{unknown[0]}'. {suggestion(unknown[0], known)}")
        return np.array([closest(each, known)[0] for each in listed] if text else known, object)
    if text and not re.search("[:~]|to|至", normalize("NFKC", text)):
        return np.array([limit_of_column(f"{each}:", name, layout).low for each in listed])
    allowed = limit_of_column(text, name, layout) if text else Limit("", -np.inf, np.inf)
    # An open end is that of the tests so far.
    low = allowed.low if np.isfinite(allowed.low) else min(tested.min(), allowed.high)
    high = allowed.high if np.isfinite(allowed.high) else max(tested.max(), low)
    if not low < high:
        return np.array([low])
    decimals = 1 - int(np.floor(np.log10(high - low)))
    # Whole numbers stay whole: they may be days, counts or a switch.
    decimals = min(decimals, 0) if (np.r_[tested, low, high] % 1 == 0).all() else decimals
    return np.unique(
        np.r_[low, np.linspace(low, high, 21)[1:-1].round(decimals), high].clip(low, high)
    )

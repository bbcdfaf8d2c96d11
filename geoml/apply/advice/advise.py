"""`geoml advise`: for each new row, the settings that meet every limit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geoml.apply.advice.controls import read_controls
from geoml.apply.advice.effects import Effect, effects_of
from geoml.apply.advice.search import best_settings, working_range
from geoml.apply.advice.support import Support
from geoml.apply.advice.trier import Trier
from geoml.apply.assessment import assess
from geoml.apply.given import Source, read_given
from geoml.apply.limits import limits_of
from geoml.apply.predict import ADVICE_ENDINGS, beside_the_input, prediction_columns
from geoml.data.limit import Limit
from geoml.data.rows import Rows
from geoml.evaluation.intervals import rows_needed
from geoml.messages import InputError, Note, listing
from geoml.models.base import Model
from geoml.models.saved import SavedModel
from geoml.reading.names import match_column

MOST_ROWS = 2000  # each costs about a thousand predictions
STRETCHES = (0.75, 1.0)  # shares of the allowed risk, tried in turn where no setting is clear

NO_EXPERIMENT = Note(
    "Site records are not experiments. Crews raise the pressure in bad ground, so the data can say "
    "that pressure causes settlement. Follow this advice only if the directions above are those "
    "that physics gives; if not, state the direction under `monotone` and run the config again."
)
BELOW_ZERO = Note("Its values are mostly negative, so a rise means less of it, and a fall more.")


@dataclass(frozen=True)
class Request:
    """The options of `geoml advise`, as they were typed."""

    vary: Sequence[str]
    limits: Sequence[str]
    confidence: float = 0.9
    minimise: str | None = None


def advise(
    saved: SavedModel, source: Source, request: Request, **options: str | None
) -> tuple[pd.DataFrame, list[Note]]:
    """The new rows as they were typed, the advice, and the predictions at the advised setting."""
    limits = _checked_limits(saved, request)
    models = {name: saved.targets[name] for name in limits}
    training = _training_inputs(next(iter(models.values())))
    controls = read_controls(request.vary, training, saved.layout)
    names = [control.name for control in controls]
    least = request.minimise and _minimised(request.minimise, names)
    given = read_given(saved, source, names, **options)
    frame = next(iter(given.rows.values())).frame
    if len(frame) > MOST_ROWS:
        raise InputError(f"advice takes {MOST_ROWS:,} rows at most. Split the file.")

    effects = {name: effects_of(names, model, training) for name, model in models.items()}
    shown = {effect.name for own in effects.values() for effect in own if effect.shown}
    # An input without effect stays where it is, or takes its usual value if it is blank.
    held = {
        c.name: frame[c.name].fillna(c.usual).to_numpy() for c in controls if c.name not in shown
    }
    found = pd.DataFrame({f"{name}_advised": values for name, values in held.items()})
    if varied := [control for control in controls if control.name in shown]:
        rows = {name: given.rows[name].with_values(held) for name in models}
        support = Support(training, [control.name for control in varied])
        unstretched = np.full(len(frame), np.nan)
        trier = Trier(models, rows, limits, varied, support, request.confidence, unstretched)
        found = pd.concat([found, _searched(trier, frame, least)], axis=1)
    else:
        reason = Note("the data shows no effect of {inputs}", inputs=listing(names))
        found = found.assign(none=True, reason=str(reason))
    advice = _advice(found.set_axis(frame.index), frame[names])

    assessments = {
        name: assess(model, _as_advised(given.rows[name], advice, names))
        for name, model in saved.targets.items()
    }
    table = beside_the_input(saved, given, advice.join(prediction_columns(assessments, limits)[0]))
    counts = Note(
        "Of {rows} rows, {keep} can keep their settings, {change} should change them, and {none} "
        "have no advice.",
        rows=len(advice),
        **{word: int(advice["advice"].eq(word).sum()) for word in ("keep", "change", "none")},
    )
    directions = [
        note.about(name) for name, own in effects.items() for note in _directions(own, models[name])
    ]
    return table, [*saved.provenance(), *given.new.notes, counts, *directions, NO_EXPERIMENT]


def _directions(effects: list[Effect], model: Model) -> list[Note]:
    assert model.held_out is not None
    is_negative = model.held_out["measured"].median() < 0
    return [effect.note() for effect in effects] + [BELOW_ZERO] * bool(is_negative)


def _searched(trier: Trier, frame: pd.DataFrame, least: str | None) -> pd.DataFrame:
    """The best setting and its range for each varied input, or else the `reason` for `none`."""
    names = [control.name for control in trier.controls]
    lowest = names.index(least) if least in names else None
    current = frame[names].to_numpy(float)
    reasons, ruled_out = trier.obstacles()
    best = np.full(current.shape, np.nan)
    for share in (np.nan, *STRETCHES):
        if (lacking := np.isnan(best[:, 0]) & ~ruled_out).any():
            trier = replace(trier, stretched=np.where(lacking, share, trier.stretched))
            best[lacking] = best_settings(trier.works, trier.controls, current, lacking, lowest)
    none = np.isnan(best[:, 0])
    # Else a change from a setting that `predict` calls clear would look like a whim.
    unlike = np.isfinite(current.sum(axis=1))
    unlike &= ~trier.is_like_training(np.arange(len(current)), current)
    why = np.where(unlike, str(Note("the current setting is unlike those in the data")), "")
    only_just = Note("no setting is clear of the limit, but this one just reaches the confidence")
    why = np.where(np.isfinite(trier.stretched), str(only_just), why)
    found = pd.DataFrame({"none": none, "reason": np.where(none, list(map(str, reasons)), why)})
    for j, (name, control) in enumerate(zip(names, trier.controls, strict=True)):
        found[f"{name}_advised"] = best[:, j]
        found[f"{name}_from"], found[f"{name}_to"] = working_range(trier.works, control, j, best)
    return found


def _advice(found: pd.DataFrame, current: pd.DataFrame) -> pd.DataFrame:
    columns = [f"{name}_{end}" for name in current for end in ADVICE_ENDINGS]
    table, none = found.reindex(columns=["advice", "reason", *columns]), found["none"]
    table.loc[none, columns] = np.nan
    keep = (table[columns[::3]].to_numpy() == current.to_numpy()).all(axis=1)
    return table.assign(advice=np.select([none, keep], ["none", "keep"], "change"))


def _as_advised(rows: Rows, advice: pd.DataFrame, names: list[str]) -> Rows:
    """A row without advice stays as it is. A measurement says nothing of another setting."""
    values = {n: advice[f"{n}_advised"].fillna(rows.frame[n]).to_numpy() for n in names}
    measured = np.where(advice["advice"] == "change", np.nan, rows.measured)
    return replace(rows, measured=measured).with_values(values)


def _checked_limits(saved: SavedModel, request: Request) -> dict[str, Limit]:
    if saved.forecasts:
        raise InputError("this is a model of a series, which has no settings to advise on.")
    if not request.limits:
        raise InputError("--limit: say what the target must stay within, as in --limit 30.")
    if not 0.5 <= request.confidence < 1:
        raise InputError(
            f"--confidence: found {request.confidence:g}. Give 0.5 to 0.99, as a share."
        )
    limits = limits_of(saved, request.limits)
    for name in limits:
        model, needed = saved.targets[name], rows_needed(request.confidence)
        if model.uses_neighbours:
            raise InputError(
                "this model averages each input over several rings, so it cannot advise on one. "
                "Run its config without `features: window`."
            )
        if model.held_out is None or len(model.held_out) < needed:
            raise InputError(
                f"a confidence of {request.confidence:g} needs intervals from {needed} held-out "
                f"errors of '{name}'. Run its config with `interval` on, or with more rows."
            )
    return limits


def _minimised(typed: str, varied: list[str]) -> str:
    try:
        return match_column(typed, varied)
    except InputError:
        raise InputError(f"--minimise: '{typed}' must also be named by --vary.") from None


def _training_inputs(model: Model) -> pd.DataFrame:
    known = model.known()
    if known is None:
        raise InputError(
            "this model was saved by an earlier geoml, without the training rows that advice must "
            "stay among. Run its config again, and use the new run."
        )
    return known.frame.loc[np.isfinite(known.measured), list(model.inputs())]

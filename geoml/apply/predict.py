"""A saved model of a table, applied to new rows."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from geoml.apply.abnormal import abnormal_columns
from geoml.apply.assessment import Assessment, assess, marked_names
from geoml.apply.broken_band import band_is_broken
from geoml.apply.judge import BAND_BROKEN, chance_beyond_any, doubts_of_drives, judge, track_record
from geoml.apply.latest_ring import latest_rings
from geoml.apply.limits import limits_of
from geoml.apply.new_data import NewData, Source, read_given, registered
from geoml.apply.status.triggers import with_triggers
from geoml.arrays import Mask
from geoml.data.limit import Limit
from geoml.evaluation.bands import rows_needed, too_few_errors
from geoml.evaluation.probabilities import ClassCalibration
from geoml.features.rockburst import contradicted_ratios, contradiction_notes
from geoml.messages import InputError, Note, listing
from geoml.models.base import Doubt
from geoml.models.table.model import class_labels
from geoml.tracking.pairs import doubted_pairs
from geoml.tracking.saved import SavedModel
from geoml.tracking.shapley import shapley_values

MOST_EXPLAINED = 5000  # rows; each costs some thousands of predictions
FLAGS = ("outside_range", "filled_inputs", "p_beyond_any_limit")
# What `predict` may add after a target's name. In a file that it is given, these are stale.
ENDINGS = (
    *("predicted", "lower", "upper", "sd", "possible", "most_severe", "abnormal", "one_sided"),
    *("beyond_limit", "p_beyond_limit", "limit_reason", "design_reason", "base"),
)
ADVICE_ENDINGS = ("advised", "from", "to")  # what `advise` adds after a varied input's name


def predict(
    run: Path,
    saved: SavedModel,
    source: Source,
    limits: Sequence[str] = (),
    explain: bool = False,
    shares: Sequence[str] = (),
    **options: str | None,
) -> tuple[pd.DataFrame, list[Note]]:
    """The new rows as they were typed, followed by predictions, intervals and flags."""
    if saved.needs_only_times:
        raise InputError("this is a model of a series. Use `geoml forecast` with it.")
    quantiles = [_share(text) for text in shares]
    if quantiles and all(tracker.model.classes for tracker in saved.targets.values()):
        raise InputError("--quantile is for numbers, and this model predicts classes.")
    saved = registered(run, with_triggers(run, saved) if limits else saved)
    parsed, given = limits_of(saved, limits), read_given(saved, source, **options)
    if explain and len(given.new.frame) > MOST_EXPLAINED:
        raise InputError(f"--explain takes {MOST_EXPLAINED:,} rows at most. Split the file.")
    trackers = saved.with_instruments(given.instruments).targets
    assessments = {n: assess(trackers[n], rows) for n, rows in given.rows.items() if len(rows)}
    added, notes = prediction_columns(saved, given, assessments, parsed)
    for name, assessment in assessments.items():
        if quantiles and not assessment.tracker.model.classes:
            columns, told = _design_columns(assessment, quantiles)
            added = added.join(columns.add_prefix(f"{name}_"))
            notes += [note.about(name) for note in told]
        if explain:
            added = added.join(_shapley_columns(assessment).add_prefix(f"{name}_"))
    notes += contradiction_notes(given.new.shown, given.new.name_rows)
    return beside_the_input(saved, given, added), [*saved.provenance(), *given.new.notes, *notes]


def prediction_columns(
    saved: SavedModel, given: NewData, assessments: dict[str, Assessment], limits: dict[str, Limit]
) -> tuple[pd.DataFrame, list[Note]]:
    """The columns and notes that `predict` adds for every target, indexed like the given rows."""
    parts, notes, doubted = [], [], []
    latest = latest_rings(saved) if limits else {}
    for name, assessment in assessments.items():
        own = _class_columns if assessment.tracker.model.classes else _number_columns
        columns, told = own(assessment)
        told += _why_not_predicted(assessment)
        if name in limits:
            doubts = doubts_of_file(saved, given, name)
            if name in latest:
                doubts.append(latest[name].doubt(assessment, limits[name]))
            judgement = judge(assessment, limits[name], doubts=doubts)
            doubted.append(judgement.doubted)
            columns = columns.join(judgement.columns())
            told += [
                judgement.summary(),
                track_record(limits[name], assessment.tracker.ledger.checks),
            ]
        parts.append(columns.set_axis(assessment.rows.frame.index).add_prefix(f"{name}_"))
        notes += [note.about(name) for note in told]
    flags, told = _flags(list(assessments.values()))
    if len(limits) > 1 and len(saved.targets) == len(saved.instruments):
        chances = chance_beyond_any(assessments, limits)
        flags.insert(0, "p_beyond_any_limit", np.where(np.any(doubted, axis=0), np.nan, chances))
    return pd.concat([*parts, flags], axis=1), notes + told


def doubts_of_file(saved: SavedModel, given: NewData, target: str) -> list[Doubt]:
    """What the given cells have against a target's rows. Rings are screened as by `update`."""
    rows, doubts = given.rows[target], []
    if saved.axis == "position" and target in given.new.frame:
        tracker, read = saved.targets[target], given.measurements(saved, target)
        read = read.take(np.isfinite(np.asarray(read.places)))
        ledger = tracker.entered(read, given.origins(read), update=1).ledger
        doubts = doubts_of_drives(tracker, ledger, rows)
    doubts += [(why, rows.points == pair) for pair, why in doubted_pairs(saved, target).items()]
    contradicted = contradicted_ratios(given.new.shown)
    return doubts + [(why, marks[rows.frame.index]) for why, marks in contradicted]


def beside_the_input(saved: SavedModel, given: NewData, added: pd.DataFrame) -> pd.DataFrame:
    """Put the `added` columns after the user's own, and drop those of an earlier output."""
    shown, stale = given.new.shown.reset_index(drop=True), [*FLAGS]
    for name, tracker in saved.targets.items():
        model = tracker.model
        own = [*(f"p_{c}" for c in model.classes), *(f"from_{i}" for i in model.inputs())]
        stale += [f"{name}_{end}" for end in (*ENDINGS, *own)]
        stale += list(shown.filter(regex=rf"^{re.escape(name)}_q0\.\d+$"))
        for varied in (each for each in model.inputs() if f"{each}_advised" in shown):
            stale += ["advice", "reason", *(f"{varied}_{end}" for end in ADVICE_ENDINGS)]
    shown = shown.loc[:, ~shown.columns.isin(stale)]
    shown = shown.rename(columns={name: f"{name}_given" for name in added})
    return pd.concat([shown, added.sort_index()], axis=1)


def _share(text: str) -> float:
    number, sign, rest = normalize("NFKC", text).strip().partition("%")
    with suppress(ValueError):
        if 0 < (share := round(float(number) / (100 if sign else 1), 12)) < 1 and not rest:
            return share
    raise InputError(f"--quantile: found {text}. Give a share, such as 0.05 or 5%.")


def _why_not_predicted(assessment: Assessment) -> list[Note]:
    lacking = assessment.predictions["predicted"].isna().to_numpy()
    return [
        Note("{count} rows have no prediction: {reason}.", count=count, reason=str(reason))
        for reason, marks in assessment.tracker.model.doubts(assessment.rows)
        if (count := int(np.sum(marks & lacking)))
    ]


def _number_columns(assessment: Assessment) -> tuple[pd.DataFrame, list[Note]]:
    tracker, predictions = assessment.tracker, assessment.predictions
    columns, notes = predictions.filter(["predicted", "lower", "upper", "sd"]), tracker.cautions()
    if tracker.level and (columns["upper"].isna() & columns["predicted"].notna()).any():
        notes.append(too_few_errors(tracker.level))
    if count := int(assessment.undefined().sum()):
        notes.append(
            Note(
                "{count} rows have no prediction, since the model is undefined for their inputs, "
                "as a formula is where it divides by 0 or takes the logarithm of 0 or less.",
                count=count,
            )
        )
    if predictions["measured"].isna().all():
        return columns, notes
    learned = tracker.has_learned(assessment.rows)
    if learned.any():
        notes.append(
            Note(
                "{count} rows are training rows: the model has learned their measurements, so "
                "they are no check of it.",
                count=int(learned.sum()),
            )
        )
    alarms, told = abnormal_columns(
        tracker, predictions.assign(measured=predictions["measured"].mask(learned))
    )
    return columns.join(alarms), notes + told


def _class_columns(assessment: Assessment) -> tuple[pd.DataFrame, list[Note]]:
    tracker, predictions = assessment.tracker, assessment.predictions
    columns, model = predictions.filter(regex="^p_"), tracker.model
    columns.insert(0, "predicted", class_labels(predictions["predicted"].to_numpy(), model.classes))
    if isinstance(tracker.band, ClassCalibration) and tracker.level:
        every = pd.concat([predictions, assessment.tried])
        possible = pd.DataFrame(tracker.band.possible(every, tracker.level), every.index)
        marks = possible.groupby(level=0).any().to_numpy().T
        columns["possible"] = marked_names(
            dict(zip(model.classes, marks, strict=True)), len(columns)
        )
        if tracker.band.ordered:
            columns["most_severe"] = class_labels(predictions["upper"].to_numpy(), model.classes)
    return columns, tracker.cautions()


def _design_columns(
    assessment: Assessment, shares: Sequence[float]
) -> tuple[pd.DataFrame, list[Note]]:
    """Design values: the quantiles of a new result. Each is one end of a prediction interval.

    Nobody should design on a value that the tests cannot support, so that is blank, with a reason.
    """
    tracker, predictions, columns = assessment.tracker, assessment.predictions, {}
    broken = band_is_broken(tracker, assessment.rows, predictions.assign(measured=np.nan))
    doubts = [*assessment.doubts(), *assessment.blank_doubts(), (BAND_BROKEN, broken)]
    is_doubted = np.any([marks for _, marks in doubts], axis=0)
    for share in shares:
        side = max(share, 1 - share)
        ends, wider = (
            replace(tracker, level=p).with_intervals(predictions) for p in (2 * side - 1, side)
        )
        values = ends["lower" if share < 0.5 else "upper" if share > 0.5 else "predicted"]
        # One end of an interval takes as many errors as a whole interval of that side's level.
        too_few = wider["upper"].isna().to_numpy()
        columns[f"q{np.format_float_positional(share)}"] = values.mask(is_doubted | too_few)
        why = Note(
            "there are too few tests for the {share:g} quantile, which needs {needed}",
            share=share,
            needed=rows_needed(side),
        )
        doubts.insert(0, (why, too_few & predictions["predicted"].notna() & bool(tracker.level)))
    reasons = pd.Series("", predictions.index)
    for reason, marks in reversed(doubts):
        reasons[marks] = str(reason)
    notes = [
        Note("{count} rows have no design value: {reason}.", count=int(count), reason=str(reason))
        for reason, count in reasons[reasons != ""].value_counts().items()
    ]
    table = pd.DataFrame(columns).assign(design_reason=reasons)
    return table.set_axis(assessment.rows.frame.index), notes


def _shapley_columns(assessment: Assessment) -> pd.DataFrame:
    found = shapley_values(assessment.tracker, assessment.rows)
    columns = found.values.add_prefix("from_")
    columns.insert(0, "base", found.base)
    columns.loc[assessment.predictions["predicted"].isna()] = np.nan
    return columns.set_axis(assessment.rows.frame.index)


def _flags(assessments: list[Assessment]) -> tuple[pd.DataFrame, list[Note]]:
    """For each row, the inputs beyond the training range, and those that had to be filled."""
    # On a site of several kinds, each target has only its own rows.
    index = pd.Index(np.concatenate([each.rows.frame.index for each in assessments])).unique()

    def spread(own: Assessment, marks: Mapping[str, Mask]) -> dict[str, Mask]:
        return {name: index.isin(own.rows.frame.index[mask]) for name, mask in marks.items()}

    outside = _of_any([spread(each, each.outside) for each in assessments])
    blank = _of_any([spread(each, each.blank) for each in assessments])
    flags, notes = pd.DataFrame({"outside_range": marked_names(outside, len(index))}, index), []
    if outside:
        notes.append(
            Note(
                "{count} rows have inputs beyond the training range, or of an unseen category "
                "({inputs}). Trust neither their predictions nor their intervals.",
                count=int((flags["outside_range"] != "").sum()),
                inputs=listing(outside),
            )
        )
    if blank:
        flags["filled_inputs"] = marked_names(blank, len(index))
        notes.append(
            Note(
                "{count} input cells are blank. Their rows get wider intervals, and are never "
                "called clear. A row without any input has no prediction.",
                count=int(np.sum(list(blank.values()))),
            )
        )
    return flags, notes


def _of_any(marks: list[dict[str, Mask]]) -> dict[str, Mask]:
    """Join the targets' marks by input, leaving out the inputs that no target marks."""
    names = dict.fromkeys(name for own in marks for name, marked in own.items() if marked.any())
    return {name: np.any([own[name] for own in marks if name in own], axis=0) for name in names}

"""A run's final model written out, so that a reader can work out a prediction by hand."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar

import numpy as np

from geoml.apply.assessment import spread_out
from geoml.arrays import Floats
from geoml.data.dataset import Layout
from geoml.messages import InputError, Note
from geoml.models.base import Model, RowFunction
from geoml.models.encoding import CategoryColumn, Encoder
from geoml.predictors import Activation, Affine, Chain, Columns, Predictor, Rescale
from geoml.report.formatting import Table, Text, joined
from geoml.report.formulas import Step, Vector, Writer, count_steps, flattened
from geoml.report.labels import Labels
from geoml.saveable import Saveable
from geoml.store.model import trained_model
from geoml.store.results import Run

MOST_STEPS = 16  # nobody works through more by hand
# Numbers get the fewest digits that move no prediction by more than this share of the largest.
FEWEST_DIGITS, MOST_DIGITS, TOLERANCE = 6, 17, 1e-5


@dataclass(frozen=True)
class Equation:
    title: Text
    symbols: Table  # what x1, x2, ... stand for
    direct: str  # a linear model as one line, in the inputs' own units; else empty
    steps: list[Step]
    remarks: list[Note]

    @property
    def numbers(self) -> int:
        return sum(len(step.rows) * len(step.header) for step in self.steps)

    @property
    def holds_training_rows(self) -> bool:
        return any(step.holds_training_rows for step in self.steps)


def equations(run: Run, labels: Labels) -> list[Equation]:
    """One for each target and point whose model can be written out."""
    try:
        saved = trained_model(run)
    except InputError:  # a report is written even if the model or its plug-in is missing
        return []
    found = []
    for target, tracker in saved.targets.items():
        model = tracker.model
        for point, function in model.row_functions().items():
            if count_steps(function.predictor) <= MOST_STEPS:
                found.append(_equation(model, function, target, point, saved.layout, labels))
    return found


def _equation(
    model: Model, function: RowFunction, target: str, point: str, layout: Layout, labels: Labels
) -> Equation:
    label = labels.column(target)
    encoder, predictor = function.encoder, function.predictor
    x = Vector("x", range(1, len(encoder.names) + 1))
    writer = Writer(_digits_needed(predictor, encoder))
    y = writer.write(predictor, x, "y")
    example = np.array([[float(f"{value:.6g}") for value in _typical(encoder)]])
    symbols: list[list[Text]] = [
        [symbol, name, f"{value:.6g}"]
        for symbol, name, value in zip(
            x.names(), _input_names(encoder, labels), example[0], strict=True
        )
    ]
    with np.errstate(all="ignore"):
        results = predictor(example)[0]
    outputs = [*map(labels.name, model.classes)] or [label]
    symbols += [
        [symbol, name, f"{value:.5g}"]
        for symbol, name, value in zip(y.names(), outputs, results, strict=True)
    ]
    header: list[Text] = [Note("Symbol"), Note("Stands for"), Note("Example")]
    remarks = [*function.remarks, *_remarks(model, encoder, labels)]
    if per_cents := [name for name in (*model.inputs(), target) if name in layout.per_cents]:
        remarks.append(
            Note(
                "Per cents count as fractions, so 14.1% is 0.141: {columns}.",
                columns=joined(map(labels.name, per_cents)),
            )
        )
    return Equation(
        joined([label, point]) if point else label,
        Table(Note("Symbols, and an example to check against"), header, symbols, names=2),
        _direct(predictor, encoder, x),
        writer.steps,
        remarks,
    )


def _input_names(encoder: Encoder, labels: Labels) -> list[Text]:
    """What each x stands for: a column of numbers, or one category of a column."""
    names: list[Text] = []
    for name, column in encoder.columns.items():
        if isinstance(column, CategoryColumn):
            names += [
                Note("{column}={category}", column=labels.name(name), category=labels.name(own))
                for own in column.categories
            ]
        else:
            names.append(labels.column(name))
    return names


def _remarks(model: Model, encoder: Encoder, labels: Labels) -> list[Note]:
    remarks = []
    labelled = [name for name, own in encoder.columns.items() if isinstance(own, CategoryColumn)]
    if labelled:
        remarks.append(
            Note(
                "For {columns}, the x of the row's own category is 1, and the others are 0.",
                columns=joined(map(labels.name, labelled)),
            )
        )
    if model.classes:
        remarks.append(Note("The predicted class is the one with the largest y."))
    if math.isfinite(model.possible[0]):
        remarks.append(Note("A y below 0 is taken as 0, since no measurement was negative."))
    if math.isfinite(model.possible[1]):
        remarks.append(Note("A y above 0 is taken as 0, since no measurement was positive."))
    return remarks


def _typical(encoder: Encoder) -> Floats:
    cells = {
        name: np.array(column.categories[:1] or [""], object)
        if isinstance(column, CategoryColumn)
        else np.array([column.median])
        for name, column in encoder.columns.items()
    }
    return encoder(cells)[0]


def _direct(predictor: Predictor, encoder: Encoder, x: Vector) -> str:
    """The model as one line, if all its steps are linear apart from a final exp."""
    parts = list(flattened(predictor))
    logged = isinstance(parts[-1], Activation) and parts[-1].kind == "exp"
    weights, offset = np.eye(len(x.numbers)), np.zeros((1, len(x.numbers)))
    for part in parts[: len(parts) - logged]:
        match part:
            case Affine() | Columns() | Rescale():
                weights, offset = _without_constants(part)(weights), part(offset)
            case _:
                return ""
    if weights.shape[1] > 1:
        return ""
    line = Affine(weights, offset[0])
    writer = Writer(_digits_needed(Chain((line, *parts[len(parts) - logged :])), encoder))
    terms = zip(weights[:, 0], (x.at(str(j)) for j in x.numbers), strict=True)
    return f"{'ln y' if logged else 'y'} = {writer.total([(offset[0, 0], ''), *terms])}"


def _without_constants(part: Affine | Columns | Rescale) -> Predictor:
    match part:
        case Affine():
            return Affine(part.weights)
        case Rescale():
            return Rescale(factor=part.factor)
    return part


def _digits_needed(predictor: Predictor, encoder: Encoder) -> int:
    """The fewest digits that keep the predictions. Large weights that cancel need many."""
    shares = zip(encoder.columns.items(), spread_out(len(encoder.columns)).T, strict=True)
    X = encoder({name: column.at(own) for (name, column), own in shares})
    with np.errstate(all="ignore"):
        exact = predictor(X)
        # Inputs that go together, as the powers of a depth do, give wild values when shuffled.
        largest = min(np.abs(each).max() for each in (exact, predictor(np.sort(X, axis=0))))
        for digits in range(FEWEST_DIGITS, MOST_DIGITS):
            errors = np.abs(_rounded(predictor, digits)(X) - exact)
            if errors.max() <= TOLERANCE * largest:
                return digits
    return MOST_DIGITS


def _rounded(item: Any, digits: int) -> Any:
    match item:
        case Saveable():
            names = (each.name for each in fields(item))  # type: ignore[arg-type]
            return replace(item, **{n: _rounded(getattr(item, n), digits) for n in names})  # type: ignore[type-var]
        case tuple():
            return tuple(_rounded(each, digits) for each in item)
        case float() | np.ndarray() if np.asarray(item).dtype.kind == "f":
            scale = 10.0 ** (digits - 1 - np.floor(np.log10(np.abs(item) + 1e-200)))
            return np.round(item * scale) / scale
    return item


MOST_SHOWN, MOST_FOLDED_NUMBERS = 3, 2000  # equations and coefficients in the report itself


@dataclass(frozen=True)
class EquationSection:
    """The report's section on the equation."""

    equations: list[Equation]

    words: ClassVar[dict[str, Note]] = {
        "heading": Note("Equation"),
        "final": Note("This is the final model, fitted on all rows, before any update."),
        "direct": Note("In the inputs' own units:"),
        "steps": Note("Step by step, with the scaling:"),
        "coefficients": Note("Symbols and coefficients"),
    }

    @property
    def shown(self) -> list[Equation]:
        return self.equations[:MOST_SHOWN]

    @property
    def elsewhere(self) -> Note | None:
        """Say where the tables are, if they are too long or too private for the report itself."""
        if any(equation.holds_training_rows for equation in self.equations):
            return Note(
                "The coefficients include values of the training rows, so they are kept out of "
                "this page. They are in equation.html, in the run's folder."
            )
        numbers = sum(equation.numbers for equation in self.equations)
        if numbers > MOST_FOLDED_NUMBERS or len(self.equations) > MOST_SHOWN:
            return Note("All equations and coefficients are in equation.html, in the run's folder.")
        return None

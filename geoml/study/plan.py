"""Planning a run: its data, models and trials. A faulty config is refused before any training."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from geoml import registry
from geoml.config.schema import Config
from geoml.data.dataset import Dataset
from geoml.data.load import with_catalog
from geoml.data.profile import input_warnings
from geoml.data.sample import FEWEST_ROWS, Sample
from geoml.data.site import of_target
from geoml.evaluation.partition import shuffled_ranks
from geoml.evaluation.splits import BlockSplit
from geoml.evaluation.splits.base import Fold, Split, joined
from geoml.features.base import Features
from geoml.features.hst import Hst
from geoml.features.lags import Lags
from geoml.messages import InputError, Note
from geoml.models.dam.method import DamMethod
from geoml.models.drive.method import DriveMethod, too_close
from geoml.models.method import Method, Scheme, Training
from geoml.models.monotone import check_monotone
from geoml.models.recipe import Recipe
from geoml.models.series.method import SeriesMethod
from geoml.models.table.method import TableMethod
from geoml.models.validation import FEWEST_TRAINING_ROWS, wants_fine_folds
from geoml.scaling import spans_decades
from geoml.study import design
from geoml.study.recipes import gives_a_saved_model, not_saved, recipes
from geoml.study.samples import is_series_run, read_data, sample_notes, sample_of
from geoml.study.trial import Purpose, Trial

MOST_TRIALS = 100_000
TargetPlan = tuple[list[Method], list[Trial], list[Note]]

UNSCORED = Note(
    "There are too few readings to score a model. `update`, `status` and `forecast` work all the "
    "same, and the model learns as readings come. For scores, run the config again later."
)
LOGGED = Note("Its values span orders of magnitude, so the model learns their logarithm.")
NOT_LOGGED = Note(
    "Its values span orders of magnitude, so the largest decide the fit, and small ones may be "
    "predicted as 0. Use `learner: auto`, or set `log_target: true`."
)
HAS_ZERO = Note(
    "Its values span orders of magnitude, but some are not above 0, so no logarithm can be "
    "learned, and small ones may be predicted as 0. Give the least measurable value in their place."
)
NOT_FITTED = Note("Until then, `auto` forecasts in place of the chosen model.")


@dataclass(frozen=True)
class Plan:
    """Everything that a run will do, worked out before any training."""

    config: Config  # with the catalog's settings and the split filled in
    data: Dataset
    recipes: list[Recipe]
    methods: dict[str, list[Method]]  # by target, in the order of the recipes
    dropped: dict[str, dict[str, int]]  # by target and reason
    trials: list[Trial]
    notes: list[Note]
    independent_rows: bool  # a table of tests, whose order in the file means nothing
    test_checksum: str | None = None  # of the test rows, if they are not part of `data`

    @property
    def series(self) -> bool:
        return is_series_run(self.config)

    @property
    def scores_loads_alone(self) -> bool:
        return all(methods[0].scores_loads_alone for methods in self.methods.values())

    @property
    def saves_a_model(self) -> bool:
        return any(trial.purpose == "final" for trial in self.trials)


def make_plan(config: Config) -> Plan:
    """Read the data, build the models and list the trials."""
    config = config.model_copy(update={"dataset": with_catalog(config.dataset)})
    data = read_data(config)
    models = recipes(config, data.task)
    samples, dropped, schemes = {}, {}, {}
    for target in data.targets:
        samples[target], dropped[target] = sample_of(config, of_target(data, target), target)
        schemes[target] = design.natural_scheme(samples[target], samples[target].usable)
    split = config.split or design.default_split(data, list(schemes.values()))
    config = config.model_copy(update={"split": split})
    tested = _with_test_rows(config, data)
    notes = [*data.notes, *input_warnings(data), *(tested.notes if tested else ())]
    methods, trials = {}, list[Trial]()
    for target, sample in samples.items():
        methods[target], own, told = (
            _unscored_target(config, models, sample)
            if is_series_run(config) and _has_too_few_readings(sample)
            else _scored_target(config, models, sample, dropped[target], schemes[target], tested)
        )
        trials, notes = trials + own, notes + told
    if "blocks" in schemes.values():
        notes += _neighbour_notes(split)
    if not gives_a_saved_model(models[0], data.task, len(data.inputs)):
        trials = [trial for trial in trials if trial.purpose != "final"]
        notes.append(not_saved(models[0]))
    if split.design == "forward" and not any(trial.method.seeded for trial in trials):
        # Further seeds would only repeat the first.
        config = config.model_copy(update={"seeds": config.seeds[:1]})
        trials = [t for t in trials if t.seed == config.seeds[0] or t.purpose == "final"]
    numbered = [replace(trial, number=number) for number, trial in enumerate(trials)]
    independent = {*schemes.values()} == {"shuffled"} and split.design in ("resampled", "fixed")
    notes = list(dict.fromkeys(notes))
    checksum = tested.checksum if tested else None
    return Plan(config, data, models, methods, dropped, numbered, notes, independent, checksum)


def _scored_target(
    config: Config,
    models: list[Recipe],
    sample: Sample,
    dropped: dict[str, int],
    scheme: Scheme,
    with_test_file: Dataset | None,
) -> TargetPlan:
    sample = config.split.prepared(sample)
    scored = sample
    if with_test_file:
        scored, dropped = sample_of(config, with_test_file, sample.target)
    folds = design.checked_folds(config.split, scored, config.seeds[0])
    models, of_span = _for_the_span(models, scored, folds[0])
    methods = [_method(config, recipe, sample) for recipe in models]
    rivals = [_method(config, recipe, scored) for recipe in models] if with_test_file else methods
    trials = list(_trials(config, rivals, scheme, methods[0]))
    notes = [
        *sample_notes(scored, dropped),
        *(note.about(sample.target) for note in of_span),
        *(note for method in methods for note in method.warnings()),
        *design.split_notes(scored, folds),
    ]
    return methods, trials, notes


def _for_the_span(
    models: list[Recipe], sample: Sample, first: Fold
) -> tuple[list[Recipe], list[Note]]:
    """Take logarithms where a table's target spans decades. A movement only grows from zero."""
    if sample.classes or sample.data.time or sample.data.along:
        return models, []
    if not spans_decades(sample.y[first.train]):
        return models, []
    if sample.y[sample.usable].min() <= 0:
        return models, [HAS_ZERO]
    models = [recipe.for_decades() for recipe in models]
    return models, [LOGGED if models[0].log_target else NOT_LOGGED]


def _unscored_target(config: Config, models: list[Recipe], sample: Sample) -> TargetPlan:
    """A record that is too short to test on gets only a final model."""
    methods = [_stand_in(config, recipe, sample) for recipe in models]
    final = Training(sample.usable, "forward", config.seeds[0], final=True)
    trial = Trial(methods[0], final, sample.usable[:0], 0, 0, "final", config.interval)
    is_other = models[0].learner != methods[0].recipe.learner or bool(models[0].reducers)
    notes = [UNSCORED, NOT_FITTED] if is_other else [UNSCORED]
    return methods, [trial], [note.about(sample.target) for note in notes]


def _with_test_rows(config: Config, data: Dataset) -> Dataset | None:
    """The data with the rows of a separate test file; None if the split has none."""
    if not config.split.has_own_rows:
        return None
    features = [config.features_of(model) for model in (config, *config.compare_with)]
    windows = any(isinstance(each, Features) and each.uses_neighbours for each in features)
    dam = any(isinstance(each, Hst) for each in features)
    if windows or dam or is_series_run(config) or data.along:
        raise InputError(
            "split: 'file' is for rows that are each predicted from their own inputs, but this "
            "model draws on the rows before. Give both files as one pattern in dataset.path, with "
            "the split 'drives' or 'time'; or remove dataset.along and the features."
        )
    return config.split.with_test_rows(data)


def _has_too_few_readings(sample: Sample) -> bool:
    """Whether no point has enough readings both to train on and to test."""
    longest = max(map(len, sample.by_point().values()))
    return len(sample.usable) < FEWEST_ROWS or longest <= FEWEST_TRAINING_ROWS


def _stand_in(config: Config, recipe: Recipe, sample: Sample) -> Method:
    """The method for a record too short to fit on: `auto`, which learns with every reading."""
    lags = replace(recipe.features, levels=False) if isinstance(recipe.features, Lags) else Lags()
    learner = registry.get("learner", "auto")()
    plain = Recipe(label=recipe.label, role=recipe.role, learner=learner, features=lags)
    return SeriesMethod(plain, sample, config.step, config.horizon, learns_steps=not config.step)


def _method(config: Config, recipe: Recipe, sample: Sample) -> Method:
    """Choose how a model is trained and tested: as a series, a drive, a dam or a table."""
    try:
        check_monotone(recipe, sample.data)
        if recipe.balance and (sample.data.along or not sample.classes):
            raise InputError("balance is for classes, in a table without dataset.along. Remove it.")
        if is_series_run(config):
            return SeriesMethod(recipe, sample, config.step, config.horizon)
        needs_all_inputs = config.dataset.missing == "drop"
        if sample.data.along:
            return DriveMethod(recipe, sample, needs_all_inputs, config.ahead)
        if isinstance(recipe.features, Hst) and not sample.classes:
            forward = config.split is None or config.split.design == "forward"
            return DamMethod(recipe, sample, needs_all_inputs, forward)
        return TableMethod(recipe, sample, needs_all_inputs)
    except InputError as error:
        raise InputError(f"model '{recipe.label}': {error}") from None


def _trials(
    config: Config, methods: list[Method], scheme: Scheme, final: Method
) -> Iterator[Trial]:
    """All trials of one target. The last trains the `final` model on all of its rows."""
    main, sample, split = methods[0], methods[0].sample, config.split
    for seed in config.seeds:
        folds = design.checked_folds(split, sample, seed)
        if len(folds) * len(config.seeds) * len(methods) > MOST_TRIALS:
            raise InputError(f"a run may have {MOST_TRIALS} trials. Use fewer seeds or folds.")
        if any(
            len(f.train) - len(too_close(f.train, config.ahead)) < FEWEST_TRAINING_ROWS
            for f in folds
        ):
            raise InputError(
                f"ahead: {config.ahead} leaves under {FEWEST_TRAINING_ROWS} rings to predict the "
                "first test ring from. Lower it, or test on fewer rings with split.test."
            )
        first = seed == config.seeds[0]
        for trial in _fold_trials(methods, split, folds, seed, "score"):
            explain = first and trial.method is main
            yield replace(trial, level=config.interval, explain=explain)
        if first and config.learning_curve is not None:
            yield from _learning_curve(methods, split, folds, seed, config.learning_curve)
        if first and scheme == "blocks" and split.design == "resampled":
            blocks = BlockSplit()
            beside = [main, *(method for method in methods if method.recipe.role == "baseline")]
            yield from _fold_trials(beside, blocks, blocks.cut(sample, seed), seed, "blocked")
    # Where the folds test every row once, as calibration would, their errors serve the final model.
    reuse = split.folds_are == scheme
    seed = config.seeds[0]
    training = Training(final.sample.usable, scheme, _model_seed(seed, 0), final=True)
    level = None if reuse and not wants_fine_folds(training) else config.interval
    yield Trial(final, training, sample.usable[:0], seed, 0, "final", level)


def _fold_trials(
    methods: list[Method], split: Split, folds: list[Fold], seed: int, purpose: Purpose
) -> Iterator[Trial]:
    for index, fold in enumerate(folds):
        scheme = design.inner_scheme(split, methods[0].sample, fold)
        training = Training(fold.train, scheme, _model_seed(seed, index), fold.validation)
        for method in methods:
            yield Trial(method, training, fold.test, seed, index, purpose)


def _learning_curve(
    methods: list[Method], split: Split, folds: list[Fold], seed: int, lengths: tuple[int, ...]
) -> Iterator[Trial]:
    """Trials on ever fewer training rows: the latest or, where rows are shuffled, a random few."""
    sample = methods[0].sample
    orders = [fold.train for fold in folds]
    if split.design != "forward" and design.inner_scheme(split, sample, folds[0]) == "shuffled":
        rng = np.random.default_rng(seed)
        ranks = [shuffled_ranks(sample.groups[rows], sample.strata(rows), rng) for rows in orders]
        orders = [r[np.lexsort([sample.y[r], k])] for r, k in zip(orders, ranks, strict=True)]
    longest = max(len(rows) for fold in folds for rows in sample.by_point(fold.train).values())
    tenths = {max(FEWEST_TRAINING_ROWS, round(longest * k / 10)) for k in range(1, 11)}
    shown = [m for m in methods if m.recipe.role != "comparator"]
    for history in sorted({min(length, longest) for length in lengths or tenths}):
        shortened = [
            replace(fold, train=joined([own[-history:] for own in sample.by_point(rows).values()]))
            for fold, rows in zip(folds, orders, strict=True)
        ]
        for trial in _fold_trials(shown, split, shortened, seed, "learning_curve"):
            yield replace(trial, history=history)


def _model_seed(seed: int, fold: int) -> int:
    return int(np.random.SeedSequence([seed, fold]).generate_state(1)[0] >> 1)


def _neighbour_notes(split: Split) -> list[Note]:
    if split.design == "resampled":
        return [
            Note(
                "Neighbouring rows are alike, so this shuffled split flatters the scores. Those on "
                "contiguous blocks stand beside them, and the saved model is tuned and calibrated "
                "on blocks."
            )
        ]
    return [
        Note(
            "Neighbouring rows are alike, so a shuffled split would flatter the scores. Tuning and "
            "calibration use contiguous blocks, as does the default split."
        )
    ]

"""The models of a run: the main one, its comparators and ablations, and the baselines."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from geoml import registry
from geoml.arrays import Task
from geoml.config.schema import Config, ModelSettings
from geoml.features.base import Features
from geoml.features.lags import Lags
from geoml.learners.base import Learner, class_columns
from geoml.learners.library import ScikitLearner
from geoml.messages import InputError, Note
from geoml.models.recipe import Recipe, Role, SavedRecipe
from geoml.store.codec import encode
from geoml.tuning.problem import Problem, Validation

PROBE_ROWS = 30


def recipes(config: Config, task: Task) -> list[Recipe]:
    """List a run's models: the main one first, then comparators, ablations and baselines."""
    main = main_recipe(config)
    comparators = [_recipe(config, model, "comparator") for model in config.compare_with]
    given = [model.label for model in (config, *config.compare_with) if model.label]
    if repeated := next((label for label in given if given.count(label) > 1), None):
        raise InputError(f"two models have the label '{repeated}'. Give each its own.")
    for recipe in comparators:
        if recipe.is_series and not main.is_series:
            raise InputError(
                f"compare_with: '{recipe.label}' forecasts from earlier readings, which the main "
                "model does not see. Run it in a config of its own."
            )
    ablations = list(_ablations(main)) if config.ablation else []
    if main.monotone:  # to show what the constraint cost
        label = f"{main.label} without monotone"
        ablations.append(
            replace(main, label=label, role="comparator", monotone={}, ablates="monotone")
        )
    if config.split and config.split.tests_new_drives:  # to show what the others gave
        label = f"{main.label} without other drives"
        ablations.append(replace(main, label=label, role="comparator", ablates="drives"))
    baselines = [
        each for each in _baselines(main, task, bool(config.dataset.along)) if not _same(each, main)
    ]
    # A comparator that is scored anyway stays only if the user gave it a label of its own.
    scored = [main, *baselines]
    for recipe, model in zip(comparators, config.compare_with, strict=True):
        if model.label or not any(_same(recipe, other) for other in scored):
            scored.append(recipe)
    return _uniquely_labelled([main, *scored[1 + len(baselines) :], *ablations, *baselines])


def main_recipe(config: Config) -> Recipe:
    signs = {name: 1 if way == "increasing" else -1 for name, way in config.monotone.items()}
    return replace(_recipe(config, config, "main"), monotone=signs)


def can_be_saved(value: object) -> bool:
    try:
        encode(value, keep=lambda array: None)
    except TypeError:
        return False
    return True


def gives_a_saved_model(recipe: Recipe, task: Task, inputs: int) -> bool:
    """Whether the learner's fit can be saved. A plug-in is tried on a few made-up rows."""
    learner = recipe.learner
    if isinstance(learner, ScikitLearner):
        return False
    if isinstance(learner, Learner) and learner in recipe.foreign_parts:
        rows = np.arange(PROBE_ROWS)
        X = np.random.default_rng(0).uniform(1, 2, (PROBE_ROWS, max(2, inputs)))
        Y = X[:, :1] if task == "regression" else class_columns(rows % 2, 2)
        with suppress(Exception):  # if it cannot fit these rows, its final fit will tell
            fit = replace(learner, task=task).solve(Problem(X, Y, Validation.leaving_out(rows)))
            return can_be_saved((fit.predictor, fit.deviation))
    return True


def not_saved(recipe: Recipe) -> Note:
    return Note(
        "{model} cannot be saved, as that would take a pickle, which can run code. The run gives "
        "its scores, but no model to predict with.",
        model=recipe.label,
    )


def _same(one: Recipe, other: Recipe) -> bool:
    return SavedRecipe.of(one) == SavedRecipe.of(other)


def _recipe(config: Config, model: ModelSettings, role: Role) -> Recipe:
    parts = [part.name for part in (*model.reducer[:1], model.optimizer, model.learner) if part]
    return Recipe(
        label=model.label or ("-".join(parts).upper() if len(parts) > 1 else parts[0]),
        role=role,
        learner=model.learner,
        features=config.features_of(model),
        reducers=model.reducer,
        optimizer=model.optimizer,
        scale=model.scale,
        target_scale=model.target_scale,
        log_target=model.log_target,
        trend=model.trend,
        outliers=model.outliers,
        balance=(model if "balance" in model.model_fields_set else config).balance,
    )


def _ablations(main: Recipe) -> Iterator[Recipe]:
    if not main.reducers and not main.optimizer:
        raise InputError("ablation: the main model has no reducer or optimizer to leave out.")
    scale = main.scale or (main.reducers[0].scale if main.reducers else None)
    base = replace(main, role="comparator", scale=scale)  # type: ignore[arg-type]
    if main.reducers:
        yield replace(base, label="no reducer", reducers=(), ablates="reducer")
    if main.optimizer:
        yield replace(base, label="no optimizer", optimizer=None, ablates="optimizer")
        kept = {name: getattr(main.optimizer, name) for name in ("population", "bounds", "fitness")}
        search = registry.get("optimizer", "random")(**kept)
        yield replace(base, label="random search", optimizer=search, ablates="search")


def _baselines(main: Recipe, task: Task, on_drive: bool) -> Iterator[Recipe]:
    def baseline(
        label: str, learner: str, features: Features | Lags | None = main.features
    ) -> Recipe:
        component = registry.get("learner", learner)()
        recipe = Recipe(label=label, role="baseline", learner=component, features=features)
        return replace(recipe, balance=main.balance and not component.naive)

    if on_drive:
        yield baseline("last value", "last_value")
    if main.is_series:
        yield baseline("persistence", "persistence")
        yield baseline("ridge", "ridge")
    elif task == "classification":
        yield baseline("majority", "mean")
        yield baseline("logistic", "logistic")
    else:
        yield baseline("mean", "mean")
        yield baseline("ridge", "ridge")
        for label, features in (main.row_features.baselines() if main.row_features else {}).items():
            yield baseline(label, "linear", features)


def _uniquely_labelled(models: list[Recipe]) -> list[Recipe]:
    labelled: dict[str, Recipe] = {}
    for recipe in models:
        label, count = recipe.label, 1
        if label in labelled and recipe.role == "baseline":
            label = f"{label} (baseline)"
        while label in labelled:
            count += 1
            label = f"{recipe.label} ({count})"
        labelled[label] = replace(recipe, label=label)
    return list(labelled.values())

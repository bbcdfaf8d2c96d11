"""geoml's short names in a paper's words. A name that is not here, a plug-in's, stays as it is."""

from geoml.messages import Note
from geoml.report.formatting import Text
from geoml.report.labels import Labels
from geoml.report.language import MODELS, Say, speaker
from geoml.store.results import Run

WORDS: dict[str, dict[str, Note]] = {
    "features": {
        "hst": Note("hydrostatic, seasonal and time (HST) factors"),
        "hstt": Note("hydrostatic, seasonal, time and thermal (HSTT) factors"),
        "htt": Note("hydrostatic, temperature and time (HTT) factors"),
        "lags": Note("each point's earlier readings"),
        "rockburst": Note("the measured columns and their stress and strength ratios"),
        "window": Note("means over neighbouring rings"),
    },
    "reducer": {
        "kpca": Note("kernel principal component analysis"),
        "pca": Note("principal component analysis"),
    },
    "learner": {
        "asaoka": Note("Asaoka's method"),
        "auto": Note("an ensemble weighted by validation error"),
        "bp": Note("a back-propagation neural network"),
        "drive blend": Note(
            "a Gaussian process, extremely randomized trees, a random forest and the last "
            "measurement, weighted by their recent errors"
        ),
        "elm": Note("an extreme learning machine"),
        "exponential": Note("an exponential settlement curve"),
        "extra_trees": Note("extremely randomized trees"),
        "formula": Note("an empirical formula"),
        "gp": Note("a Gaussian process"),
        "gradient_boosting": Note("gradient boosting"),
        "grey": Note("a grey model"),
        "hoshino": Note("Hoshino's settlement curve"),
        "hyperbolic": Note("a hyperbolic settlement curve"),
        "kelm": Note("a kernel extreme learning machine"),
        "last_value": Note("the last measurement"),
        "lightgbm": Note("LightGBM's boosted trees"),
        "linear": Note("a linear model"),
        "logistic": Note("logistic regression"),
        "mean": Note("a constant prediction"),
        "online mix": Note(
            "a mix of exponential smoothers with damped trends, settlement curves, seasonal "
            "forecasts and regression on outside causes, weighted by their recent errors"
        ),
        "peck": Note("Peck's settlement trough"),
        "persistence": Note("the last known reading"),
        "random_forest": Note("a random forest"),
        "rbf": Note("a radial basis function network"),
        "ridge": Note("ridge regression"),
        "rvm": Note("a relevance vector machine"),
        "stepwise": Note("stepwise regression"),
        "svm": Note("a support vector machine"),
        "thresholds": Note("fixed thresholds on one input"),
        "xgboost": Note("XGBoost's boosted trees"),
    },
    "optimizer": {
        "cmaes": Note("the covariance matrix adaptation evolution strategy"),
        "cuckoo": Note("cuckoo search"),
        "de": Note("differential evolution"),
        "ga": Note("a genetic algorithm"),
        "gwo": Note("the grey wolf optimizer"),
        "hho": Note("Harris hawks optimization"),
        "pso": Note("particle swarm optimization"),
        "random": Note("random search"),
        "ssa": Note("the sparrow search algorithm"),
        "tpe": Note("the tree-structured Parzen estimator"),
        "woa": Note("the whale optimization algorithm"),
    },
    "split": {
        "blocks": Note("cross-validation on contiguous blocks"),
        "column": Note("holding out the rows marked in a column"),
        "drives": Note("leaving out one drive at a time"),
        "file": Note("holding out a separate file"),
        "kfold": Note("shuffled k-fold cross-validation"),
        "ordered": Note("holding out the last rows of the file"),
        "random": Note("holding out rows drawn at random"),
        "rolling": Note("backtests from rolling origins"),
        "time": Note("holding out the latest readings"),
        "walk": Note("walking forward along the drive"),
    },
    "scale": {
        "minmax": Note("scaled by minimum and maximum"),
        "rank": Note("replaced by ranks"),
        "zscore": Note("standardized"),
    },
    "search": {
        "grid": Note("grid"),
        "nested validation": Note("nested validation"),
        "optimizer": Note("optimizer"),
    },
    "part": {
        "features": Note("Features"),
        "reducer": Note("Reducer"),
        "learner": Note("Learner"),
        "optimizer": Note("Optimizer"),
    },
    "value": {
        "true": Note("yes"),
        "false": Note("no"),
        "none": Note("none"),
        "gaussian": Note("Gaussian"),
        "laplacian": Note("Laplacian"),
        "polynomial": Note("polynomial"),
        "linear": Note("linear"),
        "mixed": Note("Gaussian plus polynomial"),
        "validation": Note("validation error"),
        "train": Note("training error"),
        "fast": Note("fast marginal likelihood"),
        "reestimation": Note("re-estimation"),
        "first": Note("the first reading"),
        "gm": Note("GM(1,1)"),
        "dgm": Note("DGM(1,1)"),
    },
}
# By the setting's name, or by its component's too where that changes the meaning.
SETTINGS = {
    "after": Note("number of rings after"),
    "anchor": Note("start from the last reading"),
    "arch": Note("fourth power of the depth"),
    "balance": Note("balanced classes"),
    "before": Note("number of rings before"),
    "C": Note("regularization parameter C"),
    "c1": Note("acceleration coefficient c1"),
    "c2": Note("acceleration coefficient c2"),
    "column": Note("column"),
    "components": Note("number of components"),
    "compressive": Note("compressive strength"),
    "constants": Note("fixed constants"),
    "count": Note("number of lags m"),
    "crossover": Note("crossover rate"),
    "cuts": Note("class limits"),
    "datum": Note("level of the base"),
    "decay": Note("weight decay"),
    "degree": Note("polynomial degree d"),
    "delay": Note("delay in days"),
    "depth": Note("tree depth"),
    "peck depth": Note("depth of the axis"),
    "diameter": Note("diameter"),
    "drivers": Note("outside causes"),
    "enter": Note("p-value to enter"),
    "epsilon": Note("tolerance ε"),
    "evaluations": Note("number of evaluations"),
    "expression": Note("formula"),
    "F": Note("differential weight F"),
    "first": Note("number of rings tested"),
    "fitness": Note("fitness"),
    "folds": Note("number of folds"),
    "gamma": Note("polynomial factor γ"),
    "goal": Note("fitness goal"),
    "hidden": Note("number of hidden nodes"),
    "iterations": Note("number of iterations"),
    "K": Note("trough width parameter K"),
    "kernel": Note("kernel"),
    "landmarks": Note("number of landmarks"),
    "leaf": Note("least size of a leaf"),
    "leaves": Note("number of leaves"),
    "level": Note("water level column"),
    "level_days": Note("water level windows in days"),
    "levels": Note("readings in place of changes"),
    "levy": Note("scale of the Lévy step"),
    "load": Note("load column"),
    "log_target": Note("logarithm of the target"),
    "method": Note("training algorithm"),
    "mix": Note("weight w of the Gaussian"),
    "monotone": Note("monotone constraint"),
    "mutation": Note("mutation rate"),
    "noise": Note("noise variance"),
    "offset": Note("polynomial constant c"),
    "peck offset": Note("distance from the axis"),
    "outliers": Note("outlier threshold"),
    "pa": Note("discovery rate pa"),
    "penalty": Note("penalty"),
    "population": Note("population size"),
    "producers": Note("share of producers"),
    "rain": Note("rainfall column"),
    "rain_days": Note("rainfall windows in days"),
    "rate": Note("learning rate"),
    "step_days": Note("step in days"),
    "remaining": Note("remaining settlement"),
    "remove": Note("p-value to leave"),
    "rescale": Note("rescaling of the scores"),
    "safety": Note("safety threshold"),
    "sample": Note("share of rows in a tree"),
    "scale": Note("inputs"),
    "scouts": Note("share of scouts"),
    "share": Note("share"),
    "sheet": Note("sheet"),
    "shrinkage": Note("shrinkage to the mean"),
    "sigma": Note("width σ"),
    "speed": Note("speed limit"),
    "spread": Note("spread"),
    "start": Note("start"),
    "steps": Note("number of steps"),
    "tangential": Note("tangential stress"),
    "target_scale": Note("target"),
    "temperature": Note("temperature column"),
    "temperature_days": Note("temperature windows in days"),
    "tensile": Note("tensile strength"),
    "test": Note("test set size"),
    "column test": Note("mark of a test row"),
    "test_from": Note("first test day"),
    "trees": Note("number of trees"),
    "trend": Note("linear trend"),
    "unit": Note("unit"),
    "units": Note("number of units"),
    "validation": Note("validation set size"),
    "variance": Note("cumulative contribution required"),
    "variant": Note("variant"),
    "volume_loss": Note("volume loss"),
    "weights": Note("hidden weights and biases"),
    "width": Note("kernel width s"),
}
FACTORS: dict[str, Text] = {
    "H^2": "H²",
    "H^3": "H³",
    "H^4": "H⁴",
    **{name: name.replace("w", "ω") for name in ("sin w", "cos w", "sin 2w", "cos 2w")},
    "theta": "θ",
    "ln theta": "ln θ",
    "T delayed": Note("T delayed"),
}


def in_words(kind: str, name: str) -> Text:
    return WORDS[kind].get(name, name)


def setting_name(component: str, setting: str) -> Text:
    return SETTINGS.get(f"{component} {setting}", SETTINGS.get(setting, setting))


def speaker_for(run: Run, lang: str, our_words: bool = True) -> Say:
    """A `speaker` that calls the run's models and points by their labels, wherever they stand.

    With `our_words`, it also puts geoml's own short names into words. The user's never change.
    """
    data, models = run.info["data"], run.info["models"]
    labels = Labels.of(run.path, data["units"])
    # A label such as "my linear fit" is the user's as a whole.
    chosen = [own["label"] for own in models if own["role"] != "baseline" and not own["ablates"]]
    names: dict[str, Text] = {name: name for name in chosen}
    if our_words:
        names |= FACTORS | MODELS
    points = set(run.table_if_any("summary").get("point", ()))
    for name in points | {column["name"] for column in data["columns"]}:
        names.pop(name, None)
    for name in filter(labels.has, points | {own["label"] for own in models}):
        if any(map(str.isalpha, name)):  # a point called "3" cannot be told from a count
            names[name] = labels.name(name)
    return speaker(lang, names, SETTINGS if our_words else {})

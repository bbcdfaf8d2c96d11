"""geoml's short names in a paper's words. A name that is not here, a plug-in's, stays as it is."""

from geoml.messages import Note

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
            "a mix of trend, regression, seasonal and settlement-curve forecasts, weighted by "
            "their recent errors"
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
}


def in_words(kind: str, name: str) -> Note | str:
    return WORDS[kind].get(name, name)

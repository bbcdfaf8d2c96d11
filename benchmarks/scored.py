"""A whole run and its scores."""

import geoml


def run(config, out):
    """The main model's test error (RMSE, or the share of wrong classes), and its coverage."""
    predictions = geoml.run(config, out=out, jobs=1).table("predictions")
    rows = predictions.query("role == 'main' and part == 'test'")
    measured, predicted = rows["measured"], rows["predicted"]
    if measured.dtype != float:
        return {"error": (measured != predicted).mean()}
    return {
        "error": ((measured - predicted) ** 2).mean() ** 0.5,
        "coverage": measured.between(rows["lower"], rows["upper"]).mean(),
    }

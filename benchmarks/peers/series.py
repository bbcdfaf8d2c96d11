"""statsforecast's AutoETS, which takes readings as equally spaced.

As a script it does what `geoml run` does with a site's file, but writes no report: it tests on the
last 20% of each point beside the last reading, with 90% intervals, and then fits on all.
"""

import sys

import numpy as np
import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS, Naive


def errors(values, first_test, horizon):
    """The RMSE at 1 and at `horizon` steps, as a multiple of the last reading's."""
    model = AutoETS().fit(values[:first_test])
    paths = np.array(
        [model.forward(values[:k], horizon)["mean"] for k in range(first_test, len(values))]
    )
    ratios = {}
    for steps in (1, horizon):
        measured = values[first_test + steps - 1 :]
        own, last = paths[: len(measured), steps - 1], values[first_test - 1 : -steps]
        ratios[str(steps)] = np.linalg.norm(own - measured) / np.linalg.norm(last - measured)
    return ratios


def main(path, out):
    site = pd.read_csv(path, parse_dates=["Date"]).set_axis(["ds", "unique_id", "y"], axis=1)
    models, tests = StatsForecast([AutoETS(), Naive()], freq="D"), site["ds"].nunique() // 5
    tested = models.cross_validation(1, site, n_windows=tests, refit=False, level=[90])
    tested.to_csv(out, index=False)
    models.fit(site)


if __name__ == "__main__":
    main(*sys.argv[1:])

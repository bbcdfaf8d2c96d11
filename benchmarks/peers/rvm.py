"""Two other relevance vector machines, with a bias and the same Gaussian kernel as ours."""

import numpy as np
from fastrvm import RVR
from sklearn_rvm import EMRVR


def fastrvm(X, y, X_test, y_test, width):
    model = RVR(kernel="rbf", gamma=1 / width, fit_intercept=True).fit(X, y)
    return {"error": np.mean((model.predict(X_test) - y_test) ** 2)}


def sklearn_rvm(X, y, X_test, y_test, width):
    model = EMRVR(kernel="rbf", gamma=1 / width)
    model.fit(X, y)  # it returns None
    return {"error": np.mean((model.predict(X_test) - y_test) ** 2)}

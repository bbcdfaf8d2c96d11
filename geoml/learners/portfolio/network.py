"""Small tanh networks for the portfolio. Unlike scikit-learn's, they can be made monotone."""

import numpy as np

from geoml.arrays import Floats
from geoml.predictors import Activation, Affine, Chain, Predictor, WeightedSum
from geoml.tuning.problem import Problem

NODES = 10
DECAY = 0.5  # weight of the squared weights beside the summed squared errors
MOST_STEPS = 100  # of L-BFGS


def networks(problem: Problem, count: int, seed: int) -> Predictor:
    """The mean of `count` networks, each from its own random start."""
    rng = np.random.default_rng(seed)
    return WeightedSum(tuple(_network(problem, rng) for _ in range(count)), (1 / count,) * count)


def _network(problem: Problem, rng: np.random.Generator) -> Predictor:
    """Fit one network. A node's column of weights has its inputs', its bias and its output's."""
    from scipy.optimize import Bounds, minimize

    rows, inputs = problem.X.shape
    design, y = np.column_stack([problem.X, np.ones(rows)]), problem.Y[:, 0]
    decay = np.append(np.full(inputs, DECAY), [0, DECAY])[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(-1, NODES)
        nodes = np.tanh(design @ weights[:-1])
        errors = nodes @ weights[-1] - y
        errors -= errors.sum() / rows  # as the best bias of the output would
        gradient = decay * weights
        penalty = np.vdot(gradient, weights)
        gradient[:-1] += (design.T * errors) @ (1 - nodes * nodes) * weights[-1]
        gradient[-1] += errors @ nodes
        return (errors @ errors + penalty) / (2 * rows), gradient.ravel() / rows

    start = rng.uniform(-1, 1, (inputs + 2) * NODES) * np.sqrt(6 / (inputs + NODES))  # Glorot
    bounds = None
    if problem.monotone is not None:
        # If the output rises with every node, it follows the signs of an input's weights.
        signs = np.repeat(np.append(problem.monotone, [0, 1]), NODES)
        start = np.where(signs == 0, start, signs * np.abs(start))
        bounds = Bounds(np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf))
    options = {"maxiter": MOST_STEPS}
    found = minimize(loss, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    weights = found.x.reshape(-1, NODES)
    bias = np.mean(y - np.tanh(design @ weights[:-1]) @ weights[-1])
    return Chain(
        (Affine(weights[:-2], weights[-2]), Activation("tanh"), Affine(weights[-1][:, None], bias))
    )

"""What PCA and kernel PCA share: how many components to keep, and the tables that show them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.messages import Note
from geoml.predictors import Predictor
from geoml.reducers.base import Reducer, Reduction
from geoml.scaling import ROUNDING, fit_scaler

NEGLIGIBLE = 1e-10  # an eigenvalue this small, or this share of the largest, is rounding error
LISTED_COMPONENTS = 30
LISTED_LOADINGS = 10


@dataclass(eq=False, repr=False, kw_only=True)
class SpectralReducer(Reducer):
    """A reducer that keeps the leading eigenvectors of a symmetric matrix."""

    variance: Annotated[
        float, Gt(0), Le(1), "Keep the fewest components that hold this share of the variance"
    ] = 0.95
    components: Annotated[
        Annotated[int, Ge(1)] | None, "Keep this many components, whatever share they hold"
    ] = None

    def leading(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The non-zero eigenvalues in descending order, and the eigenvectors that are kept."""
        values, vectors = np.linalg.eigh(matrix)
        values, vectors = values[::-1], vectors[:, ::-1]
        if values[0] <= NEGLIGIBLE:  # no input varies, so one score of 0 stands for them all
            return np.ones(1), np.zeros((len(matrix), 1))
        values = values[values > NEGLIGIBLE * values[0]]
        short = np.cumsum(values) / values.sum() < self.variance - ROUNDING
        vectors = vectors[:, : min(self.components or short.sum() + 1, len(values))]
        # An eigenvector's sign is arbitrary. Making its largest entry positive fixes it.
        largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
        return values, vectors * np.sign(largest)

    def with_tables(
        self, projection: Predictor, eigenvalues: Floats, X: Floats, names: tuple[str, ...]
    ) -> Reduction:
        """The projection, with its tables of contributions and of loadings."""
        scores = projection(X)
        kept = scores.shape[1]
        tables = {
            "components": _components(eigenvalues, kept),
            "loadings": _loadings(X, scores[:, :LISTED_LOADINGS], names),
        }
        if self.components is None or kept == self.components:
            return Reduction(projection, tables)
        note = Note(
            "{reducer} could keep only {kept} of the {asked} components asked for: "
            "the training rows vary in no more directions than that.",
            reducer=self.name,
            kept=kept,
            asked=self.components,
        )
        return Reduction(projection, tables, (note,))


def _components(eigenvalues: Floats, kept: int) -> pd.DataFrame:
    number = np.arange(1, len(eigenvalues) + 1)
    contribution = eigenvalues / eigenvalues.sum()
    columns = {
        "component": number,
        "eigenvalue": eigenvalues,
        "contribution": contribution,
        "cumulative": np.cumsum(contribution),
        "kept": number <= kept,
    }
    return pd.DataFrame(columns).head(max(kept, LISTED_COMPONENTS))


def _loadings(X: Floats, scores: Floats, names: tuple[str, ...]) -> pd.DataFrame:
    """The correlation of each input with each score."""
    Z, S = fit_scaler(X, "zscore")(X), fit_scaler(scores, "zscore")(scores)
    count = scores.shape[1]
    columns = {
        "component": np.repeat(np.arange(1, count + 1), len(names)),
        "input": list(names) * count,
        "loading": (S.T @ Z).ravel() / max(1, len(X) - 1),
    }
    return pd.DataFrame(columns)

"""Principal component analysis."""

from dataclasses import dataclass
from typing import ClassVar

from geoml.arrays import Floats
from geoml.predictors import Affine, Chain
from geoml.reducers.base import Reduction
from geoml.reducers.spectrum import SpectralReducer
from geoml.scaling import fit_scaler


@dataclass(eq=False, repr=False, kw_only=True)
class PCA(SpectralReducer):
    """Principal components of the inputs' correlation matrix."""

    name: ClassVar[str] = "pca"
    reference: ClassVar[tuple[str, ...]] = ("hotelling1933",)

    def reduce(self, X: Floats, names: tuple[str, ...]) -> Reduction:
        scaler = fit_scaler(X, "zscore")
        Z = scaler(X)
        eigenvalues, axes = self.leading(Z.T @ Z / max(1, len(Z) - 1))
        return self.with_tables(Chain((scaler, Affine(axes))), eigenvalues, X, names)

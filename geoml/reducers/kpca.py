"""Kernel principal component analysis (Schölkopf, Smola & Müller 1998)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from annotated_types import Ge, Gt, Le

from geoml.arrays import Floats
from geoml.kernels import Kernel, check_rows, inverse_root, landmark_rows, moments
from geoml.predictors import Chain, KernelExpansion, Rescale, WeightedSum
from geoml.reducers.base import Reduction
from geoml.reducers.spectrum import NEGLIGIBLE, SpectralReducer

MOST_ROWS = 4000


@dataclass(eq=False, repr=False, kw_only=True)
class KPCA(SpectralReducer):
    """Principal components under a Gaussian kernel, a polynomial one, or their weighted sum."""

    name: ClassVar[str] = "kpca"
    reference: ClassVar[tuple[str, ...]] = ("scholkopf1998",)
    scale: ClassVar[str] = "minmax"

    kernel: Annotated[Literal["gaussian", "polynomial", "mixed"], "The kernel"] = "mixed"
    sigma: Annotated[float, Gt(0), "The Gaussian is exp(-d^2 / (2 sigma^2))"] = 1.81
    degree: Annotated[int, Ge(1), Le(10), "The polynomial is (gamma x.x' + offset)^degree"] = 3
    gamma: Annotated[float, Gt(0), "Factor of the product in the polynomial"] = 1.0
    offset: Annotated[float, Ge(0), "Constant in the polynomial"] = 1.0
    mix: Annotated[float, Ge(0), Le(1), "The Gaussian's weight in the mixed kernel"] = 0.7
    landmarks: Annotated[
        Annotated[int, Ge(2), Le(MOST_ROWS)] | None,
        "For large tables: approximate the kernel from this many random rows",
    ] = None

    def check(self, rows: int) -> None:
        if self.landmarks is None:
            check_rows("kpca", rows, MOST_ROWS, "Give it `landmarks: 500`, or use pca.")

    def reduce(self, X: Floats, names: tuple[str, ...]) -> Reduction:
        centres = X[landmark_rows(len(X), self.landmarks, self.random_state)]
        exact = len(centres) == len(X)
        eigenvalues, weights, means = self._exact(X) if exact else self._nystrom(X, centres)
        kernels, shares = zip(*self._terms(), strict=True)
        parts = tuple(KernelExpansion(kernel, centres, weights) for kernel in kernels)
        projection = Chain((WeightedSum(parts, shares), Rescale(centre=means)))
        return self.with_tables(projection, eigenvalues, X, names)

    def _terms(self) -> list[tuple[Kernel, float]]:
        """The kernels that are summed, each with its weight."""
        share = {"gaussian": 1.0, "polynomial": 0.0, "mixed": self.mix}[self.kernel]
        gaussian = Kernel("gaussian", 2 * self.sigma**2)
        polynomial = Kernel("polynomial", 1 / self.gamma, self.degree, self.offset)
        return [term for term in ((gaussian, share), (polynomial, 1 - share)) if term[1] > 0]

    def _matrix(self, A: Floats, B: Floats) -> Floats:
        return np.sum([share * kernel(A, B) for kernel, share in self._terms()], axis=0)

    def _exact(self, X: Floats) -> tuple[Floats, Floats, Floats]:
        """Eigenvalues, each centre's weight in each score, and the mean of each weighted sum."""
        K = self._matrix(X, X)
        means = K.mean(axis=0)
        values, vectors = self.leading(K - means - means[:, None] + means.mean())
        weights = vectors / np.sqrt(values[: vectors.shape[1]])
        # Weights that sum to 0 do the centring of a new row's own kernel values.
        weights -= weights.mean(axis=0)
        return values, weights, means @ weights

    def _nystrom(self, X: Floats, centres: Floats) -> tuple[Floats, Floats, Floats]:
        """As `_exact`, approximated by plain PCA of the features k(x, centres) K^-1/2."""
        root = inverse_root(self._matrix(centres, centres), NEGLIGIBLE)
        gram, sums = moments(lambda rows: self._matrix(rows, centres) @ root, X, np.ones(len(X)))
        values, axes = self.leading(gram - np.outer(sums, sums) / len(X))
        return values, root @ axes, sums @ axes / len(X)

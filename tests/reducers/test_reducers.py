import numpy as np
import pytest
from sklearn import decomposition
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel

from geoml.estimators import KPCA, PCA
from geoml.messages import InputError

X, NEW = np.random.default_rng(0).uniform(size=(2, 80, 4)) @ np.triu(np.ones((4, 4))) / 3


def test_pca_equals_the_library_on_z_scores():
    centre, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
    ours, theirs = PCA(variance=0.9).fit(X), decomposition.PCA(0.9).fit((X - centre) / spread)
    assert ours.transform(NEW) == pytest.approx(theirs.transform((NEW - centre) / spread))
    loadings = theirs.components_ * np.sqrt(theirs.explained_variance_)[:, None]
    assert ours.reduction_.tables["loadings"]["loading"].tolist() == pytest.approx(loadings.ravel())


@pytest.mark.parametrize(("kernel", "mix"), [("gaussian", 1), ("polynomial", 0), ("mixed", 0.7)])
def test_kpca_equals_the_library(kernel, mix):
    def matrix(rows):
        return mix * rbf_kernel(rows, X, 2) + (1 - mix) * polynomial_kernel(rows, X, 3, 0.5, 2)

    ours = KPCA(kernel=kernel, sigma=0.5, gamma=0.5, offset=2, components=5).fit(X)
    theirs = decomposition.KernelPCA(5, kernel="precomputed").fit(matrix(X))
    assert ours.transform(NEW) == pytest.approx(theirs.transform(matrix(NEW)))


def test_landmarks_come_close_to_exact_kpca():
    exact, rough = (KPCA(components=3, landmarks=m).fit(X).transform(NEW) for m in (None, 50))
    assert np.abs(rough) == pytest.approx(np.abs(exact), abs=0.01)


def test_copied_rows_leave_fewer_components_than_asked():
    model = KPCA(components=10).fit(np.tile(X[:3], (2, 1)))
    assert model.transform(NEW).shape == (80, 2) and np.isfinite(model.transform(NEW)).all()
    assert "only 2 of the 10" in str(model.reduction_.notes[0])


@pytest.mark.parametrize("reducer", [PCA(), KPCA(), KPCA(landmarks=3)])
def test_constant_inputs_give_a_score_of_zero(reducer):
    assert not reducer.fit(np.ones((6, 2))).transform(NEW[:, :2]).any()


def test_a_large_table_needs_landmarks():
    KPCA(landmarks=500).check(100_000)
    with pytest.raises(InputError, match="landmarks"):
        KPCA().check(100_000)

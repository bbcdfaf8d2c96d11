"""The two ways in which an RVM learns its weights. Symbols and equation numbers are the papers'.

`SparseBayes` (Tipping & Faul 2003) starts from one column of the design Phi and adds others.
`reestimate` (Tipping 2001) starts from every column and prunes them, so its first rounds cost the
cube of their number. Both use only Phi'Phi, Phi'y and y'y, so a step costs the same for any number
of rows.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from geoml.arrays import Floats, Ints

ALIGNED = 0.999  # a column with this cosine to a retained one adds nothing but rounding error
MOST_RETAINED = 500  # a model that wants more is not sparse, and each step grows slow
FIRST_BETA = 100.0  # the noise starts at a tenth of the target's standard deviation
FALLBACK_ALPHA = 1000.0  # for a first column that explains less than the noise
MOST_PRECISION = 1e6  # of the noise, for a target of variance 1
SETTLED_BETA = 1e-4  # change of its logarithm
LEAST_GAIN = 1e-4  # twice the rise in log evidence that is worth a step
NOISE_STEPS = 10  # beta is updated at each of this many first steps, and then at most this often
TINY = 1e-12  # a value of s or theta below this is rounding error
SPANNED = 1e-10  # of beta: a column with a smaller S is a combination of the retained ones
LEAST_FREEDOM = 1e-9  # keeps beta positive when the weights use up every row


@dataclass(frozen=True)
class Posterior:
    """What is learned of the weights, and of the noise."""

    retained: Ints  # the columns of Phi whose weight is not zero
    mu: Floats  # (retained,): the weights' means
    sigma: Floats  # (retained, retained): their covariance
    beta: float  # one over the variance of the noise


def noise_precision(squared_error: float, freedom: float) -> float:
    """Beta, from the sum of squared errors and the degrees of freedom that the weights leave."""
    freedom = max(freedom, LEAST_FREEDOM)
    return freedom / max(squared_error, freedom / MOST_PRECISION)


class SparseBayes:
    """The posterior of the retained weights, and the statistics S and Q of every column.

    `gram` is Phi'Phi (columns, columns), `cross` is Phi'y (columns,) and `squares` is y'y, for
    columns of unit length and a target y of variance 1 in `rows` rows.
    """

    sigma: Floats
    mu: Floats
    S: Floats
    Q: Floats

    def __init__(self, gram: Floats, cross: Floats, squares: float, rows: int) -> None:
        self.gram, self.cross, self.squares, self.rows = gram, cross, squares, rows
        self.beta = FIRST_BETA
        first = int(np.abs(cross).argmax())
        excess = cross[first] ** 2 - 1 / self.beta
        self.retained = np.array([first])
        self.alpha = np.array([1 / excess if excess > 0 else FALLBACK_ALPHA])
        self.products = gram[self.retained]  # of the retained columns with all
        # For each column, the number of retained ones that it nearly parallels.
        self.aligned = (np.abs(gram[first]) > ALIGNED).astype(np.int64)
        self._recompute()

    def maximise(self, steps: int) -> Posterior:
        """Add, delete or re-estimate one column a step, until the evidence stops rising."""
        since_noise = 0
        for step in range(steps):
            moved = self._act()
            since_noise += 1
            # A new noise level voids the rank-one updates, so a large model takes one less often.
            due = since_noise >= max(NOISE_STEPS, len(self.retained) // 2)
            if not moved or step < NOISE_STEPS or due:
                since_noise = 0
                if self._update_noise() < SETTLED_BETA and not moved:
                    break
        else:
            self._recompute()
        return Posterior(self.retained, self.mu, self.sigma, self.beta)

    def _recompute(self) -> None:
        precision = self.beta * self.products[:, self.retained] + np.diag(self.alpha)
        root = lapack.dtrtri(np.linalg.cholesky(precision), lower=True)[0]
        self.sigma = root.T @ root
        self.mu = self.beta * (root.T @ (root @ self.cross[self.retained]))
        explained = root @ self.products
        self.S = self.beta - self.beta**2 * np.einsum("ij,ij->j", explained, explained)
        self.Q = self.beta * (self.cross - self.mu @ self.products)

    def _update_noise(self) -> float:
        """Re-estimate beta, and return how far its logarithm moved."""
        fitted = self.products[:, self.retained] @ self.mu
        error = self.squares - self.mu @ (2 * self.cross[self.retained] - fitted)
        freedom = self.rows - len(self.alpha) + self.alpha @ self.sigma.diagonal()
        before, self.beta = self.beta, noise_precision(error, freedom)
        self._recompute()
        return abs(np.log(self.beta / before))

    def _act(self) -> bool:
        """Take the one action of largest gain, deletions first; False if none is worth taking."""
        # For a retained column, these forms of s and q suffer no cancellation in alpha - S.
        variance = self.sigma.diagonal()
        s, q = np.maximum(1 / variance - self.alpha, TINY), self.mu / variance
        theta = q * q - s
        wanted = theta > TINY
        best = np.where(wanted, s * s / np.maximum(theta, TINY), np.inf)  # eqs. 20 and 21
        gains = _evidence(best, s, q) - _evidence(self.alpha, s, q)
        if not wanted.all():
            if len(wanted) > 1:
                self._delete(int(np.where(wanted, -np.inf, gains).argmax()))
                return True
            best, gains = self.alpha, np.zeros(1)
        j = int(gains.argmax())
        column, gain = self._best_addition()
        if gain > max(gains[j], LEAST_GAIN):
            self._add(column)
            return True
        if gains[j] < LEAST_GAIN:
            return False
        self._set_alpha(j, best[j])
        return True

    def _best_addition(self) -> tuple[int, float]:
        if len(self.retained) >= MOST_RETAINED:
            return 0, 0.0
        free = (self.aligned == 0) & (SPANNED * self.beta < self.S)
        ratios = np.divide(self.Q * self.Q, self.S, out=np.zeros_like(self.S), where=free)
        column = int(ratios.argmax())
        ratio = max(ratios[column], 1.0)
        return column, ratio - 1 - np.log(ratio)

    def _add(self, column: int) -> None:
        S, Q, size = self.S[column], self.Q[column], len(self.retained)
        alpha = S * S / (Q * Q - S)
        variance = 1 / (alpha + S)
        overlap = self.beta * (self.sigma @ self.products[:, column])
        change = self.beta * (self.gram[column] - overlap @ self.products)
        self.S -= variance * change * change
        self.Q -= variance * Q * change
        direction = np.append(-overlap, 1.0)
        sigma = np.outer(variance * direction, direction)
        sigma[:size, :size] += self.sigma
        self.sigma, self.mu = sigma, np.append(self.mu, 0.0) + variance * Q * direction
        self.retained, self.alpha = np.append(self.retained, column), np.append(self.alpha, alpha)
        self.products = self.gram[self.retained]
        self.aligned += np.abs(self.gram[column]) > ALIGNED

    def _set_alpha(self, j: int, alpha: float) -> None:
        column, weight = self.sigma[j].copy(), self.mu[j]
        kappa = 1 / (column[j] + 1 / (alpha - self.alpha[j]))
        change = self.beta * (column @ self.products)
        self.S += kappa * change * change
        self.Q += kappa * weight * change
        self.sigma -= np.outer(kappa * column, column)
        self.mu -= kappa * weight * column
        self.alpha[j] = alpha

    def _delete(self, j: int) -> None:
        self._set_alpha(j, np.inf)
        self.aligned -= np.abs(self.products[j]) > ALIGNED
        rest = np.arange(len(self.retained)) != j
        self.retained, self.alpha, self.mu = self.retained[rest], self.alpha[rest], self.mu[rest]
        self.sigma, self.products = self.sigma[rest][:, rest], self.products[rest]


def _evidence(alpha: Floats, s: Floats, q: Floats) -> Floats:
    """Twice the part of the log evidence that depends on one column's alpha; 0 at infinity."""
    return q * q / (alpha + s) - np.log1p(s / alpha)


PRUNED_ALPHA = 1e9  # a weight with so tight a prior is zero
SETTLED_ALPHA = 1e-3  # change of its logarithm


def reestimate(gram: Floats, cross: Floats, squares: float, rows: int, rounds: int) -> Posterior:
    """Learn the weights by re-estimation. The arguments are as for `SparseBayes`."""
    retained, beta = np.arange(len(gram)), FIRST_BETA
    alpha = np.full(len(gram), 1 / rows**2)
    for _ in range(rounds):
        _, mu, gamma = _posterior(gram, cross, alpha, beta)
        error = squares - float(mu @ (2 * cross - gram @ mu))
        beta = noise_precision(error, rows - gamma.sum())  # eq. 18
        wanted = (gamma > 0) & (gamma < PRUNED_ALPHA * mu**2)
        before, alpha = alpha, np.full(len(mu), PRUNED_ALPHA)
        np.divide(gamma, mu**2, out=alpha, where=wanted)  # eq. 16
        wanted[alpha.argmin()] = True
        if not wanted.all():
            retained, alpha, cross = retained[wanted], alpha[wanted], cross[wanted]
            gram = gram[np.ix_(wanted, wanted)]
        elif np.abs(np.log(alpha / before)).max() < SETTLED_ALPHA:
            break
    root, mu, _ = _posterior(gram, cross, alpha, beta)
    return Posterior(retained, mu, root @ root.T, beta)


def _posterior(
    gram: Floats, cross: Floats, alpha: Floats, beta: float
) -> tuple[Floats, Floats, Floats]:
    """A square root of Sigma (eq. 12), mu (eq. 13) and gamma (eq. 17).

    At first the prior is weak and the columns are nearly parallel, which defeats a Cholesky
    factor. The eigenvalues of beta A^-1/2 Phi'Phi A^-1/2 can always be found.
    """
    prior_sd = alpha**-0.5
    values, axes = np.linalg.eigh(beta * gram * np.outer(prior_sd, prior_sd))
    real = values > np.finfo(float).eps * values[-1]
    values = values * real
    root = prior_sd[:, None] * axes / np.sqrt(1 + values)
    mu = beta * root @ (real * (cross @ root))
    return root, mu, axes**2 @ (values / (1 + values))
